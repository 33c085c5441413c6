#include "render/film.h"

#include "base/memory.h"
#include "render/kernel_set.h"

#include <stdlib.h>

typedef float Motion[3];

size_t film_bytes_per_pixel(const RenderSettings *settings) {
    return 2 * sizeof(Sum) + (settings->guides ? 3 * sizeof(Sum) + sizeof(FirstHit) : 0) +
           (settings->guides || settings->adaptive ? sizeof(float) : 0) +
           (settings->neural ? 3 * sizeof(Sum) + sizeof(Motion) : 0);
}

bool film_reset(Film *film, uint32_t width, uint32_t height, const RenderSettings *settings, bool moves,
                Error *error) {
    film->width = width;
    film->height = height;
    film->block_count = blocks_across(width) * blocks_across(height);
    film->guides = settings->guides;
    film->neural = settings->neural;
    film->squared = settings->guides || settings->adaptive;
    film->samples = film->most_samples = 0;
    size_t pixels = (size_t)width * height, guide_bytes = film->guides ? pixels * sizeof(Sum) : 0;
    struct {
        Buffer *buffer;
        size_t size;
    } needs[] = {{&film->sums[0], pixels * sizeof(Sum)},
                 {&film->sums[1], pixels * sizeof(Sum)},
                 {&film->squares, film->squared ? pixels * sizeof(float) : 0},
                 {&film->albedo_sums, guide_bytes},
                 {&film->normal_sums, guide_bytes},
                 {&film->direct_sums, guide_bytes},
                 {&film->first_hits, guide_bytes},
                 {&film->indirect_sums, film->neural ? pixels * sizeof(Sum) : 0},
                 {&film->surface_sums, film->neural ? pixels * sizeof(Sum) : 0},
                 {&film->bounce_sums, film->neural ? pixels * sizeof(Sum) : 0},
                 {&film->motions, film->neural && moves ? pixels * sizeof(Motion) : 0},
                 {&film->block_sample_buffer, film->block_count * sizeof(uint32_t)}};
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (!buffer_reserve(needs[i].buffer, film->compute, needs[i].size, "the film", error))
            return false;
    uint32_t *counts = memory_resize(film->block_samples, film->block_count, sizeof *counts, error);
    film->block_samples = counts ? counts : film->block_samples;
    return counts;
}

void film_free(Film *film) {
    Buffer *buffers[] = {&film->sums[0],     &film->sums[1],       &film->squares,
                         &film->albedo_sums, &film->normal_sums,   &film->direct_sums,
                         &film->first_hits,  &film->indirect_sums, &film->surface_sums,
                         &film->bounce_sums, &film->motions,       &film->block_sample_buffer};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    free(film->block_samples);
    *film = (Film){0};
}

void film_count_blocks(Film *film) {
    for (uint32_t i = 0; film->samples == film->most_samples && i < film->block_count; i++)
        film->block_samples[i] = film->samples;
}

bool film_take_block_counts(Film *film, Error *error) {
    film->samples = film->most_samples = film->block_samples[0];
    for (uint32_t i = 0; i < film->block_count; i++) {
        film->samples = MIN(film->samples, film->block_samples[i]);
        film->most_samples = MAX(film->most_samples, film->block_samples[i]);
    }
    return buffer_write(&film->block_sample_buffer, 0, film->block_count * sizeof(uint32_t),
                        film->block_samples, error);
}

bool film_set_arguments(const Film *film, const Buffer *colors, cl_kernel kernel, unsigned first,
                        Error *error) {
    if (!colors && !film->samples)
        return FAIL(error, "the film has no complete sample yet");
    FilmInfo info = {film->width, film->height,
                     colors                                ? 1
                     : film->samples == film->most_samples ? film->samples
                                                           : 0};
    return SET_ARGUMENTS(kernel, first, error, ARG_VALUE(info), ARG_BUFFER(film->block_sample_buffer),
                         ARG_BUFFER(*(colors ? colors : &film->sums[film->front])), ARG_BUFFER(film->squares),
                         ARG_BUFFER(film->albedo_sums), ARG_BUFFER(film->normal_sums),
                         ARG_BUFFER(film->direct_sums), ARG_BUFFER(film->first_hits));
}
