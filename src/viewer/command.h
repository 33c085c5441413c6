// The shell command that renders a view without a window.
#pragma once

#include "app/options.h"

// One line of printable text, whatever the names in it hold; its numbers read back exactly. The options'
// own view is ignored. Release with free().
char *command_format(const Options *options, const Camera *camera, const char *output, Error *error);
