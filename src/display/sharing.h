// Makes an OpenCL context that shares textures with the current OpenGL one.
#pragma once

#include "display/canvas.h"

// Neither the list of extensions nor a context that was created says whether sharing works, so this has a
// kernel write a texture, and reads it back through OpenGL. False, with the reason, unless the pixels arrive.
// `canvas` is then left without a device, or stuck.
bool sharing_connect(Canvas *canvas, const Device *device, Error *error);
