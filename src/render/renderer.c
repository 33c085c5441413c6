// Sets a view up, and cuts the work into sweeps over the film, and sweeps into batches.
#include "render/renderer_internal.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"
#include "platform/clock.h"
#include "shared/features.h"

#include <cglm/vec3.h>
#include <stdlib.h>

enum { FIRST_BATCH_PATHS = 1 << 16, FEWEST_BATCH_PATHS = 1 << 12 };

enum { REPORTS_PER_COMPUTE_UNIT = 1 << 16 }; // a few tenths of a second

Renderer *renderer_create(Compute *compute, Error *error) {
    Renderer *renderer = memory_new(1, sizeof *renderer, error);
    if (!renderer)
        return NULL;
    renderer->compute = renderer->film.compute = compute;
    renderer->learning_paths = FIRST_GENERATION_PATHS;
    renderer->batch_reports = MAX(compute->device.compute_units, 1) * REPORTS_PER_COMPUTE_UNIT;
    if (!buffer_create(&renderer->tasks, compute, 0, NULL, "the list of blocks", error) ||
        !buffer_create(&renderer->nothing, compute, 0, NULL, "the renderer", error) ||
        !buffer_create(&renderer->watchdog, compute, sizeof(Watchdog), &(Watchdog){0}, "the watchdog", error))
        renderer_destroy(&renderer);
    return renderer;
}

void renderer_destroy(Renderer **renderer) {
    if (!*renderer)
        return;
    film_free(&(*renderer)->film);
    stages_free(&(*renderer)->stages);
    buffer_free(&(*renderer)->nothing);
    buffer_free(&(*renderer)->counters);
    buffer_free(&(*renderer)->tasks);
    buffer_free(&(*renderer)->variances);
    buffer_free(&(*renderer)->pick);
    buffer_free(&(*renderer)->mask);
    buffer_free(&(*renderer)->mask_table);
    buffer_free(&(*renderer)->watchdog);
    free(*renderer);
    *renderer = NULL;
}

uint64_t renderer_max_pixels(const Compute *compute, const RenderSettings *settings) {
    uint64_t usable = compute->device.memory_bytes / 4 * 3,
             taken = compute->allocated_bytes + integrator_most_bytes(compute);
    uint64_t pixels = (usable - MIN(taken, usable)) / film_bytes_per_pixel(settings);
    pixels = MIN(pixels, compute->device.max_buffer_bytes / sizeof(cl_float4));
    return MIN(pixels, (uint64_t)1 << 30); // kernels index pixels with an int
}

Lens lens_create(Camera camera, float aspect) {
    Lens lens = {
        .near = camera.near, .aperture = camera.aperture, .orthographic = camera.ortho_height > 0.0f};
    glm_vec3_copy(camera.eye, lens.eye);
    camera_basis(&camera, lens.right, lens.up, lens.forward);
    lens.half_height = lens.orthographic ? 0.5f * camera.ortho_height : tanf(0.5f * glm_rad(camera.fov));
    lens.half_width = lens.half_height * aspect / (camera.squeeze > 0.0f ? camera.squeeze : 1.0f);
    lens.principal[0] = 0.5f + camera.shift[0];
    lens.principal[1] = 0.5f + camera.shift[1];
    lens.focus =
        camera.focus > 0.0f ? camera.focus : fmaxf(glm_vec3_distance(camera.eye, camera.target), 1e-20f);
    return lens;
}

static SceneInfo scene_info(const DeviceScene *device_scene) {
    SceneInfo info = device_scene->info;
    info.has_ground = (device_scene->features & FEATURE_SHADOW_CATCHER) != 0;
    info.has_media = (device_scene->features & FEATURE_VOLUME) != 0;
    return info;
}

static uint32_t features_needed(const RenderInputs *inputs, const RenderSettings *settings) {
    return inputs->device_scene->features | (settings->sections.count ? FEATURE_SECTIONS : 0) |
           (inputs->environment->atmosphere ? FEATURE_SUN : 0) |
           (settings->transparent && settings->backdrop.soft_alpha ? FEATURE_SOFT_ALPHA : 0);
}

