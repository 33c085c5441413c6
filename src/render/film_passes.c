// Moves a film to and from the host, where its sums are means.
#include "render/film.h"

#include "base/memory.h"

#include <stdlib.h>

// Passes move through host memory of this many pixels at a time.
enum { STRIP_PIXELS = 1 << 18 };

static uint32_t *block_samples_at(const Film *film, size_t pixel) {
    uint32_t y = (uint32_t)pixel / film->width, x = (uint32_t)pixel - y * film->width;
    return &film->block_samples[y / BLOCK_SIDE * blocks_across(film->width) + x / BLOCK_SIDE];
}

static bool film_gathers(const Film *film, Pass pass) {
    return pass == PASS_COLOR || (pass == PASS_STATISTICS  ? film->squared
                                  : pass < PASS_STATISTICS ? film->guides
                                                           : film->neural);
}

static const Buffer *pass_buffer(const Film *film, Pass pass) {
    const Buffer *buffers[PASS_COUNT] = {&film->sums[film->front], &film->albedo_sums,  &film->normal_sums,
                                         &film->first_hits,        &film->first_hits,   &film->squares,
                                         &film->indirect_sums,     &film->surface_sums, &film->bounce_sums};
    return buffers[pass];
}

static size_t stored_size(Pass pass) {
    return pass == PASS_STATISTICS ? sizeof(float) : sizeof(Sum);
}

static void pixel_from_stored(Pass pass, const void *stored, float samples, float *pixel) {
    const float *sum = stored;
    const FirstHit *hit = stored;
    if (pass == PASS_DEPTH || pass == PASS_ID) {
        pixel[0] = pass == PASS_DEPTH ? hit->depth : (float)hit->instance;
    } else if (pass == PASS_STATISTICS) {
        pixel[0] = samples;
        pixel[1] = sum[0] / samples;
    } else {
        for (unsigned channel = 0; channel < pass_channels(pass); channel++)
            pixel[channel] = sum[channel] / samples;
        if (pass == PASS_COLOR)
            pixel[3] = MAX(1.0f - sum[3] / samples, 0.0f);
    }
}

bool film_read(Film *film, Pass pass, float *pixels, Error *error) {
    if (!film_gathers(film, pass) || !film->samples)
        return FAIL(error, "the film does not hold that layer");
    film_count_blocks(film);
    size_t count = (size_t)film->width * film->height, size = stored_size(pass),
           channels = pass_channels(pass);
    char *strip = memory_new(MIN(count, STRIP_PIXELS), size, error);
    bool ok = strip;
    for (size_t first = 0; ok && first < count; first += STRIP_PIXELS) {
        size_t length = MIN(count - first, STRIP_PIXELS);
        ok = buffer_read(pass_buffer(film, pass), first * size, length * size, strip, error);
        for (size_t i = 0; ok && i < length; i++)
            pixel_from_stored(pass, strip + i * size, (float)*block_samples_at(film, first + i),
                              pixels + (first + i) * channels);
    }
    free(strip);
    return ok;
}

// PASS_DEPTH and PASS_ID share their stored form.
static void stored_from_pixel(Pass pass, const float *const passes[PASS_COUNT], size_t index, float samples,
                              void *stored) {
    const float *pixel = passes[pass] + index * pass_channels(pass);
    float *sum = stored;
    if (pass == PASS_DEPTH || pass == PASS_ID) {
        float depth = passes[PASS_DEPTH][index], number = passes[PASS_ID][index];
        uint32_t id = number > 0.0f && number < 4e9f ? (uint32_t)number : 0;
        *(FirstHit *)stored = (FirstHit){depth, id, depth, id};
    } else if (pass == PASS_STATISTICS) {
        sum[0] = pixel[1] * samples;
    } else {
        sum[3] = pass == PASS_NORMAL ? samples : 0.0f;
        for (unsigned channel = 0; channel < pass_channels(pass); channel++)
            sum[channel] = pixel[channel] * samples;
        if (pass == PASS_COLOR)
            sum[3] = (1.0f - pixel[3]) * samples;
    }
}

static bool restore_pass(Film *film, Pass pass, const float *const passes[PASS_COUNT], Error *error) {
    size_t count = (size_t)film->width * film->height, size = stored_size(pass);
    char *strip = memory_new(MIN(count, STRIP_PIXELS), size, error);
    bool ok = strip;
    for (size_t first = 0; ok && first < count; first += STRIP_PIXELS) {
        size_t length = MIN(count - first, STRIP_PIXELS);
        for (size_t i = 0; i < length; i++)
            stored_from_pixel(pass, passes, first + i, (float)*block_samples_at(film, first + i),
                              strip + i * size);
        ok = buffer_write(pass_buffer(film, pass), first * size, length * size, strip, error);
    }
    free(strip);
    return ok;
}

bool film_restore(Film *film, const float *const passes[PASS_COUNT], uint32_t samples, Error *error) {
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (pass != PASS_STATISTICS && film_gathers(film, pass) && !passes[pass])
            return FAIL(error, "a layer that the render needs is missing");
    film->samples = film->most_samples = samples;
    film_count_blocks(film);
    size_t count = (size_t)film->width * film->height;
    for (size_t i = 0; passes[PASS_STATISTICS] && i < count; i++) {
        float stored = passes[PASS_STATISTICS][2 * i];
        if (!(stored >= 1.0f && stored <= RENDER_MAX_SAMPLES))
            return FAIL(error, "a pixel's sample count is %g", stored);
        *block_samples_at(film, i) = (uint32_t)stored;
    }
    // What only the fast denoiser reads is not stored; without it that filters a little less well.
    bool ok = film_take_block_counts(film, error) &&
              (!film->guides || buffer_clear(&film->direct_sums, count * sizeof(Sum), error)) &&
              (!film->squared || buffer_clear(&film->squares, count * sizeof(float), error));
    for (Pass pass = 0; ok && pass < PASS_COUNT; pass++)
        ok = !film_gathers(film, pass) || !passes[pass] || restore_pass(film, pass, passes, error);
    return ok;
}
