#include "render/learning/learner.h"

#include "base/hash.h"
#include "base/memory.h"
#include "render/learning/aim.h"
#include "render/renderer_internal.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_RECORDS = 1 << 16 };

// The paths that share a map of photons, which has half as many.
enum { MOST_MAP_PATHS = 1 << 20 };

// Photons are tried with the cells that a render has after this many samples.
enum { TRIED_AGE = 100 };

// The weight that a generation leaves to those before it, whose paths were guided less well.
static const float MEMORY = 0.7f;

static const char PURPOSE[] = "learning where light comes from";

static uint32_t generation_paths(const Learner *learner) {
    return learner->first_paths << learner->generation;
}

static bool has_guide(const Learner *learner) {
    return learner->guides && learner->tree.cell_count;
}

static bool has_grid(const Learner *learner) {
    return learner->casts && learner->knowledge.grid.cell_size > 0;
}

static bool has_photons(const Learner *learner) {
    return has_grid(learner) && learner->generation >= FEWEST_GENERATIONS - 1;
}

static bool zeroes_reserve(Buffer *buffer, Compute *compute, size_t size, Error *error) {
    return buffer_reserve(buffer, compute, size, PURPOSE, error) && buffer_clear(buffer, size, error);
}

static bool contents_put(Buffer *buffer, Compute *compute, size_t size, const void *contents, Error *error) {
    return buffer_reserve(buffer, compute, size, PURPOSE, error) &&
           buffer_write(buffer, 0, size, contents, error);
}

// Makes the cells from their origins and their sums, and leaves each as its own origin. `memory` is the
// weight that earlier sums keep.
static bool guide_fit(Learner *learner, Renderer *renderer, cl_kernel kernel, float memory, Error *error) {
    GuideTree *tree = &learner->tree;
    Compute *compute = renderer->compute;
    size_t sums = (size_t)tree->cell_count * CELL_SUMS;
    Buffer former = learner->moments[0];
    learner->moments[0] = learner->moments[1];
    learner->moments[1] = former;
    for (uint32_t cell = 0; cell < tree->cell_count; cell++)
        tree->origins[cell].share *= memory;
    bool ok =
        contents_put(&learner->origins, compute, tree->cell_count * sizeof *tree->origins, tree->origins,
                     error) &&
        buffer_reserve(&learner->moments[0], compute, sums * sizeof(float), PURPOSE, error) &&
        buffer_reserve(&learner->moments[1], compute, 0, PURPOSE, error) &&
        buffer_reserve(&learner->knowledge.cells, compute, (size_t)tree->cell_count * GUIDE_CELL_BYTES,
                       PURPOSE, error) &&
        watchdog_clear(renderer, error) &&
        SET_ARGUMENTS(
            kernel, GUIDE_FIT_PARAMETERS, error, .cell_count = ARG_VALUE(tree->cell_count),
            .origins = ARG_BUFFER(learner->origins), .cell_sums = ARG_BUFFER(learner->cell_sums),
            .former_moments = ARG_BUFFER(learner->moments[1]), .moments = ARG_BUFFER(learner->moments[0]),
            .cells = ARG_BUFFER(learner->knowledge.cells), .watchdog = ARG_BUFFER(renderer->watchdog)) &&
        kernel_launch(compute, kernel, (size_t)tree->cell_count * GROUP_SIZE, GROUP_SIZE, error) &&
        watchdog_read(renderer, &(Watchdog){0}, error);
    for (uint32_t cell = 0; cell < tree->cell_count; cell++)
        tree->origins[cell] = (CellOrigin){cell, 1.0f};
    return ok;
}

// Cells grow in number with the root of the paths, as in Müller et al. 2017.
static bool guide_refine(Learner *learner, Renderer *renderer, cl_kernel fit, Error *error) {
    GuideTree *tree = &learner->tree;
    uint32_t cells = (uint32_t)fmin(2 * sqrt(generation_paths(learner)), 0.8 * MOST_GUIDE_CELLS);
    return guide_tree_refine(tree, learner->records, learner->record_count, cells, error) &&
           contents_put(&learner->knowledge.nodes, renderer->compute, tree->node_count * sizeof *tree->nodes,
                        tree->nodes, error) &&
           zeroes_reserve(&learner->cell_sums, renderer->compute,
                          (size_t)tree->cell_count * CELL_SUMS * sizeof(uint64_t), error) &&
           guide_fit(learner, renderer, fit, MEMORY, error);
}

