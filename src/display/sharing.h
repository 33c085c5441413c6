// Makes an OpenCL context that shares textures with the current OpenGL one.
#pragma once

#include "compute/compute.h"

// Neither the list of extensions nor a context that was created says whether sharing works, so this has a
// kernel write a texture, and reads it back through OpenGL. NULL, with the reason, unless the pixels arrive.
Compute *sharing_connect(const Device *device, Error *error);
