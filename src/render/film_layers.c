// Moves a film to and from the host, where its sums are means.
#include "render/film.h"

#include "base/memory.h"

#include <stdlib.h>

// Layers move through host memory of this many pixels at a time.
enum { STRIP_PIXELS = 1 << 18 };

unsigned layer_channels(Layer layer) {
    static const unsigned CHANNELS[LAYER_COUNT] = {4, 3, 3, 1, 1, 2, 4, 4, 4};
    return CHANNELS[layer];
}

static uint32_t *block_samples_at(const Film *film, size_t pixel) {
    uint32_t y = (uint32_t)pixel / film->width, x = (uint32_t)pixel - y * film->width;
    return &film->block_samples[y / BLOCK_SIDE * blocks_across(film->width) + x / BLOCK_SIDE];
}

static bool film_gathers(const Film *film, Layer layer) {
    return layer == LAYER_COLOR || (layer == LAYER_STATISTICS  ? film->squared
                                    : layer < LAYER_STATISTICS ? film->guides
                                                               : film->neural);
}

static const Buffer *layer_buffer(const Film *film, Layer layer) {
    const Buffer *buffers[LAYER_COUNT] = {&film->sums[film->front], &film->albedo_sums,  &film->normal_sums,
                                          &film->first_hits,        &film->first_hits,   &film->squares,
                                          &film->indirect_sums,     &film->surface_sums, &film->bounce_sums};
    return buffers[layer];
}

static size_t stored_size(Layer layer) {
    return layer == LAYER_STATISTICS ? sizeof(float) : sizeof(Sum);
}

static void pixel_from_stored(Layer layer, const void *stored, float samples, float *pixel) {
    const float *sum = stored;
    const FirstHit *hit = stored;
    if (layer == LAYER_DEPTH || layer == LAYER_ID) {
        pixel[0] = layer == LAYER_DEPTH ? hit->depth : (float)hit->instance;
    } else if (layer == LAYER_STATISTICS) {
        pixel[0] = samples;
        pixel[1] = sum[0] / samples;
    } else {
        for (unsigned channel = 0; channel < layer_channels(layer); channel++)
            pixel[channel] = sum[channel] / samples;
        if (layer == LAYER_COLOR)
            pixel[3] = MAX(1.0f - sum[3] / samples, 0.0f);
    }
}

bool film_read(Film *film, Layer layer, float *pixels, Error *error) {
    if (!film_gathers(film, layer) || !film->samples)
        return FAIL(error, "the film does not hold that layer");
    film_count_blocks(film);
    size_t count = (size_t)film->width * film->height, size = stored_size(layer),
           channels = layer_channels(layer);
    char *strip = memory_new(MIN(count, STRIP_PIXELS), size, error);
    bool ok = strip;
    for (size_t first = 0; ok && first < count; first += STRIP_PIXELS) {
        size_t length = MIN(count - first, STRIP_PIXELS);
        ok = buffer_read(layer_buffer(film, layer), first * size, length * size, strip, error);
        for (size_t i = 0; ok && i < length; i++)
            pixel_from_stored(layer, strip + i * size, (float)*block_samples_at(film, first + i),
                              pixels + (first + i) * channels);
    }
    free(strip);
    return ok;
}

// LAYER_DEPTH and LAYER_ID share their stored form.
static void stored_from_pixel(Layer layer, const float *const layers[LAYER_COUNT], size_t index,
                              float samples, void *stored) {
    const float *pixel = layers[layer] + index * layer_channels(layer);
    float *sum = stored;
    if (layer == LAYER_DEPTH || layer == LAYER_ID) {
        float depth = layers[LAYER_DEPTH][index], number = layers[LAYER_ID][index];
        uint32_t id = number > 0.0f && number < 4e9f ? (uint32_t)number : 0;
        *(FirstHit *)stored = (FirstHit){depth, id, depth, id};
    } else if (layer == LAYER_STATISTICS) {
        sum[0] = pixel[1] * samples;
    } else {
        sum[3] = layer == LAYER_NORMAL ? samples : 0.0f;
        for (unsigned channel = 0; channel < layer_channels(layer); channel++)
            sum[channel] = pixel[channel] * samples;
        if (layer == LAYER_COLOR)
            sum[3] = (1.0f - pixel[3]) * samples;
    }
}

static bool restore_layer(Film *film, Layer layer, const float *const layers[LAYER_COUNT], Error *error) {
    size_t count = (size_t)film->width * film->height, size = stored_size(layer);
    char *strip = memory_new(MIN(count, STRIP_PIXELS), size, error);
    bool ok = strip;
    for (size_t first = 0; ok && first < count; first += STRIP_PIXELS) {
        size_t length = MIN(count - first, STRIP_PIXELS);
        for (size_t i = 0; i < length; i++)
            stored_from_pixel(layer, layers, first + i, (float)*block_samples_at(film, first + i),
                              strip + i * size);
        ok = buffer_write(layer_buffer(film, layer), first * size, length * size, strip, error);
    }
    free(strip);
    return ok;
}

bool film_restore(Film *film, const float *const layers[LAYER_COUNT], uint32_t samples, Error *error) {
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        if (layer != LAYER_STATISTICS && film_gathers(film, layer) && !layers[layer])
            return FAIL(error, "a layer that the render needs is missing");
    film->samples = film->most_samples = samples;
    film_count_blocks(film);
    size_t count = (size_t)film->width * film->height;
    for (size_t i = 0; layers[LAYER_STATISTICS] && i < count; i++) {
        float stored = layers[LAYER_STATISTICS][2 * i];
        if (!(stored >= 1.0f && stored <= RENDER_MAX_SAMPLES))
            return FAIL(error, "a pixel's sample count is %g", stored);
        *block_samples_at(film, i) = (uint32_t)stored;
    }
    // What only the fast denoiser reads is not stored; without it that filters a little less well.
    bool ok = film_take_block_counts(film, error) &&
              (!film->guides || buffer_clear(&film->direct_sums, count * sizeof(Sum), error)) &&
              (!film->squared || buffer_clear(&film->squares, count * sizeof(float), error));
    for (Layer layer = 0; ok && layer < LAYER_COUNT; layer++)
        ok = !film_gathers(film, layer) || !layers[layer] || restore_layer(film, layer, layers, error);
    return ok;
}
