// What a Renderer holds, for its parts and for the denoisers.
#pragma once

#include "render/device_scene_internal.h"
#include "render/film.h"
#include "render/kernel_set.h"
#include "render/learning/stages.h"
#include "shared/queues.h"
#include "shared/trace_parameters.h"
#include "shared/watchdog.h"

struct Renderer {
    Compute *compute;
    RenderInputs inputs; // zeroed until a restart has succeeded
    RenderSettings settings;
    Frame frame;
    uint64_t restarts; // tells the denoiser that the view is new
    Film film;
    Buffer tasks, counters, variances, pick, watchdog, mask, mask_table;
    Buffer nothing; // stands in for an argument that is not read
    Stages stages;
    uint32_t learning_paths; // in the first generation
    double compile_seconds;
    const Knowledge *knowledge;            // that the frame samples by, or NULL
    cl_kernel learnt_kernel;               // the LateKernel that then shades paths
    uint32_t blocks_done;                  // of the sweep that renderer_trace_part has begun
    uint64_t batch_paths;                  // as many as the device traces in a short time
    LaunchPace learning_pace, photon_pace; // in paths, which take longer than a batch's
    uint32_t batch_reports;                // the most that one may take (shared/watchdog.h)
    uint64_t paths, rays, dropped_samples;
    float noise;
    float dark; // a tenth of the mean luminance, once adaptive sampling has measured it
};

Frame frame_create(const RenderInputs *inputs, const RenderSettings *settings);

#define ARG_SCENE_ARRAY(renderer, array) ARG_BUFFER((renderer)->inputs.device_scene->arrays.buffers[array])

#define ARG_IF(renderer, condition, buffer) ARG_BUFFER(*((condition) ? &(buffer) : &(renderer)->nothing))
#define ARG_GUIDE(renderer, part) ARG_IF(renderer, (renderer)->frame.guided, (renderer)->knowledge->part)
#define ARG_PHOTONS(renderer, buffer) ARG_IF(renderer, (renderer)->frame.photons.count, (renderer)->buffer)

// The arguments for SCENE_PARAMETERS.
// clang-format off
#define SCENE_ARGUMENTS(renderer)                                                                            \
    .nodes = ARG_SCENE_ARRAY(renderer, ARRAY_NODES),                                                         \
    .triangles = ARG_SCENE_ARRAY(renderer, ARRAY_TRIANGLES),                                                 \
    .instances = ARG_SCENE_ARRAY(renderer, ARRAY_INSTANCES),                                                 \
    .parts = ARG_SCENE_ARRAY(renderer, ARRAY_PARTS),                                                         \
    .attributes = ARG_SCENE_ARRAY(renderer, ARRAY_ATTRIBUTES),                                               \
    .materials = ARG_SCENE_ARRAY(renderer, ARRAY_MATERIALS),                                                 \
    .pieces = ARG_SCENE_ARRAY(renderer, ARRAY_PIECES),                                                       \
    .bindings = ARG_SCENE_ARRAY(renderer, ARRAY_BINDINGS),                                                   \
    .texels = ARG_SCENE_ARRAY(renderer, ARRAY_TEXELS),                                                       \
    .punctual_lights = ARG_SCENE_ARRAY(renderer, ARRAY_PUNCTUAL_LIGHTS),                                     \
    .area_lights = ARG_SCENE_ARRAY(renderer, ARRAY_AREA_LIGHTS),                                             \
    .emitters = ARG_SCENE_ARRAY(renderer, ARRAY_EMITTERS),                                                   \
    .light_nodes = ARG_SCENE_ARRAY(renderer, ARRAY_LIGHT_NODES),                                             \
    .trails = ARG_SCENE_ARRAY(renderer, ARRAY_TRAILS),                                                       \
    .environment_texels = ARG_BUFFER((renderer)->inputs.environment->texel_buffer),                          \
    .environment_tables = ARG_BUFFER((renderer)->inputs.environment->table_buffer),                          \
    .albedo_tables = ARG_BUFFER((renderer)->inputs.kernels->albedo_tables),                                  \
    .guide_nodes = ARG_GUIDE(renderer, nodes),                                                               \
    .guide_cells = ARG_GUIDE(renderer, cells),                                                               \
    .aims = ARG_PHOTONS(renderer, knowledge->aims),                                                          \
    .photons = ARG_PHOTONS(renderer, stages.map.photons),                                                    \
    .photon_slots = ARG_PHOTONS(renderer, stages.map.slots),                                                 \
    .watchdog = ARG_BUFFER((renderer)->watchdog),                                                            \
    .frame = ARG_VALUE((renderer)->frame)
// clang-format on

// What Compute.scratch holds during a batch, the largest first. The megakernel needs only the lights.
enum { SCRATCH_SHADOWS, SCRATCH_PATHS, SCRATCH_OTHER_PATHS, SCRATCH_LIGHTS, SCRATCH_PANE_SHADOWS };

// Fails unless the latest restart gave it kernels.
bool renderer_is_started(const Renderer *renderer, Error *error);

// Call these before and after launches that report to the watchdog. Reading waits for them, and fails if they
// did not run or met a ray without end.
bool watchdog_clear(const Renderer *renderer, Error *error);
bool watchdog_read(const Renderer *renderer, Watchdog *watchdog, Error *error);

// The most paths in a batch on this device, and the memory that they need.
uint64_t integrator_most_paths(const Compute *compute);
uint64_t integrator_most_bytes(const Compute *compute);

// Traces a batch into the film's next_color, counts its rays and dropped samples, and waits for it. *load is
// the share that it used of batch_reports; above 1, a batch of several blocks has left the film alone.
bool integrator_run(Renderer *renderer, const Batch *batch, double *load, Error *error);

// Traces a batch, and reads its paths' lights in place of adding them to the film.
bool integrator_trace(Renderer *renderer, const Batch *batch, void *lights, Error *error);

// For a kernel that traces its own rays, and has Renderer.counters to count them in. Set its arguments
// between the last two. The last launches it, waits for it, times it, and adds its rays up.
uint32_t tracing_count(const Renderer *renderer, LaunchPace pace, uint32_t wanted);
bool tracing_begin(Renderer *renderer, Error *error);
bool tracing_finish(Renderer *renderer, cl_kernel kernel, size_t items, LaunchPace *pace, Error *error);

// The wavefront's steps, which a profiler can time one by one. They only queue their work.
bool wavefront_begin(Renderer *renderer, const Batch *batch, Error *error);
bool wavefront_launch(Renderer *renderer, const Batch *batch, uint32_t round, PathKernel stage, Error *error);

// One sweep that adds `samples` to each block of the tasks, which it changes. `block_samples` is their sum
// over the whole picture.
bool renderer_trace_tasks(Renderer *renderer, BlockTask *tasks, uint32_t count, uint32_t samples,
                          uint64_t block_samples, Error *error);
