// The host's side of SCENE_PARAMETERS (kernels/lib/scene.cl).
#pragma once

#include "render/renderer.h"
#include "shared/frame.h"

enum { SCENE_ARGUMENT_COUNT = 16 };

Frame frame_create(const RenderInputs *inputs, const RenderSettings *settings);

bool scene_set_arguments(cl_kernel kernel, const RenderInputs *inputs, const Frame *frame, Error *error);
