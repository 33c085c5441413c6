#include "render/learning/photon_map.h"

#include "base/hash.h"
#include "base/memory.h"
#include "render/renderer_internal.h"

#include <cglm/vec3.h>
#include <math.h>
#include <string.h>

// A GPU is full only with several samples in a batch, and a batch has one map.
enum { MOST_SHARING_SAMPLES = 16, FULL_BATCH_PATHS = 1 << 23, MOST_CPU_PHOTONS = 1 << 16 };

// The side of the first map's cells, in pixels, and the power of a map's age by which it shrinks.
static const double FIRST_CELL_PIXELS = 4.0, SHRINKING = 1.0 / 6.0;

static double photons_per_sample(const Frame *frame, float share) {
    return fmin(ceil((double)share * frame->width * frame->height), MOST_PHOTONS);
}

uint32_t photon_map_most_samples(const Renderer *renderer, float share) {
    const Frame *frame = &renderer->frame;
    double most = renderer->compute->device.is_gpu ? MOST_PHOTONS : MOST_CPU_PHOTONS;
    double samples = fmin(most / photons_per_sample(frame, share),
                          FULL_BATCH_PATHS / ((double)frame->width * frame->height));
    return (uint32_t)fmax(fmin(samples, MOST_SHARING_SAMPLES), 1);
}

PhotonMapInfo photon_map_describe(const Frame *frame, PhotonOrder order) {
    // The steps of an evenly spread sequence in four dimensions: powers of the root of x^5 = x + 1.
    static const double STEPS[4] = {0.856674883854503, 0.733891856627126, 0.628706721037809,
                                    0.538597257223610};
    Lens lens = frame->lens;
    double shrinking = pow(1.0 + order.age, -SHRINKING);
    // Cells stop shrinking towards the eye, or they would be finer than the photons.
    float nearest = lens.orthographic
                        ? 1e30f
                        : 0.25f * glm_vec3_distance(lens.eye, order.aim.center) + 2.0f * order.aim.cell_size;
    double pixel = 2.0 * lens.half_height / frame->height * (lens.orthographic ? 1.0 : nearest);
    PhotonMapInfo info = {.per_sample = (float)photons_per_sample(frame, order.share),
                          .seed = (uint32_t)hash_bytes(frame->seed, &order.number, sizeof order.number),
                          .wavelength_bins = (uint32_t)(3.0 / shrinking),
                          .cell_size = (float)(FIRST_CELL_PIXELS * shrinking * pixel),
                          .nearest = nearest,
                          .aim = order.aim};
    info.count = (uint32_t)info.per_sample * order.samples;
    while (info.bucket_mask + 1 < info.count / 2)
        info.bucket_mask = 2 * info.bucket_mask + 1;
    for (int i = 0; i < 4; i++)
        info.shift[i] = (float)fmod(0.5 + STEPS[i] * ((double)order.number + 1021.0 * frame->seed), 1.0);
    return info;
}

static bool is_begun(const PhotonMap *map, const Renderer *renderer) {
    return memcmp((const char *)&map->info, (const char *)&renderer->frame.photons, sizeof map->info) == 0;
}

bool photon_map_is_ready(const PhotonMap *map, const Renderer *renderer) {
    return !renderer->frame.photons.count || (is_begun(map, renderer) && map->traced == map->info.count);
}

static bool map_begin(PhotonMap *map, const Renderer *renderer, Error *error) {
    const PhotonMapInfo *info = &renderer->frame.photons;
    size_t slot_bytes = ((size_t)info->bucket_mask + 1) * BUCKET_SLOTS * sizeof(PhotonSlot);
    photon_map_forget(map);
    if (!buffer_reserve(&map->photons, renderer->compute, info->count * sizeof(Photon), "photons", error) ||
        !buffer_reserve(&map->slots, renderer->compute, slot_bytes, "photons", error) ||
        !buffer_clear(&map->slots, slot_bytes, error))
        return false;
    map->info = *info;
    return true;
}

bool photon_map_step(PhotonMap *map, Renderer *renderer, cl_kernel kernel, Error *error) {
    if (!is_begun(map, renderer) && !map_begin(map, renderer, error))
        return false;
    uint32_t count = tracing_count(renderer, renderer->photon_pace, map->info.count - map->traced);
    bool ok = tracing_begin(renderer, error) &&
              SET_ARGUMENTS(kernel, TRACE_PHOTONS_PARAMETERS, error, SCENE_ARGUMENTS(renderer),
                            .first = ARG_VALUE(map->traced), .count = ARG_VALUE(count),
                            .ray_counters = ARG_BUFFER(renderer->counters),
                            .new_photons = ARG_BUFFER(map->photons), .new_slots = ARG_BUFFER(map->slots)) &&
              tracing_finish(renderer, kernel, count, &renderer->photon_pace, error);
    map->traced += count;
    if (!ok)
        photon_map_forget(map);
    return ok;
}

void photon_map_forget(PhotonMap *map) {
    map->info = (PhotonMapInfo){0};
    map->traced = 0;
}

void photon_map_free(PhotonMap *map) {
    buffer_free(&map->photons);
    buffer_free(&map->slots);
    photon_map_forget(map);
}
