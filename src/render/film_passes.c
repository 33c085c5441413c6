// Moves passes between the device, where they are sums, and the host, where they are means.
#include "render/renderer_internal.h"

#include "base/memory.h"

#include <stdlib.h>

// A restored pass goes through host memory of this many pixels at a time.
enum { RESTORE_PIXELS = 1 << 18 };

static bool centre_trace(Renderer *renderer, Error *error) {
    Film *film = &renderer->film;
    cl_kernel kernel = renderer->inputs.kernels->all[KERNEL_CENTRE];
    if (!kernel)
        return FAIL(error, "depth and ids need kernels that were compiled with guides");
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (PASSES[pass].group == PASS_GROUP_CENTRE &&
            !buffer_reserve(&film->passes[pass], film->compute,
                            pass_stored_bytes(pass) * film->width * film->height, "the film", error))
            return false;
    bool ok = watchdog_clear(renderer, error);
    for (Batch batch = {.samples = 1}; ok && batch.first < film->block_count; batch.first += batch.count) {
        batch.count = (uint32_t)MIN(film->block_count - batch.first, renderer->batch_paths / BLOCK_PIXELS);
        ok = SET_ARGUMENTS(kernel, GUIDES_CENTRE_PARAMETERS, error, SCENE_ARGUMENTS(renderer),
                           .batch = ARG_VALUE(batch), .depths = ARG_BUFFER(film->passes[PASS_DEPTH]),
                           .ids = ARG_BUFFER(film->passes[PASS_ID]),
                           .material_ids = ARG_BUFFER(film->passes[PASS_MATERIAL])) &&
             kernel_launch(film->compute, kernel, (size_t)batch.count * BLOCK_PIXELS, GROUP_SIZE, error);
    }
    return film->has_centre_passes = ok && watchdog_read(renderer, &(Watchdog){0}, error);
}

// The means pass through the memory that a batch keeps its light in, so most films need no more, and go at
// once.
static bool means_download(Renderer *renderer, Pass pass, float *pixels, Error *error) {
    const Film *film = &renderer->film;
    if (!(film->gathered >> pass & 1) || !film->samples)
        return FAIL(error, "the film has no samples of the %s pass", PASSES[pass].name);
    cl_kernel kernel = renderer->inputs.kernels->all[KERNEL_EXPORT];
    Buffer *means = &film->compute->scratch[SCRATCH_LIGHTS];
    uint32_t storage = PASSES[pass].storage, channels = pass_channels(pass),
             total = film->width * film->height;
    uint32_t most = (uint32_t)MIN(total, integrator_most_paths(film->compute));
    bool ok =
        buffer_reserve(means, film->compute, sizeof(float) * channels * most, "reading the film", error);
    for (uint32_t first = 0; ok && first < total; first += most) {
        uint32_t count = MIN(total - first, most);
        ok =
            watchdog_clear(renderer, error) &&
            SET_ARGUMENTS(kernel, FILM_EXPORT_PARAMETERS, error, .info = ARG_VALUE(film_info(film)),
                          .block_samples = ARG_BUFFER(film->block_sample_buffer),
                          .stored = ARG_BUFFER(film->passes[pass]), .storage = ARG_VALUE(storage),
                          .channels = ARG_VALUE(channels), .first = ARG_VALUE(first),
                          .count = ARG_VALUE(count), .pixels = ARG_BUFFER(*means),
                          .watchdog = ARG_BUFFER(renderer->watchdog)) &&
            kernel_launch(film->compute, kernel, count, GROUP_SIZE, error) &&
            download_queue(means, sizeof(float) * channels * count, pixels + (size_t)channels * first, error);
    }
    return ok;
}

// A lost device skips all later work too. So it is asked only whether it ran the last export, and need not
// wait between passes.
bool renderer_read_passes(Renderer *renderer, float *const passes[PASS_COUNT], Delivery **delivery,
                          Error *error) {
    const Film *film = &renderer->film;
    PassSet wanted = 0;
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        wanted |= passes[pass] ? 1u << pass : 0;
    bool ok = renderer_is_started(renderer, error) &&
              (!(wanted & PASSES_CENTRE) || film->has_centre_passes || centre_trace(renderer, error));
    for (Pass pass = 0; ok && pass < PASS_COUNT; pass++)
        if (passes[pass])
            ok = PASSES[pass].group == PASS_GROUP_CENTRE
                     ? download_queue(&film->passes[pass],
                                      pass_stored_bytes(pass) * film->width * film->height, passes[pass],
                                      error)
                     : means_download(renderer, pass, passes[pass], error);
    ok = ok && (!(wanted & ~PASSES_CENTRE) || watchdog_read(renderer, &(Watchdog){0}, error));
    return downloads_finish(renderer->compute, ok, delivery, error);
}

