// The host's side of SCENE_PARAMETERS (kernels/lib/scene.cl).
#pragma once

#include "compute/buffer.h"
#include "render/renderer.h"
#include "shared/frame.h"

enum { SCENE_ARGUMENT_COUNT = 17 };

Frame frame_create(const RenderInputs *inputs, const RenderSettings *settings);

bool scene_set_arguments(cl_kernel kernel, const RenderInputs *inputs, const Buffer *watchdog,
                         const Frame *frame, Error *error);
