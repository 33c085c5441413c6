#include "engine/tiles.h"

#include "base/memory.h"
#include "render/stash.h"
#include "shared/frame.h"

#include <math.h>
#include <stdlib.h>

enum { STRIP_PIXELS = 1 << 24 }; // enough to fill any device, and little to stage on the host

uint64_t tiler_most_pixels(const Compute *compute, const RenderSettings *settings, bool denoised) {
    return renderer_max_pixels(compute, settings) / (denoised ? 4 : 2);
}

void tiler_cut(Tiler *tiler, uint32_t side, uint64_t most_pixels) {
    uint32_t width = tiler->settings.width, height = tiler->settings.height;
    if (!side && (uint64_t)width * height > most_pixels) {
        uint32_t pixels = (uint32_t)MAX(MIN(most_pixels, STRIP_PIXELS), 1);
        width = MIN(width, pixels);
        height = pixels / width;
    }
    tiler->tile_width = side ? MIN(side, width) : width;
    tiler->tile_height = side ? MIN(side, height) : height;
}

static uint32_t side_align(uint32_t side, uint32_t whole) {
    return side == whole ? side : MIN(MAX(side / BLOCK_SIDE, 1) * BLOCK_SIDE, whole);
}

void tiler_align(Tiler *tiler) {
    tiler->tile_width = side_align(tiler->tile_width, tiler->settings.width);
    tiler->tile_height = side_align(tiler->tile_height, tiler->settings.height);
}

static size_t columns(const Tiler *tiler) {
    return (tiler->settings.width + tiler->tile_width - 1) / tiler->tile_width;
}

size_t tiler_count(const Tiler *tiler) {
    return columns(tiler) * ((tiler->settings.height + tiler->tile_height - 1) / tiler->tile_height);
}

Region tiler_region(const Tiler *tiler, size_t index) {
    uint32_t x = (uint32_t)(index % columns(tiler)) * tiler->tile_width;
    uint32_t y = (uint32_t)(index / columns(tiler)) * tiler->tile_height;
    return (Region){x, y, MIN(tiler->tile_width, tiler->settings.width - x),
                    MIN(tiler->tile_height, tiler->settings.height - y)};
}

// Makes room for every pass that the renderer gathers, even those that the film does not keep.
static bool staging_fit(Tiler *tiler, const HostFilm *film, Region region, Error *error) {
    if ((size_t)region.width * region.height > host_film_pixel_count(&tiler->staging)) {
        host_film_free(&tiler->staging);
        tiler->staging = (HostFilm){.width = region.width, .height = region.height};
    }
    PassSet passes = host_film_pass_set(film) | (tiler->settings.guides ? PASSES_GUIDES : 0) |
                     (tiler->settings.neural ? PASSES_NEURAL : 0);
    return host_film_allocate(&tiler->staging, passes, error);
}

static bool tile_restart(Tiler *tiler, Region region, uint32_t sample_offset, Error *error) {
    if (!tiler->picture)
        tiler->picture = renderer_new_picture(tiler->renderer);
    RenderSettings settings = tiler->settings;
    settings.picture = tiler->picture;
    settings.tile = region;
    settings.sample_offset = sample_offset;
    return renderer_restart(tiler->renderer, &tiler->inputs, &settings, error);
}

bool tiler_load(Tiler *tiler, const HostFilm *film, Region region, Error *error) {
    if (!tile_restart(tiler, region, film->samples.base, error))
        return false;
    if (!film->samples.least)
        return true;
    if (!staging_fit(tiler, film, region, error))
        return false;
    const float *passes[PASS_COUNT];
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        if ((passes[pass] = tiler->staging.passes[pass]) && film->passes[pass])
            pixels_copy(film->passes[pass], film->width, region, tiler->staging.passes[pass], region.width, 0,
                        0, pass_channels(pass));
    }
    return renderer_restore(tiler->renderer, passes, film->samples.least, error);
}

bool tiler_store(Tiler *tiler, HostFilm *film, PassSet passes, Region region, Error *error) {
    bool whole_rows = region.width == film->width; // which need no staging
    if (!whole_rows && !staging_fit(tiler, film, region, error))
        return false;
    float *pixels[PASS_COUNT] = {0};
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (passes >> pass & 1)
            pixels[pass] = whole_rows
                               ? film->passes[pass] + (size_t)region.y * film->width * pass_channels(pass)
                               : tiler->staging.passes[pass];
    if (!renderer_read_passes(tiler->renderer, pixels, NULL, error))
        return false;
    for (Pass pass = 0; !whole_rows && pass < PASS_COUNT; pass++)
        if (pixels[pass])
            pixels_copy(pixels[pass], region.width, (Region){0, 0, region.width, region.height},
                        film->passes[pass], film->width, region.x, region.y, pass_channels(pass));
    return true;
}

