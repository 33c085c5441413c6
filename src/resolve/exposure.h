// Automatic exposure.
#pragma once

#include "shared/resolve.h"

// EV for PASS_COLOR pixels: 0 for a well-exposed picture, and what rescues a dark or burnt one.
float exposure_choose(const float *color, uint32_t width, uint32_t height);

// As resolve_meter writes it.
typedef struct MeterCell {
    float luminance, alpha, pixels, unused; // sums
} MeterCell;

float exposure_of_cells(const MeterCell cells[METER_CELLS * METER_CELLS]);
