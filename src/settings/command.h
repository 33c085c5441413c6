#pragma once

#include "settings/settings.h"

// The shell command that renders this view with these settings to `output`, on one printable line. Numbers
// read back exactly. The caller frees it.
char *command_format(const Settings *settings, const Camera *camera, const char *output, Error *error);