Frame frame_create(const RenderInputs *inputs, const RenderSettings *settings) {
    Region tile = settings->tile.width ? settings->tile : (Region){0, 0, settings->width, settings->height};
    return (Frame){
        .lens = lens_create(settings->camera, (float)settings->width / settings->height),
        .scene = inputs->device_scene ? scene_info(inputs->device_scene)
                                      : (SceneInfo){.last_transforms = NONE, .stackings = NONE},
        .environment = inputs->environment
                           ? environment_info(inputs->environment, settings->sun,
                                              settings->environment_rotation, settings->environment_strength)
                           : (EnvironmentInfo){0},
        .sections = sections_normalize(&settings->sections, settings->camera.origin),
        .backdrop = settings->transparent ? settings->backdrop : (BackdropInfo){0},
        .width = settings->width,
        .height = settings->height,
        .film_x = tile.x,
        .film_y = tile.y,
        .film_width = tile.width,
        .film_height = tile.height,
        .bounces = settings->bounces,
        .seed = settings->seed,
        .sample_offset = settings->sample_offset,
        .transparent = settings->transparent,
        .clamp = settings->clamp,
        .neural = settings->neural,
        .most_reports = NONE,
    };
}

static bool settings_check(const RenderInputs *inputs, const RenderSettings *settings, Error *error) {
    const Region *tile = &settings->tile;
    if (!settings->width || !settings->height || MAX(settings->width, settings->height) > RENDER_MAX_SIDE)
        return FAIL(error, "the picture is %ux%u; each side must be from 1 to %d", settings->width,
                    settings->height, RENDER_MAX_SIDE);
    if (tile->width && (!tile->height || (uint64_t)tile->x + tile->width > settings->width ||
                        (uint64_t)tile->y + tile->height > settings->height))
        return FAIL(error, "the tile lies outside the picture");
    if (settings->bounces > RENDER_MAX_BOUNCES)
        return FAIL(error, "%u bounces were asked for; the limit is %d", settings->bounces,
                    RENDER_MAX_BOUNCES);
    if (inputs->kernels && (!kernels_support(inputs->kernels, features_needed(inputs, settings)) ||
                            (settings->guides && !inputs->kernels->all[KERNEL_GUIDES])))
        return FAIL(error, "the kernels were compiled without a feature that this render needs");
    return true;
}

bool renderer_restart(Renderer *renderer, const RenderInputs *inputs, const RenderSettings *settings,
                      Error *error) {
    if (!settings_check(inputs, settings, error) ||
        (inputs->environment && !environment_follow_sun(inputs->environment, settings->sun, error)))
        return false;
    // A pose or an edit costs about the same to trace; another scene may cost anything.
    if (inputs->kernels != renderer->inputs.kernels || settings->bounces > renderer->settings.bounces) {
        renderer->batch_paths = MIN(FIRST_BATCH_PATHS, integrator_most_paths(renderer->compute));
        renderer->learning_pace = renderer->photon_pace = (LaunchPace){0};
    }
    RenderInputs borrowed = *inputs;
    bool same_picture =
        settings->picture && settings->picture == renderer->settings.picture && renderer->inputs.kernels;
    renderer->inputs = (RenderInputs){0};
    renderer->settings = *settings;
    renderer->frame = frame_create(&borrowed, settings);
    renderer->learnt_kernel = NULL;
    renderer->restarts++;
    renderer->blocks_done = 0;
    renderer->paths = renderer->rays = renderer->dropped_samples = 0;
    renderer->noise = renderer->dark = 0.0f;
    if (!film_reset(&renderer->film, renderer->frame.film_width, renderer->frame.film_height, settings,
                    renderer->frame.scene.last_transforms != NONE, error))
        return false;
    renderer->inputs = borrowed;
    if (!same_picture)
        stages_restart(renderer, settings->inheritance);
    return true;
}

uint64_t renderer_new_picture(const Renderer *renderer) {
    return renderer->restarts + 1;
}

bool renderer_is_started(const Renderer *renderer, Error *error) {
    return renderer->inputs.kernels || FAIL(error, "the renderer has nothing to render yet");
}

// Sizes the next batch by the latest, whose `load` is as in integrator_run.
static void batch_paths_adapt(Renderer *renderer, double paths, double seconds, double load) {
    double present = (double)renderer->batch_paths, fitting = paths * LAUNCH_SECONDS / MAX(seconds, 1e-6);
    if (fitting >= paths && 4.0 * paths < present) // a small batch says little about a larger one
        fitting = present;
    fitting = MIN(MAX(fitting, FEWEST_BATCH_PATHS), 4.0 * present);
    if (load > 0)
        fitting = MIN(fitting, load > 1 ? paths / 8 : paths / load / 4);
    renderer->batch_paths =
        (uint64_t)MIN(MAX(fitting, BLOCK_PIXELS), (double)integrator_most_paths(renderer->compute));
}