bool tiler_enter(Tiler *tiler, const HostFilm *film, size_t index, Error *error) {
    Region region = tiler_region(tiler, index);
    if (!tiler->stashes || !tiler->stashes[index])
        return tiler_load(tiler, film, region, error);
    return tile_restart(tiler, region, film->samples.base, error) &&
           renderer_unstash(tiler->renderer, tiler->stashes[index], error);
}

bool tiler_leave(Tiler *tiler, size_t index, Error *error) {
    if (!tiler->stashes) {
        if (!(tiler->stashes = memory_new(tiler_count(tiler), sizeof *tiler->stashes, error)))
            return false;
        tiler->stash_count = tiler_count(tiler);
    }
    void **stash = &tiler->stashes[index];
    return (*stash || (*stash = memory_new(renderer_stash_bytes(tiler->renderer), 1, error))) &&
           renderer_stash(tiler->renderer, *stash, error);
}

void tiler_clear(Tiler *tiler) {
    tiler->picture = 0;
    while (tiler->stash_count)
        free(tiler->stashes[--tiler->stash_count]);
    free(tiler->stashes);
    tiler->stashes = NULL;
    host_film_free(&tiler->staging);
}

static Region region_widen(Region region, uint32_t reach, const HostFilm *film) {
    uint32_t x = region.x - MIN(region.x, reach), y = region.y - MIN(region.y, reach);
    return (Region){x, y, MIN(region.x + region.width + reach, film->width) - x,
                    MIN(region.y + region.height + reach, film->height) - y};
}

// Squares on the denoisers' grid, and not so small that the overlap is nearly all of the work.
static void denoising_cut(Tiler *tiler, uint32_t side, uint32_t reach, uint64_t most_pixels) {
    most_pixels = MIN(most_pixels, STRIP_PIXELS);
    if (!side && (uint64_t)tiler->settings.width * tiler->settings.height > most_pixels)
        side = (uint32_t)fmax(sqrt((double)most_pixels) - 2 * reach, 1);
    tiler_cut(tiler, side ? MAX(side, reach) / DENOISE_GRID * DENOISE_GRID : 0, most_pixels);
}

static bool tile_denoise(Tiler *tiler, Resolver *resolver, DenoiserChoice denoiser, Region inner,
                         const HostFilm *film, float *denoised, Error *error) {
    Region outer = region_widen(inner, denoiser_reach(denoiser), film);
    resolver_forget(resolver, denoiser);
    if (!tiler_load(tiler, film, outer, error) ||
        !resolver_denoise(resolver, tiler->renderer, denoiser, error) ||
        !resolver_read_denoised(resolver, tiler->staging.passes[PASS_COLOR], error))
        return false;
    pixels_copy(tiler->staging.passes[PASS_COLOR], outer.width,
                (Region){inner.x - outer.x, inner.y - outer.y, inner.width, inner.height}, denoised,
                film->width, inner.x, inner.y, pass_channels(PASS_COLOR));
    return true;
}

bool tiles_denoise(Renderer *renderer, Compute *compute, Resolver *resolver, DenoiserChoice denoiser,
                   uint32_t side, const HostFilm *film, Camera camera, bool soft_alpha, float *denoised,
                   Error *error) {
    bool neural = denoiser == DENOISER_NEURAL, ok = true;
    Tiler tiler = {renderer, .settings = {.camera = camera,
                                          .width = film->width,
                                          .height = film->height,
                                          .transparent = soft_alpha,
                                          .backdrop.soft_alpha = soft_alpha,
                                          .guides = true,
                                          .neural = neural}};
    denoising_cut(&tiler, side, denoiser_reach(denoiser), tiler_most_pixels(compute, &tiler.settings, true));
    size_t count = tiler_count(&tiler);
    for (size_t i = 0; ok && neural && count > 1 && i < count; i++)
        ok = tiler_load(&tiler, film, tiler_region(&tiler, i), error) &&
             resolver_survey(resolver, renderer, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = tile_denoise(&tiler, resolver, denoiser, tiler_region(&tiler, i), film, denoised, error);
    resolver_survey_end(resolver);
    tiler_clear(&tiler);
    return ok;
}
