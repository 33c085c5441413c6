// Measures a film's brightness, which the network's inputs are relative to. The histogram holds integers, so
// a film gives the same one whole or in parts.
#ifndef DENOISE_NEURAL_BRIGHTNESS_CL
#define DENOISE_NEURAL_BRIGHTNESS_CL

#include "denoise/neural_film.cl"

// A cell shares this weight between its two nearest bins.
enum { CELL_WEIGHT = 256 };

// One work-item a cell. Black cells say nothing.
kernel void neural_survey(DECLARE(NEURAL_SURVEY_PARAMETERS)) {
    Film film = FILM_FROM_PARAMETERS;
    int2 size = film_size(&film), cell_size = (int2)(CELL_WIDTH, CELL_HEIGHT), cell;
    if (!own_pixel((size + cell_size - 1) / cell_size, &cell))
        return;
    int2 first = cell * cell_size, extent = min(size - first, cell_size);
    float sum = 0.0f;
    for (int y = 0; y < extent.y; y += BLOCK_SIDE) { // a block at a time, with no branch between its loads
        float share = 1.0f / film_samples(&film, first + (int2)(0, y));
#pragma unroll
        for (int i = 0; i < BLOCK_SIDE * CELL_WIDTH; i++) {
            int2 at = (int2)(i % CELL_WIDTH, y + i / CELL_WIDTH);
            float3 color = sums[pixel_index(size, first + min(at, extent - 1))].xyz * share;
            sum += luminance(radiance_checked(color)) * (float)(at.x < extent.x & at.y < extent.y);
        }
    }
    if (!(sum > 0.0f))
        return;
    float place = 2.0f * log2(sum / (extent.x * extent.y)) + 0.5f * BRIGHTNESS_BINS;
    uint fixed = (uint)(clamp(place, 0.0f, BRIGHTNESS_BINS - 2.0f) * CELL_WEIGHT + 0.5f);
    atomic_add(histogram + fixed / CELL_WEIGHT, CELL_WEIGHT - fixed % CELL_WEIGHT);
    atomic_add(histogram + fixed / CELL_WEIGHT + 1, fixed % CELL_WEIGHT);
}

// The squared mean of the cells' roots. None counts for more than 32 times the cell that an eighth exceed,
// so neither a lamp nor a broken pixel rules it.
kernel void neural_brightness(DECLARE(NEURAL_BRIGHTNESS_PARAMETERS)) {
    if (get_global_id(0) > 0)
        return;
    uint total = 0, below = 0;
#pragma unroll 16
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++)
        total += histogram[bin];
    float sum = 0.0f, root_of_bin = 0x1p-32f, most = FAR_AWAY;
#pragma unroll 16
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++) {
        sum += histogram[bin] * LESSER(root_of_bin, most);
        below += histogram[bin];
        if (below >= total - total / 8)
            most = LESSER(most, 5.65685425f * root_of_bin);
        root_of_bin *= 1.18920712f;
    }
    *brightness = total ? square(sum / total) : 1.0f / BRIGHTEST;
}

#endif
