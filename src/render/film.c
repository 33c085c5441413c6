#include "render/film.h"

#include "base/memory.h"

#include <stdlib.h>

typedef float Motion[3];

size_t pass_stored_bytes(Pass pass) {
    static const size_t BYTES[] = {[PASS_STORAGE_SUMS] = sizeof(Sum),
                                   [PASS_STORAGE_COLOR] = sizeof(Sum),
                                   [PASS_STORAGE_SQUARES] = sizeof(float),
                                   [PASS_STORAGE_FIRST_HIT] = sizeof(FirstHit),
                                   [PASS_STORAGE_VALUE] = sizeof(float)};
    return BYTES[PASSES[pass].storage];
}

static PassSet passes_gathered(const RenderSettings *settings) {
    return PASSES_COLOR | (settings->guides ? PASSES_GUIDES | PASSES_STATISTICS : 0) |
           (settings->adaptive ? PASSES_STATISTICS : 0) | (settings->neural ? PASSES_NEURAL : 0);
}

size_t film_bytes_per_pixel(const RenderSettings *settings) {
    PassSet held = passes_gathered(settings) | PASSES_CENTRE;
    size_t bytes =
        sizeof(Sum) + (settings->guides ? sizeof(Sum) : 0) + (settings->neural ? sizeof(Motion) : 0);
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        bytes += held >> pass & 1 ? pass_stored_bytes(pass) : 0;
    return bytes;
}

static bool reserve(const Film *film, Buffer *buffer, size_t size, Error *error) {
    return buffer_reserve(buffer, film->compute, size, "the film", error);
}

bool film_reset(Film *film, uint32_t width, uint32_t height, const RenderSettings *settings, bool moves,
                Error *error) {
    film->width = width;
    film->height = height;
    film->block_count = blocks_across(width) * blocks_across(height);
    film->gathered = passes_gathered(settings);
    film->has_centre_passes = false;
    film->samples = film->most_samples = 0;
    size_t pixels = (size_t)width * height;
    // Kernels take the buffers that they do not use too, so those exist but are empty.
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (!reserve(film, &film->passes[pass],
                     film->gathered >> pass & 1 ? pixels * pass_stored_bytes(pass) : 0, error))
            return false;
    if (!reserve(film, &film->next_color, pixels * sizeof(Sum), error) ||
        !reserve(film, &film->direct_sums, settings->guides ? pixels * sizeof(Sum) : 0, error) ||
        !reserve(film, &film->motions, settings->neural && moves ? pixels * sizeof(Motion) : 0, error) ||
        !reserve(film, &film->block_sample_buffer, film->block_count * sizeof(uint32_t), error))
        return false;
    uint32_t *counts = memory_resize(film->block_samples, film->block_count, sizeof *counts, error);
    film->block_samples = counts ? counts : film->block_samples;
    return counts;
}

void film_free(Film *film) {
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        buffer_free(&film->passes[pass]);
    buffer_free(&film->next_color);
    buffer_free(&film->direct_sums);
    buffer_free(&film->motions);
    buffer_free(&film->block_sample_buffer);
    free(film->block_samples);
    *film = (Film){0};
}

void film_swap(Film *film) {
    Buffer older = film->passes[PASS_COLOR];
    film->passes[PASS_COLOR] = film->next_color;
    film->next_color = older;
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

FilmInfo film_info(const Film *film) {
    return (FilmInfo){film->width, film->height, film->samples == film->most_samples ? film->samples : 0};
}

bool film_has_samples(const Film *film, Error *error) {
    return film->samples || FAIL(error, "the film has no complete sample yet");
}