// Traces `span`, which may be any size, in batches that follow the device's measured speed.
static bool trace_span(Renderer *renderer, Batch span, Error *error) {
    for (Batch batch = span; batch.first < span.first + span.count;) {
        uint64_t block_paths = (uint64_t)span.samples * BLOCK_PIXELS,
                 left = span.first + span.count - batch.first;
        uint64_t batches = (left * block_paths + renderer->batch_paths - 1) / renderer->batch_paths;
        batch.count = (uint32_t)((left + batches - 1) / batches);
        uint64_t earlier_rays = renderer->rays;
        double start = clock_seconds(), load;
        if (!integrator_run(renderer, &batch, &load, error))
            return false;
        batch_paths_adapt(renderer, (double)(batch.count * block_paths), clock_seconds() - start, load);
        if (load <= 1 || batch.count == 1) {
            batch.first += batch.count;
        } else {
            renderer->rays = earlier_rays;
            log_line(LOG_DETAIL, "a batch of %u blocks took too long, and is traced again in parts",
                     batch.count);
        }
    }
    return true;
}

static bool samples_fit(const Renderer *renderer, uint32_t samples, Error *error) {
    return (uint64_t)renderer->settings.sample_offset + renderer->film.most_samples + samples <=
               RENDER_MAX_SAMPLES ||
           FAIL(error, "a pixel can have at most %d samples, the offset included", RENDER_MAX_SAMPLES);
}

// The next samples of a film whose pixels all have as many.
static SampleSpan even_span(const Renderer *renderer, uint32_t samples) {
    uint32_t number = renderer->settings.sample_offset + renderer->film.samples;
    return (SampleSpan){number - renderer->settings.unseen_samples, number, samples, false};
}

// Lowers the span's count to the samples that can be traced together, or to 0 if the time has run out first.
static bool span_prepare(Renderer *renderer, SampleSpan *span, double seconds, Error *error) {
    SampleSpan wanted = *span;
    double deadline = clock_seconds() + seconds;
    do {
        *span = wanted;
        if (!stages_step(renderer, span, error))
            return false;
    } while (!span->count && clock_seconds() < deadline);
    return true;
}

bool renderer_prepare(Renderer *renderer, double seconds, uint32_t *samples, Error *error) {
    SampleSpan span = even_span(renderer, 1);
    if (!renderer_is_started(renderer, error) || !span_prepare(renderer, &span, seconds, error))
        return false;
    uint32_t next = renderer->stages.all[renderer->stages.count].first_sample;
    *samples = !span.count ? 0 : next > span.age ? next - span.age : UINT32_MAX;
    return true;
}

// Goes on with a sweep that adds `samples` to every block, for at most `blocks` of them.
static bool trace_evenly(Renderer *renderer, uint32_t samples, uint32_t blocks, Error *error) {
    Film *film = &renderer->film;
    Batch span = {.first = renderer->blocks_done,
                  .count = MIN(blocks, film->block_count - renderer->blocks_done),
                  .first_sample = film->samples,
                  .samples = samples};
    if (film->samples != film->most_samples)
        return FAIL(error, "a render that was sampled adaptively can only go on adaptively");
    if (!samples_fit(renderer, samples, error) || !trace_span(renderer, span, error))
        return false;
    renderer->blocks_done += span.count;
    if (renderer->blocks_done == film->block_count) {
        renderer->blocks_done = 0;
        renderer->paths += (uint64_t)film->width * film->height * samples;
        film->samples = film->most_samples += samples;
        film_swap(film);
    }
    return true;
}

bool renderer_trace(Renderer *renderer, uint32_t samples, Error *error) {
    if (!renderer_is_started(renderer, error))
        return false;
    while (samples > 0) {
        uint64_t fitting = renderer->batch_paths / ((uint64_t)renderer->film.block_count * BLOCK_PIXELS);
        uint32_t sweep = renderer->blocks_done || !fitting ? 1 : (uint32_t)MIN(fitting, samples);
        SampleSpan span = even_span(renderer, sweep);
        if (!span_prepare(renderer, &span, INFINITY, error) ||
            !trace_evenly(renderer, span.count, UINT32_MAX, error))
            return false;
        samples -= span.count;
    }
    return true;
}

