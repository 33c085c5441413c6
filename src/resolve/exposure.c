#include "resolve/exposure.h"

#include "base/memory.h"
#include "image/color.h"

#include <math.h>
#include <stdlib.h>

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// 0 up to `tolerated` stops, then catching up with the whole shortfall within one more. It has no jump, so
// the window's exposure does not flicker.
static float rescue(float shortfall, float tolerated) {
    return shortfall * fminf(fmaxf(shortfall - tolerated, 0.0f), 1.0f);
}

float exposure_of_cells(const MeterCell cells[METER_CELLS * METER_CELLS]) {
    float values[METER_CELLS * METER_CELLS];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        float luminance = cells[i].luminance / cells[i].alpha;
        if (cells[i].alpha > 0.25f * cells[i].pixels && luminance > 0.0f && isfinite(luminance))
            values[count++] = luminance; // an empty or black background says nothing
    }
    if (!count)
        return 0.0f;
    qsort(values, count, sizeof *values, compare_floats);
    float middle = values[count / 2], light = values[count * 8 / 10], bright = values[count * 9 / 10];
    // Dark: raised until the middle is a dim grey or the bright parts near white.
    float raise = rescue(fminf(log2f(0.12f / middle), log2f(0.6f / bright)), 1.0f);
    // Burnt: lowered until the middle is a light grey, or a large light subject is just below white.
    float lower = fmaxf(rescue(log2f(middle / 0.5f), 1.5f), rescue(log2f(light / 0.9f), 0.75f));
    return fminf(raise, 20.0f) - fminf(lower, 40.0f);
}

float exposure_choose(const float *color, uint32_t width, uint32_t height) {
    MeterCell cells[METER_CELLS * METER_CELLS] = {0};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        size_t column = i % METER_CELLS, row = i / METER_CELLS;
        size_t left = column * width / METER_CELLS, right = (column + 1) * width / METER_CELLS;
        size_t top = row * height / METER_CELLS, bottom = (row + 1) * height / METER_CELLS;
        for (size_t y = top; y < bottom; y += (bottom - top + METER_TAPS - 1) / METER_TAPS) {
            for (size_t x = left; x < right; x += (right - left + METER_TAPS - 1) / METER_TAPS) {
                const float *pixel = color + 4 * (y * width + x);
                cells[i].luminance += color_luminance(pixel);
                cells[i].alpha += pixel[3];
                cells[i].pixels += 1.0f;
            }
        }
    }
    return exposure_of_cells(cells);
}
