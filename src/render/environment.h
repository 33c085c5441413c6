// The light from far away. Like a device scene, it is loaded and uploaded without using the device's queue.
#pragma once

#include "compute/compute.h"

typedef struct Environment Environment;

// `name` is what --env takes: a .hdr or .exr file, "sky", "studio", "none" or "R,G,B".
Environment *environment_load(const char *name, Error *error);

// Moves it to the device, once. A map that does not fit is reduced, with a warning.
bool environment_upload(Environment *environment, Compute *compute, Error *error);

void environment_destroy(Environment **environment);
