#include "resolve/exposure.h"

#include "base/memory.h"
#include "base/sort.h"
#include "image/color.h"

#include <math.h>
#include <stdlib.h>

static float ramp(float value) {
    return fminf(fmaxf(value, 0.0f), 1.0f);
}

// 0 up to `tolerated` stops, then catching up with the whole shortfall within one more. It has no jump, so
// the window's exposure does not flicker.
static float rescue(float shortfall, float tolerated) {
    return shortfall * ramp(shortfall - tolerated);
}

// The stops by which a small subject under a strong light is still too bright at this gain. Most of what is
// burnt of it lies far above white, while the pool of light around a lamp fades through white.
static float subject_excess(const MeterCell cells[METER_CELLS * METER_CELLS], float gain, float glow) {
    float values[METER_CELLS * METER_CELLS], burnt = fmaxf(1.5f, gain * glow);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        float luminance = gain * powf(cells[i].roots / cells[i].pixels, 4.0f);
        if (luminance > burnt && isfinite(luminance))
            values[count++] = luminance;
    }
    if (!count)
        return 0.0f;
    floats_sort(values, count);
    float certainty = ramp(log2f(values[count / 2] / burnt) - 1.5f) * ramp(((float)count - 1.0f) / 3.0f);
    return certainty * log2f(values[count * 8 / 10] / 0.7f);
}

float exposure_of_cells(const MeterCell cells[METER_CELLS * METER_CELLS], Lighting lighting) {
    float values[METER_CELLS * METER_CELLS];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        float luminance = cells[i].luminance / cells[i].alpha;
        if (cells[i].alpha > 0.25f * cells[i].pixels && luminance > 0.0f && isfinite(luminance))
            values[count++] = luminance; // an empty or black background says nothing
    }
    if (!count)
        return 0.0f;
    floats_sort(values, count);
    float middle = values[count / 2], light = values[count * 8 / 10], bright = values[count * 9 / 10];
    // Dark: raised until the middle is a dim grey or the bright parts near white.
    float raise = lighting.daylight ? fmaxf(fminf(log2f(0.18f / middle), log2f(0.8f / bright)), 0.0f)
                                    : rescue(fminf(log2f(0.12f / middle), log2f(0.6f / bright)), 1.0f);
    // Burnt: lowered until the middle is a light grey, or a large light subject is just below white.
    float lower = fmaxf(rescue(log2f(middle / 0.5f), 1.5f), rescue(log2f(light / 0.9f), 0.75f));
    float exposure = fminf(raise, 20.0f) - fminf(lower, 40.0f);
    // A patch of sun in a room is no subject. Outdoors the sky fills the rest, and that needs no rescue.
    float glow = lighting.glow + (exposure != 0.0f ? lighting.sun : 0.0f);
    return exposure - fminf(subject_excess(cells, exp2f(exposure), glow), 40.0f);
}

void meter_visit(uint32_t width, uint32_t height, MeterVisit *visit, void *context) {
    for (size_t cell = 0; cell < (size_t)METER_CELLS * METER_CELLS; cell++) {
        size_t column = cell % METER_CELLS, row = cell / METER_CELLS;
        size_t left = column * width / METER_CELLS, right = (column + 1) * width / METER_CELLS;
        size_t top = row * height / METER_CELLS, bottom = (row + 1) * height / METER_CELLS;
        for (size_t y = top; y < bottom; y += (bottom - top + METER_TAPS - 1) / METER_TAPS)
            for (size_t x = left; x < right; x += (right - left + METER_TAPS - 1) / METER_TAPS)
                visit(context, cell, y * width + x);
    }
}

typedef struct Metering {
    const float *color;
    MeterCell cells[METER_CELLS * METER_CELLS];
} Metering;

static void pixel_meter(void *context, size_t cell, size_t pixel) {
    Metering *metering = context;
    const float *color = metering->color + 4 * pixel;
    metering->cells[cell].luminance += color_luminance(color);
    metering->cells[cell].alpha += color[3];
    metering->cells[cell].pixels += 1.0f;
    metering->cells[cell].roots += sqrtf(sqrtf(fmaxf(color_luminance(color), 0.0f)));
}

float exposure_choose(const float *color, uint32_t width, uint32_t height, Lighting lighting) {
    Metering metering = {.color = color};
    meter_visit(width, height, pixel_meter, &metering);
    return exposure_of_cells(metering.cells, lighting);
}