static bool generation_begin(Learner *learner, Renderer *renderer, cl_kernel fit, Error *error) {
    learner->traced = 0;
    learner->photons = learner->rays_of_photons = 0;
    if (learner->casts && learner->generation == 1 &&
        !(aim_grid_fit(learner->records, learner->record_count, &learner->knowledge.grid, error) &&
          zeroes_reserve(&learner->aim_sums, renderer->compute, AIM_SUMS * sizeof(uint64_t), error)))
        return false;
    learner->begun =
        buffer_reserve(&learner->record_buffer, renderer->compute, MOST_RECORDS * sizeof(PathRecord), PURPOSE,
                       error) &&
        (!learner->guides || !learner->generation || guide_refine(learner, renderer, fit, error));
    return learner->begun;
}

// The mean of what the paths found, with fireflies cut down.
static float brightness_measure(const PathRecord *records, size_t count) {
    double most = INFINITY, sum = 0;
    for (int pass = 0; pass < 2; pass++) {
        double lit = 0;
        sum = 0;
        for (size_t i = 0; i < count; i++) {
            bool counts = isfinite(records[i].light) && records[i].light > 0;
            sum += counts ? fmin(records[i].light, most) : 0;
            lit += counts;
        }
        most = 50 * sum / MAX(lit, 1);
    }
    return (float)(sum / (double)MAX(count, 1));
}

// Keeps those of paths that met something. A brightness is only ever replaced by one of another order, so
// that the generations' sums stay comparable.
static bool records_read(Learner *learner, Error *error) {
    size_t count = MIN(generation_paths(learner), MOST_RECORDS);
    if ((!learner->records && !(learner->records = memory_new(MOST_RECORDS, sizeof(PathRecord), error))) ||
        !buffer_read(&learner->record_buffer, 0, count * sizeof(PathRecord), learner->records, error))
        return false;
    learner->record_count = 0;
    for (size_t i = 0; i < count; i++)
        if (learner->records[i].vertices)
            learner->records[learner->record_count++] = learner->records[i];
    float brightness = brightness_measure(learner->records, learner->record_count);
    if (brightness > 8 * learner->brightness && brightness > 1e-30f)
        learner->brightness = brightness;
    return true;
}

// The cells' sums go on growing, but the squares are each generation's own.
static bool aim_fit(Learner *learner, Compute *compute, Error *error) {
    uint64_t *sums = memory_new(AIM_SUMS, sizeof *sums, error);
    uint32_t *aims = sums && buffer_read(&learner->aim_sums, 0, AIM_SUMS * sizeof *sums, sums, error)
                         ? aims_create(sums, error)
                         : NULL;
    bool ok = aims &&
              contents_put(&learner->knowledge.aims, compute, (AIM_CELLS + 1) * sizeof *aims, aims, error) &&
              buffer_write(&learner->aim_sums, AIM_SUM_SQUARES * sizeof *sums, ADVANTAGE_BINS * sizeof *sums,
                           (uint64_t[ADVANTAGE_BINS]){0}, error);
    for (int bin = 0; ok && bin < ADVANTAGE_BINS; bin++)
        learner->photon_moments[bin] =
            (double)sums[AIM_SUM_SQUARES + bin] / SUM_UNIT / generation_paths(learner);
    learner->photon_rays = (double)learner->rays_of_photons / (double)MAX(learner->photons, 1);
    free(aims);
    free(sums);
    return ok;
}

// Where photons bring nearly all the light, the first that are tried have no brightness to be measured
// against. That generation is done again.
static bool generation_end(Learner *learner, Renderer *renderer, cl_kernel fit, Error *error) {
    float brightness = learner->brightness;
    if ((has_guide(learner) && !guide_fit(learner, renderer, fit, 1.0f, error)) ||
        (has_grid(learner) && !aim_fit(learner, renderer->compute, error)) || !records_read(learner, error))
        return false;
    learner->begun = false;
    learner->repeats = has_photons(learner) && learner->brightness != brightness && !learner->repeats;
    learner->generation += !learner->repeats;
    return true;
}

// The cells are made so large that a path meets as many photons as it would with TRIED_SHARE.
static PhotonMapInfo photons_describe(const Learner *learner, const Frame *frame) {
    if (!has_photons(learner))
        return (PhotonMapInfo){.aim =
                                   has_grid(learner) ? learner->knowledge.grid : (AimGrid){.cell_size = 0}};
    double pixels = (double)frame->width * frame->height;
    PhotonOrder order = {.aim = learner->knowledge.grid,
                         .share = (float)(0.5 * MIN(generation_paths(learner), MOST_MAP_PATHS) / pixels),
                         .samples = 1,
                         .age = TRIED_AGE,
                         .number = learner->traced / MOST_MAP_PATHS};
    PhotonMapInfo info = photon_map_describe(frame, order);
    info.cell_size *= sqrtf(TRIED_SHARE / order.share);
    return info;
}

