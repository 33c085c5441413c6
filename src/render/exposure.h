// Automatic exposure.
#pragma once

#include <stdint.h>

// EV for LAYER_COLOR pixels: 0 for a well-exposed picture, and what rescues a dark or burnt one.
float exposure_choose(const float *color, uint32_t width, uint32_t height);
