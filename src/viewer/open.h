// Opens the display that options ask for.
#pragma once

#include "app/options.h"
#include "display/display.h"

Display *viewer_display_open(const Options *options, bool vsync, Error *error);