static bool paths_trace(Learner *learner, Renderer *renderer, cl_kernel kernel, Error *error) {
    uint32_t left =
        MIN(generation_paths(learner) - learner->traced, MOST_MAP_PATHS - learner->traced % MOST_MAP_PATHS);
    uint32_t count = tracing_count(renderer, renderer->learning_pace, left);
    uint32_t record_count = MOST_RECORDS;
    float scale = learner->brightness ? 1.0f / learner->brightness : 1.0f;
    const Buffer *cell_sums = has_guide(learner) ? &learner->cell_sums : &renderer->nothing;
    const Buffer *aim_sums = has_grid(learner) ? &learner->aim_sums : &renderer->nothing;
    bool ok = tracing_begin(renderer, error) &&
              SET_ARGUMENTS(kernel, LEARN_PATHS_PARAMETERS, error, SCENE_ARGUMENTS(renderer),
                            .first = ARG_VALUE(learner->traced), .count = ARG_VALUE(count),
                            .ray_counters = ARG_BUFFER(renderer->counters), .scale = ARG_VALUE(scale),
                            .cell_sums = ARG_BUFFER(*cell_sums), .aim_sums = ARG_BUFFER(*aim_sums),
                            .records = ARG_BUFFER(learner->record_buffer),
                            .record_count = ARG_VALUE(record_count)) &&
              tracing_finish(renderer, kernel, count, &renderer->learning_pace, error);
    learner->traced += count;
    return ok;
}

bool learner_step(Learner *learner, Renderer *renderer, PhotonMap *map, LearnerKernels kernels,
                  Error *error) {
    if (!learner->begun)
        return generation_begin(learner, renderer, kernels.fit, error);
    if (learner->traced == generation_paths(learner))
        return generation_end(learner, renderer, kernels.fit, error);
    Frame *frame = &renderer->frame;
    frame->seed = (uint32_t)hash_bytes(frame->seed, &learner->generation, sizeof learner->generation);
    frame->guided = has_guide(learner);
    frame->photons = photons_describe(learner, frame);
    renderer->knowledge = &learner->knowledge;
    if (photon_map_is_ready(map, renderer))
        return paths_trace(learner, renderer, kernels.paths, error);
    uint64_t earlier_rays = renderer->rays;
    if (!photon_map_step(map, renderer, kernels.photons, error))
        return false;
    learner->rays_of_photons += renderer->rays - earlier_rays;
    learner->photons += photon_map_is_ready(map, renderer) ? map->info.count : 0;
    return true;
}

static bool copy_make(const Buffer *from, size_t size, Buffer *to, Error *error) {
    return buffer_reserve(to, from->owner, size, PURPOSE, error) && buffer_copy(from, to, size, error);
}

bool learner_publish(const Learner *learner, bool guide, bool aim, Knowledge *knowledge, Error *error) {
    const Knowledge *own = &learner->knowledge;
    const GuideTree *tree = &learner->tree;
    knowledge->grid = own->grid;
    return (!guide ||
            (copy_make(&own->nodes, tree->node_count * sizeof(GuideNode), &knowledge->nodes, error) &&
             copy_make(&own->cells, (size_t)tree->cell_count * GUIDE_CELL_BYTES, &knowledge->cells,
                       error))) &&
           (!aim || copy_make(&own->aims, (AIM_CELLS + 1) * sizeof(uint32_t), &knowledge->aims, error));
}

void learner_reset(Learner *learner) {
    guide_tree_free(&learner->tree);
    learner->guides = learner->casts = learner->begun = learner->repeats = false;
    learner->generation = learner->record_count = 0;
    learner->brightness = 0;
    learner->knowledge.grid = (AimGrid){.cell_size = 0};
}

void knowledge_free(Knowledge *knowledge) {
    buffer_free(&knowledge->nodes);
    buffer_free(&knowledge->cells);
    buffer_free(&knowledge->aims);
}

void learner_free(Learner *learner) {
    guide_tree_free(&learner->tree);
    knowledge_free(&learner->knowledge);
    Buffer *buffers[] = {&learner->cell_sums,  &learner->aim_sums, &learner->moments[0],
                         &learner->moments[1], &learner->origins,  &learner->record_buffer};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    free(learner->records);
    *learner = (Learner){0};
}