bool renderer_trace_part(Renderer *renderer, uint64_t paths, Error *error) {
    SampleSpan span = even_span(renderer, 1);
    return renderer_is_started(renderer, error) && span_prepare(renderer, &span, INFINITY, error) &&
           trace_evenly(renderer, 1, (uint32_t)MIN(paths / BLOCK_PIXELS + 1, UINT32_MAX), error);
}

static bool tasks_sweep(Renderer *renderer, BlockTask *tasks, uint32_t count, uint32_t samples,
                        Error *error) {
    Film *film = &renderer->film;
    if (!buffer_reserve(&renderer->tasks, renderer->compute, film->block_count * sizeof *tasks,
                        "the list of blocks", error) ||
        !buffer_write(&renderer->tasks, 0, count * sizeof *tasks, tasks, error) ||
        !buffer_copy(&film->passes[PASS_COLOR], &film->next_color,
                     sizeof(cl_float4) * film->width * film->height, error) ||
        !trace_span(renderer, (Batch){.count = count, .listed = true, .samples = samples}, error))
        return false;
    film_swap(film);
    uint32_t across = blocks_across(film->width);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t x = tasks[i].block % across * BLOCK_SIDE, y = tasks[i].block / across * BLOCK_SIDE;
        film->block_samples[tasks[i].block] = tasks[i].first_sample += samples;
        renderer->paths +=
            (uint64_t)samples * MIN(film->width - x, BLOCK_SIDE) * MIN(film->height - y, BLOCK_SIDE);
    }
    return true;
}

// Blocks that have different numbers of samples all go by the picture's mean, so that they can share a batch.
bool renderer_trace_tasks(Renderer *renderer, BlockTask *tasks, uint32_t count, uint32_t samples,
                          uint64_t block_samples, Error *error) {
    const Frame *frame = &renderer->frame;
    uint64_t blocks = (uint64_t)blocks_across(frame->width) * blocks_across(frame->height);
    uint32_t age =
        frame->sample_offset - renderer->settings.unseen_samples + (uint32_t)(block_samples / blocks);
    uint32_t number = (uint32_t)hash_bytes(frame->sample_offset, &block_samples, sizeof block_samples);
    for (SampleSpan span = {0}; samples > 0; samples -= span.count, number += span.count) {
        span = (SampleSpan){age, number, samples, true};
        if (!span_prepare(renderer, &span, INFINITY, error) ||
            !tasks_sweep(renderer, tasks, count, span.count, error))
            return false;
    }
    return film_take_block_counts(&renderer->film, error);
}

RenderProgress renderer_progress(const Renderer *renderer) {
    const Stage *legacy = stages_legacy(&renderer->stages);
    return (RenderProgress){renderer->film.samples,
                            renderer->film.most_samples,
                            renderer->paths,
                            renderer->rays,
                            renderer->noise,
                            renderer->dropped_samples,
                            renderer->compile_seconds,
                            renderer->stages.lacked_kernels,
                            legacy->guided,
                            legacy->photon_share > 0};
}

bool renderer_pick(Renderer *renderer, float x, float y, Pick *pick, Error *error) {
    if (!renderer_is_started(renderer, error))
        return false;
    cl_kernel kernel = renderer->inputs.kernels->all[KERNEL_PICK];
    if (!kernel)
        return FAIL(error, "picking needs kernels that were compiled with guides");
    PickResult result;
    if (!buffer_reserve(&renderer->pick, renderer->compute, sizeof result, "picking", error) ||
        !SET_ARGUMENTS(kernel, GUIDES_PICK_PARAMETERS, error, SCENE_ARGUMENTS(renderer), .x = ARG_VALUE(x),
                       .y = ARG_VALUE(y), .result = ARG_BUFFER(renderer->pick)) ||
        !kernel_launch(renderer->compute, kernel, 1, GROUP_SIZE, error) ||
        !buffer_read(&renderer->pick, 0, sizeof result, &result, error))
        return false;
    *pick = (Pick){result.instance != NONE,
                   {result.position[0], result.position[1], result.position[2]},
                   result.depth,
                   result.instance,
                   result.material};
    return true;
}
