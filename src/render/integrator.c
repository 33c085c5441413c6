// Queues the kernels that trace one batch, as a megakernel or as a wavefront.
#include "render/renderer_internal.h"

#include "base/memory.h"
#include "platform/clock.h"
#include "shared/features.h"

enum {
    // Two path queues, the shadow queue, the pane shadows, and the lights with their direct parts.
    MOST_BYTES_PER_PATH = (2 * PATH_PLANES + SHADOW_PLANES + 1 + 2) * QUEUE_ROW_BYTES,
    MOST_ROUNDS = RENDER_MAX_BOUNCES + MAX_CROSSINGS + 3,
    ROUNDS_BETWEEN_LOOKS = 16,
    ITEMS_PER_COMPUTE_UNIT = 2048, // enough to fill one
};

uint64_t integrator_most_paths(const Compute *compute) {
    uint64_t wanted = compute->device.is_gpu ? 1 << 23 : 1 << 18;
    return MAX(MIN(wanted, compute->device.memory_bytes / 8 / MOST_BYTES_PER_PATH), BLOCK_PIXELS);
}

uint64_t integrator_most_bytes(const Compute *compute) {
    return integrator_most_paths(compute) * MOST_BYTES_PER_PATH;
}

static uint32_t batch_slots(const Batch *batch) {
    return batch->count * batch->samples * BLOCK_PIXELS;
}

static cl_kernel kernel_of(const Renderer *renderer, PathKernel kernel) {
    bool shades = kernel == KERNEL_TRACE_PATHS || kernel == KERNEL_SHADE;
    return shades && renderer->learnt_kernel ? renderer->learnt_kernel
                                             : renderer->inputs.kernels->all[kernel];
}

static bool reserve(Renderer *renderer, Buffer *buffer, size_t size, Error *error) {
    return buffer_reserve(buffer, renderer->compute, size, "the paths in flight", error);
}

static bool lights_reserve(Renderer *renderer, const Batch *batch, Error *error) {
    size_t planes = renderer->frame.neural ? 2 : 1; // the second for their direct part
    return reserve(renderer, &renderer->compute->scratch[SCRATCH_LIGHTS],
                   planes * batch_slots(batch) * QUEUE_ROW_BYTES, error);
}

static bool queue_film(Renderer *renderer, const Batch *batch, Error *error) {
    const Film *film = &renderer->film;
    cl_kernel accumulate = kernel_of(renderer, KERNEL_ACCUMULATE),
              guides = kernel_of(renderer, KERNEL_GUIDES);
    size_t pixels = (size_t)batch->count * BLOCK_PIXELS;
    uint32_t squared = (film->gathered & PASSES_STATISTICS) != 0;
    if (!SET_ARGUMENTS(
            accumulate, FILM_ACCUMULATE_PARAMETERS, error, .frame = ARG_VALUE(renderer->frame),
            .batch = ARG_VALUE(*batch), .tasks = ARG_BUFFER(renderer->tasks),
            .path_lights = ARG_BUFFER(renderer->compute->scratch[SCRATCH_LIGHTS]),
            .sums_before = ARG_BUFFER(film->passes[PASS_COLOR]), .sums_after = ARG_BUFFER(film->next_color),
            .squares = ARG_BUFFER(film->passes[PASS_STATISTICS]), .gather_squares = ARG_VALUE(squared),
            .indirect_sums = ARG_BUFFER(film->passes[PASS_INDIRECT]),
            .bounce_sums = ARG_BUFFER(film->passes[PASS_BOUNCE]),
            .watchdog = ARG_BUFFER(renderer->watchdog)) ||
        !kernel_launch(renderer->compute, accumulate, pixels, GROUP_SIZE, error))
        return false;
    return !(film->gathered & PASSES_GUIDES) ||
           (SET_ARGUMENTS(guides, GUIDES_GATHER_PARAMETERS, error, SCENE_ARGUMENTS(renderer),
                          .batch = ARG_VALUE(*batch), .tasks = ARG_BUFFER(renderer->tasks),
                          .albedo_sums = ARG_BUFFER(film->passes[PASS_ALBEDO]),
                          .normal_sums = ARG_BUFFER(film->passes[PASS_NORMAL]),
                          .direct_sums = ARG_BUFFER(film->direct_sums),
                          .first_hits = ARG_BUFFER(film->passes[PASS_FIRST_HIT]),
                          .surface_sums = ARG_BUFFER(film->passes[PASS_SURFACE]),
                          .motions = ARG_BUFFER(film->motions)) &&
            kernel_launch(renderer->compute, guides, pixels, GROUP_SIZE, error));
}

typedef uint32_t RayCounters[RAY_COUNTERS][RAY_COUNTER_STRIDE];

static bool ray_counters_clear(Renderer *renderer, Error *error) {
    return reserve(renderer, &renderer->counters, sizeof(RayCounters), error) &&
           buffer_clear(&renderer->counters, sizeof(RayCounters), error);
}

static bool ray_counters_add(Renderer *renderer, Error *error) {
    RayCounters counters;
    if (!buffer_read(&renderer->counters, 0, sizeof counters, counters, error))
        return false;
    for (int i = 0; i < RAY_COUNTERS; i++)
        renderer->rays += counters[i][0];
    return true;
}

