// Automatic exposure.
#pragma once

#include "shared/resolve.h"

#include <stdbool.h>
#include <stddef.h>

// What the meter must know besides the picture.
typedef struct Lighting {
    bool daylight; // it fades as the sun sinks, so a picture that is only a little dark is raised too
    // The most luminance that the environment and emitters show over more than a speck, or give a surface.
    // Whatever is brighter is neither a window nor a lamp, but is lit by lights that the camera does not see.
    float glow;
    float sun; // the luminance of a white surface that faces the directional lights
} Lighting;

// EV for PASS_COLOR pixels: 0 for a well-exposed picture, and what rescues a dark or burnt one.
float exposure_choose(const float *color, uint32_t width, uint32_t height, Lighting lighting);

// Calls `visit` for each pixel that the meters look at, with its index and that of its cell.
typedef void MeterVisit(void *context, size_t cell, size_t pixel);
void meter_visit(uint32_t width, uint32_t height, MeterVisit *visit, void *context);

// As resolve_meter writes it.
typedef struct MeterCell {
    float luminance, alpha, pixels; // sums
    float roots;                    // of the luminance's fourth root, in which glints count for little
} MeterCell;

float exposure_of_cells(const MeterCell cells[METER_CELLS * METER_CELLS], Lighting lighting);
