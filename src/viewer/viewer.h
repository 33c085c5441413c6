// All that needs a window. Only these calls touch OpenGL or the display; make them on the main thread.
#pragma once

#include "app/options.h"

#include <jansson.h>

// Shows the scene until the user closes the window. Call it before any thread starts or OpenCL is used.
bool viewer_run(const Options *options, Error *error);

// Times frames in a window, with vsync off, on options->device (which is not "all"). The result is
// benchmark_measure's.
json_t *viewer_benchmark(const Options *options, Error *error);

typedef enum SharingOutcome {
    SHARING_NO_WINDOW, // there is no display, no OpenGL 3.3, or no such device
    SHARING_COPIES,    // the window works, through a copy
    SHARING_WORKS,     // a kernel's pixels arrived in an OpenGL texture
} SharingOutcome;

// Tries the whole chain on options->device, with a hidden window. `detail` gets the reason, or for
// SHARING_WORKS the names of the two devices.
SharingOutcome viewer_probe_sharing(const Options *options, Error *detail);
