#include "engine/host_film.h"

#include "base/memory.h"
#include "platform/input_limits.h"

#include <stdlib.h>
#include <string.h>

size_t host_film_pixel_count(const HostFilm *film) {
    return (size_t)film->width * film->height;
}

PassSet host_film_pass_set(const HostFilm *film) {
    PassSet passes = 0;
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        passes |= film->passes[pass] ? 1u << pass : 0;
    return passes;
}

bool host_film_allocate(HostFilm *film, PassSet passes, Error *error) {
    if (!limit_check_memory((double)host_film_pixel_count(film) * (double)passes_pixel_bytes(passes),
                            "the picture", error))
        return false;
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        if (!(passes >> pass & 1) || film->passes[pass])
            continue;
        film->passes[pass] =
            memory_new(host_film_pixel_count(film), pass_channels(pass) * sizeof(float), error);
        if (!film->passes[pass])
            return false;
    }
    return true;
}

void host_film_take(HostFilm *film, HostFilm *spare, PassSet passes) {
    if (host_film_pixel_count(spare) != host_film_pixel_count(film))
        return;
    delivery_destroy(&spare->delivery);
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        if (!(passes >> pass & 1) || film->passes[pass])
            continue;
        film->passes[pass] = spare->passes[pass];
        spare->passes[pass] = NULL;
    }
}

void host_film_keep(HostFilm *film, PassSet kept) {
    delivery_destroy(&film->delivery);
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        if (kept >> pass & 1)
            continue;
        free(film->passes[pass]);
        film->passes[pass] = NULL;
    }
}

void host_film_free(HostFilm *film) {
    host_film_keep(film, 0);
    *film = (HostFilm){0};
}

bool host_film_copy(const HostFilm *film, HostFilm *copy, Error *error) {
    *copy = (HostFilm){.width = film->width, .height = film->height, .samples = film->samples};
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (film->passes[pass] &&
            !(copy->passes[pass] = memory_copy(film->passes[pass], host_film_pixel_count(film),
                                               pass_channels(pass) * sizeof(float), error)))
            return false;
    return true;
}

bool host_film_supply_first_hits(HostFilm *film, Error *error) {
    const float *depth = film->passes[PASS_DEPTH], *id = film->passes[PASS_ID];
    if (film->passes[PASS_FIRST_HIT] || !depth)
        return true;
    if (!host_film_allocate(film, 1u << PASS_FIRST_HIT, error))
        return false;
    for (size_t pixel = 0; pixel < host_film_pixel_count(film); pixel++) {
        film->passes[PASS_FIRST_HIT][2 * pixel] = depth[pixel];
        film->passes[PASS_FIRST_HIT][2 * pixel + 1] = id ? id[pixel] : 0;
    }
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
    const float *statistics = film->passes[PASS_STATISTICS];
    return statistics ? statistics[2 * pixel] : (double)film->samples.least;
}

static void pixel_merge(HostFilm *film, const HostFilm *part, size_t pixel, bool part_is_first) {
    double added = pixel_samples(part, pixel), total = pixel_samples(film, pixel) + added;
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        if (!film->passes[pass] || !part->passes[pass])
            continue;
        double weight = PASSES[pass].merge == PASS_MERGE_FIRST ? part_is_first : added / total;
        size_t channels = pass_channels(pass);
        for (size_t i = pixel * channels; i < (pixel + 1) * channels; i++)
            film->passes[pass][i] = film->passes[pass][i] * (1 - weight) + part->passes[pass][i] * weight;
        if (pass == PASS_STATISTICS)
            film->passes[pass][2 * pixel] = total;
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
    host_film_keep(film, host_film_pass_set(part));
    film->samples = merged;
    return true;
}
