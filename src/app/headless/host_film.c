#include "app/headless/host_film.h"

#include "base/input_limits.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

size_t host_film_pixel_count(const HostFilm *film) {
    return (size_t)film->width * film->height;
}

uint32_t host_film_layer_set(const HostFilm *film) {
    uint32_t layers = 0;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        layers |= film->layers[layer] ? 1u << layer : 0;
    return layers;
}

size_t layers_pixel_bytes(uint32_t layers) {
    size_t bytes = 0;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        bytes += layers >> layer & 1 ? layer_channels(layer) * sizeof(float) : 0;
    return bytes;
}

bool host_film_allocate(HostFilm *film, uint32_t layers, Error *error) {
    if (!limit_check_memory((double)host_film_pixel_count(film) * (double)layers_pixel_bytes(layers),
                            "the picture", error))
        return false;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        if (!(layers >> layer & 1) || film->layers[layer])
            continue;
        film->layers[layer] =
            memory_new(host_film_pixel_count(film), layer_channels(layer) * sizeof(float), error);
        if (!film->layers[layer])
            return false;
    }
    return true;
}

void host_film_keep(HostFilm *film, uint32_t kept) {
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        if (kept >> layer & 1)
            continue;
        free(film->layers[layer]);
        film->layers[layer] = NULL;
    }
}

void host_film_free(HostFilm *film) {
    host_film_keep(film, 0);
    *film = (HostFilm){0};
}

bool host_film_copy(const HostFilm *film, HostFilm *copy, Error *error) {
    *copy = (HostFilm){.width = film->width, .height = film->height, .samples = film->samples};
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        if (film->layers[layer] &&
            !(copy->layers[layer] = memory_copy(film->layers[layer], host_film_pixel_count(film),
                                                layer_channels(layer) * sizeof(float), error)))
            return false;
    return true;
}

void pixels_copy(const float *from, uint32_t from_width, Region region, float *to, uint32_t to_width,
                 uint32_t x, uint32_t y, unsigned channels) {
    for (size_t row = 0; row < region.height; row++)
        memcpy(to + ((y + row) * to_width + x) * channels,
               from + ((region.y + row) * from_width + region.x) * channels,
               sizeof(float) * region.width * channels);
}

static double pixel_samples(const HostFilm *film, size_t pixel) {
    const float *statistics = film->layers[LAYER_STATISTICS];
    return statistics ? statistics[2 * pixel] : (double)film->samples.least;
}

static void pixel_merge(HostFilm *film, const HostFilm *part, size_t pixel, bool part_is_first) {
    double added = pixel_samples(part, pixel), total = pixel_samples(film, pixel) + added;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        if (!film->layers[layer] || !part->layers[layer])
            continue;
        // Depth and id are not means: they belong to the first sample.
        double weight = layer == LAYER_DEPTH || layer == LAYER_ID ? part_is_first : added / total;
        size_t channels = layer_channels(layer);
        for (size_t i = pixel * channels; i < (pixel + 1) * channels; i++)
            film->layers[layer][i] = film->layers[layer][i] * (1 - weight) + part->layers[layer][i] * weight;
        if (layer == LAYER_STATISTICS)
            film->layers[layer][2 * pixel] = total;
    }
}

bool host_film_merge(HostFilm *film, const HostFilm *part, Error *error) {
    if (film->width != part->width || film->height != part->height)
        return FAIL(error, "it has %ux%u pixels, not %ux%u", part->width, part->height, film->width,
                    film->height);
    SampleSet merged = film->samples;
    if (!sample_set_merge(&merged, &part->samples, error))
        return false;
    bool part_is_first = sample_set_first(&part->samples) < sample_set_first(&film->samples);
    for (size_t pixel = 0; pixel < host_film_pixel_count(film); pixel++)
        pixel_merge(film, part, pixel, part_is_first);
    host_film_keep(film, host_film_layer_set(part));
    film->samples = merged;
    return true;
}