static bool run_megakernel(Renderer *renderer, const Batch *batch, bool films, Error *error) {
    Buffer *scratch = renderer->compute->scratch;
    cl_kernel kernel = kernel_of(renderer, KERNEL_TRACE_PATHS);
    return lights_reserve(renderer, batch, error) && ray_counters_clear(renderer, error) &&
           SET_ARGUMENTS(kernel, TRACE_PATHS_PARAMETERS, error, SCENE_ARGUMENTS(renderer),
                         .batch = ARG_VALUE(*batch), .tasks = ARG_BUFFER(renderer->tasks),
                         .path_lights = ARG_BUFFER(scratch[SCRATCH_LIGHTS]),
                         .ray_counters = ARG_BUFFER(renderer->counters)) &&
           kernel_launch(renderer->compute, kernel, batch_slots(batch), GROUP_SIZE, error) &&
           (!films || queue_film(renderer, batch, error)) && ray_counters_add(renderer, error);
}

bool wavefront_begin(Renderer *renderer, const Batch *batch, Error *error) {
    Buffer *scratch = renderer->compute->scratch;
    uint32_t slots = batch_slots(batch), features = renderer->inputs.kernels->features;
    size_t plane = (size_t)slots * QUEUE_ROW_BYTES, counter_bytes = MOST_ROUNDS * sizeof(RoundCounters);
    size_t path_planes = PATH_HISTORIES + !!(features & PATH_HISTORY_FEATURES) + !!renderer->learnt_kernel;
    cl_kernel begin = kernel_of(renderer, KERNEL_BEGIN);
    return lights_reserve(renderer, batch, error) &&
           reserve(renderer, &scratch[SCRATCH_PATHS], path_planes * plane, error) &&
           reserve(renderer, &scratch[SCRATCH_OTHER_PATHS], path_planes * plane, error) &&
           reserve(renderer, &scratch[SCRATCH_SHADOWS], SHADOW_PLANES * plane, error) &&
           reserve(renderer, &scratch[SCRATCH_PANE_SHADOWS], features & FEATURE_THIN_TRANSMISSION ? plane : 0,
                   error) &&
           reserve(renderer, &renderer->counters, counter_bytes, error) &&
           buffer_clear(&renderer->counters, counter_bytes, error) &&
           SET_ARGUMENTS(begin, WAVEFRONT_BEGIN_PARAMETERS, error, .frame = ARG_VALUE(renderer->frame),
                         .batch = ARG_VALUE(*batch), .tasks = ARG_BUFFER(renderer->tasks),
                         .path_lights = ARG_BUFFER(scratch[SCRATCH_LIGHTS]),
                         .paths = ARG_BUFFER(scratch[SCRATCH_PATHS]), .capacity = ARG_VALUE(slots),
                         .rounds = ARG_BUFFER(renderer->counters)) &&
           kernel_launch(renderer->compute, begin, slots, GROUP_SIZE, error);
}

// Rounds read the two path queues in turn.
static const Buffer *path_queue(const Renderer *renderer, uint32_t round) {
    return &renderer->compute->scratch[round % 2 ? SCRATCH_OTHER_PATHS : SCRATCH_PATHS];
}

// The queues' lengths are known only on the device, so each launch is one that fills it, and loops.
bool wavefront_launch(Renderer *renderer, const Batch *batch, uint32_t round, PathKernel stage,
                      Error *error) {
    const Buffer *scratch = renderer->compute->scratch;
    uint32_t slots = batch_slots(batch);
    size_t filling = (size_t)renderer->compute->device.compute_units * ITEMS_PER_COMPUTE_UNIT,
           items = MIN(slots, filling);
    cl_kernel kernel = kernel_of(renderer, stage);
#define ROUND_ARGUMENTS                                                                                      \
    SCENE_ARGUMENTS(renderer),                                                                               \
        .round = ARG_VALUE(round), .capacity = ARG_VALUE(slots), .rounds = ARG_BUFFER(renderer->counters),   \
        .paths = ARG_BUFFER(*path_queue(renderer, round)), .shadows = ARG_BUFFER(scratch[SCRATCH_SHADOWS]),  \
        .path_lights = ARG_BUFFER(scratch[SCRATCH_LIGHTS]),                                                  \
        .pane_shadows = ARG_BUFFER(scratch[SCRATCH_PANE_SHADOWS])
    if (stage != KERNEL_SHADE)
        return SET_ARGUMENTS(kernel, ROUND_PARAMETERS, error, ROUND_ARGUMENTS) &&
               kernel_launch(renderer->compute, kernel, items, GROUP_SIZE, error);
    return SET_ARGUMENTS(kernel, WAVEFRONT_SHADE_PARAMETERS, error, ROUND_ARGUMENTS,
                         .next_paths = ARG_BUFFER(*path_queue(renderer, round + 1)),
                         .batch = ARG_VALUE(*batch), .tasks = ARG_BUFFER(renderer->tasks)) &&
           kernel_launch(renderer->compute, kernel, MAX(items, slots / SHADE_PATHS_PER_ITEM), GROUP_SIZE,
                         error);
#undef ROUND_ARGUMENTS
}