bool renderer_read(Renderer *renderer, Pass pass, float *pixels, Error *error) {
    float *passes[PASS_COUNT] = {0};
    passes[pass] = pixels;
    return renderer_read_passes(renderer, passes, NULL, error);
}

bool renderer_read_mask(Renderer *renderer, Pass pass, const uint8_t *table, uint32_t table_size,
                        uint8_t *mask, Error *error) {
    const Film *film = &renderer->film;
    if (!renderer_is_started(renderer, error) || !(film->has_centre_passes || centre_trace(renderer, error)))
        return false;
    cl_kernel kernel = renderer->inputs.kernels->all[KERNEL_MASK];
    uint32_t pixels = film->width * film->height;
    return buffer_reserve(&renderer->mask, film->compute, pixels, "a mask", error) &&
           buffer_reserve(&renderer->mask_table, film->compute, table_size, "a mask", error) &&
           buffer_write(&renderer->mask_table, 0, table_size, table, error) &&
           SET_ARGUMENTS(kernel, GUIDES_MASK_PARAMETERS, error, .ids = ARG_BUFFER(film->passes[pass]),
                         .pixel_count = ARG_VALUE(pixels), .table = ARG_BUFFER(renderer->mask_table),
                         .table_size = ARG_VALUE(table_size), .mask = ARG_BUFFER(renderer->mask)) &&
           kernel_launch(film->compute, kernel, pixels, GROUP_SIZE, error) &&
           buffer_read(&renderer->mask, 0, pixels, mask, error);
}

static uint32_t *block_samples_at(const Film *film, size_t pixel) {
    uint32_t y = (uint32_t)pixel / film->width, x = (uint32_t)pixel - y * film->width;
    return &film->block_samples[y / BLOCK_SIDE * blocks_across(film->width) + x / BLOCK_SIDE];
}

// Undoes the kernel film_export for one pixel.
static void pixel_store(Pass pass, const float *pixel, float samples, void *stored) {
    PassStorage storage = PASSES[pass].storage;
    float *sum = stored;
    if (storage == PASS_STORAGE_FIRST_HIT) {
        uint32_t id = pixel[1] > 0.0f && pixel[1] < 4e9f ? (uint32_t)pixel[1] : 0;
        *(FirstHit *)stored = (FirstHit){pixel[0], id, pixel[0], id};
    } else if (storage == PASS_STORAGE_SQUARES) {
        sum[0] = pixel[1] * samples;
    } else {
        sum[3] = pass == PASS_NORMAL ? samples : 0.0f; // the guides count their samples there
        for (unsigned channel = 0; channel < pass_channels(pass); channel++)
            sum[channel] = pixel[channel] * samples;
        if (storage == PASS_STORAGE_COLOR)
            sum[3] = (1.0f - pixel[3]) * samples;
    }
}

static bool pass_restore(Film *film, Pass pass, const float *pixels, Error *error) {
    size_t count = (size_t)film->width * film->height, size = pass_stored_bytes(pass),
           channels = pass_channels(pass);
    char *strip = memory_new(MIN(count, RESTORE_PIXELS), size, error);
    bool ok = strip;
    for (size_t first = 0; ok && first < count; first += RESTORE_PIXELS) {
        size_t length = MIN(count - first, RESTORE_PIXELS);
        for (size_t i = 0; i < length; i++)
            pixel_store(pass, pixels + (first + i) * channels, (float)*block_samples_at(film, first + i),
                        strip + i * size);
        ok = buffer_write(&film->passes[pass], first * size, length * size, strip, error);
    }
    free(strip);
    return ok;
}

bool renderer_restore(Renderer *renderer, const float *const passes[PASS_COUNT], uint32_t samples,
                      Error *error) {
    Film *film = &renderer->film;
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (pass != PASS_STATISTICS && film->gathered >> pass & 1 && !passes[pass])
            return FAIL(error, "the render needs the %s pass, which is missing", PASSES[pass].name);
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
    bool ok =
        film_take_block_counts(film, error) &&
        (!(film->gathered & PASSES_GUIDES) || buffer_clear(&film->direct_sums, count * sizeof(Sum), error)) &&
        (!(film->gathered & PASSES_STATISTICS) ||
         buffer_clear(&film->passes[PASS_STATISTICS], count * sizeof(float), error));
    for (Pass pass = 0; ok && pass < PASS_COUNT; pass++)
        ok = !(film->gathered >> pass & 1) || !passes[pass] || pass_restore(film, pass, passes[pass], error);
    return ok;
}
