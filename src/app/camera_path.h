// The camera's fixed paths.
#pragma once

#include "scene/camera.h"

#include <stdint.h>

// --motion: frame 0 is `start`. At 60 frames a second it flies in, sways and looks about, at the pace of
// someone exploring, and is back after four seconds. Its size follows the distance to the target.
Camera camera_path_flight(const Camera *start, uint32_t frame);

// --turntable: `start`, turned counter-clockwise by `turns` about the line through its target along `axis`.
Camera camera_path_orbit(const Camera *start, const float axis[3], double turns);