static bool wavefront_round(Renderer *renderer, const Batch *batch, uint32_t round, Error *error) {
    bool has_panes = round > 0 && renderer->inputs.device_scene->features & FEATURE_THIN_TRANSMISSION;
    return wavefront_launch(renderer, batch, round, KERNEL_TRACE, error) &&
           (!has_panes || wavefront_launch(renderer, batch, round, KERNEL_PANES, error)) &&
           wavefront_launch(renderer, batch, round, KERNEL_SHADE, error);
}

// Rounds are queued blind up to the bounce limit. Only crossings and long limits make the host look whether
// paths are left.
static bool run_wavefront(Renderer *renderer, const Batch *batch, bool films, Error *error) {
    if (!wavefront_begin(renderer, batch, error))
        return false;
    const Buffer *counters = &renderer->counters;
    bool lengthens = renderer->inputs.device_scene->features &
                     (FEATURE_THIN_TRANSMISSION | FEATURE_VOLUME | FEATURE_SHADOW_CATCHER);
    uint32_t usual = renderer->frame.bounces + 1, most = usual + (lengthens ? MAX_CROSSINGS + 1 : 0),
             round = 0;
    RoundCounters rounds[MOST_ROUNDS];
    do {
        uint32_t end = MIN(round < usual ? MIN(round + ROUNDS_BETWEEN_LOOKS, usual) : round + 2, most);
        for (; round < end; round++)
            if (!wavefront_round(renderer, batch, round, error))
                return false;
        if (round < most && !buffer_read(counters, round * sizeof *rounds, sizeof *rounds, rounds, error))
            return false;
    } while (round < most && rounds->paths + rounds->shadows > 0);
    if ((films && !queue_film(renderer, batch, error)) ||
        !buffer_read(counters, 0, round * sizeof *rounds, rounds, error))
        return false;
    for (uint32_t i = 0; i < round; i++)
        renderer->rays += (uint64_t)rounds[i].paths + rounds[i].shadows + rounds[i].extra_rays;
    return true;
}

bool watchdog_clear(const Renderer *renderer, Error *error) {
    return buffer_clear(&renderer->watchdog, sizeof(Watchdog), error);
}

bool watchdog_read(const Renderer *renderer, Watchdog *watchdog, Error *error) {
    if (!buffer_read(&renderer->watchdog, 0, sizeof *watchdog, watchdog, error))
        return false;
    if (!watchdog->finished)
        return FAIL(error, "%s skipped its work, so it was lost or reset: try again, or another --device",
                    renderer->compute->device.name);
    return !watchdog->endless ||
           FAIL(error,
                "the scene has too many triangles or instances heaped in one place: a ray needs %d or more "
                "tests, which is the limit; remove the duplicates",
                MOST_WALK_STEPS);
}

bool integrator_trace(Renderer *renderer, const Batch *batch, void *lights, Error *error) {
    return watchdog_clear(renderer, error) &&
           (renderer->inputs.kernels->wavefront ? run_wavefront : run_megakernel)(renderer, batch, false,
                                                                                  error) &&
           buffer_read(&renderer->compute->scratch[SCRATCH_LIGHTS], 0,
                       (size_t)batch_slots(batch) * QUEUE_ROW_BYTES, lights, error);
}

// No launch is larger than a batch, whose size also heeds the watchdog.
uint32_t tracing_count(const Renderer *renderer, LaunchPace pace, uint32_t wanted) {
    size_t fitting = MAX(launch_pace_limit(pace, FIRST_GENERATION_PATHS), GROUP_SIZE);
    return (uint32_t)MIN(MIN(wanted, fitting), renderer->batch_paths);
}

bool tracing_begin(Renderer *renderer, Error *error) {
    return watchdog_clear(renderer, error) && ray_counters_clear(renderer, error);
}

bool tracing_finish(Renderer *renderer, cl_kernel kernel, size_t items, LaunchPace *pace, Error *error) {
    double start = clock_seconds();
    if (!kernel_launch(renderer->compute, kernel, items, GROUP_SIZE, error) ||
        !ray_counters_add(renderer, error))
        return false;
    launch_pace_record(pace, items, clock_seconds() - start);
    return watchdog_read(renderer, &(Watchdog){0}, error);
}

bool integrator_run(Renderer *renderer, const Batch *batch, double *load, Error *error) {
    Watchdog watchdog = {0};
    renderer->frame.most_reports =
        batch->count > 1 ? renderer->batch_reports : NONE - 1; // one block cannot be parted
    bool ok = watchdog_clear(renderer, error) &&
              (renderer->inputs.kernels->wavefront ? run_wavefront : run_megakernel)(renderer, batch, true,
                                                                                     error) &&
              watchdog_read(renderer, &watchdog, error);
    renderer->frame.most_reports = NONE;
    renderer->dropped_samples += watchdog.dropped_samples;
    *load = (double)watchdog.reports / renderer->batch_reports;
    return ok;
}
