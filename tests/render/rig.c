#include "render/rig.h"

#include "base/memory.h"
#include "render/probe_types.h"
#include "render/renderer_internal.h"
#include "shared/features.h"

#include <string.h>

extern const EmbeddedFile embedded_probes[];

static const char *const PROBE_NAMES[] = {"probe_layouts",       "probe_walk",       "probe_departure",
                                          "probe_warps",         "probe_sobol",      "probe_bsdf",
                                          "probe_environment",   "probe_light_tree", "probe_guided_scatter",
                                          "probe_guided_lights", "probe_cell_area",  "probe_bundle"};

Compute *compute;
static Kernels *kernel_sets[INTEGRATOR_WAVEFRONT + 1];
static cl_kernel probes[COUNT_OF(PROBE_NAMES)];

int rig_open(void **state) {
    (void)state;
    Error error;
    DeviceList list;
    require_ok(device_list_create(&list, &error));
    const Device *device = device_list_choose(&list, getenv("PINHOLE_TEST_DEVICE"), &error);
    require_ok(device && (compute = compute_create(device, NULL, &error)));
    print_message("device: %s\n", device->name);
    device_list_free(&list);
    return 0;
}

int rig_close(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(kernel_sets); i++)
        kernels_destroy(&kernel_sets[i]);
    kernel_set_release(probes, COUNT_OF(probes));
    compute_destroy(&compute);
    return 0;
}

Shot shot_create(const Scene *scene, const char *environment, Integrator integrator) {
    Error error;
    Shot shot = {0};
    KernelOptions options = {.features = FEATURES_ALL, .integrator = integrator, .guides = true};
    require_ok(kernel_sets[integrator] ||
               (kernel_sets[integrator] = kernels_create(compute, &options, &error)));
    require_ok((shot.device_scene = device_scene_build(scene, BVH_EFFORT_THOROUGH, &error)) &&
               device_scene_upload(shot.device_scene, scene, compute, &error));
    require_ok((shot.environment = environment_load(environment, &error)) &&
               environment_upload(shot.environment, compute, &error));
    require_ok(shot.renderer = renderer_create(compute, &error));
    shot.inputs = (RenderInputs){shot.device_scene, shot.environment, kernel_sets[integrator]};
    return shot;
}

static void require_finite_samples(const Shot *shot) {
    if (!shot->may_drop_samples)
        assert_int_equal(renderer_progress(shot->renderer).dropped_samples, 0);
}

void shot_free(Shot *shot) {
    require_finite_samples(shot);
    renderer_destroy(&shot->renderer);
    environment_destroy(&shot->environment);
    device_scene_destroy(&shot->device_scene);
}

static size_t film_pixels(const RenderSettings *settings) {
    return settings->tile.width ? (size_t)settings->tile.width * settings->tile.height
                                : (size_t)settings->width * settings->height;
}

float *shot_pass(Shot *shot, const RenderSettings *settings, Pass pass) {
    require_finite_samples(shot);
    Error error;
    float *pixels = memory_new(film_pixels(settings), pass_channels(pass) * sizeof *pixels, &error);
    require_ok(pixels && renderer_read(shot->renderer, pass, pixels, &error));
    return pixels;
}

float *shot_render(Shot *shot, const RenderSettings *settings, uint32_t samples) {
    Error error;
    require_ok(renderer_restart(shot->renderer, &shot->inputs, settings, &error) &&
               renderer_trace(shot->renderer, samples, &error));
    return shot_pass(shot, settings, PASS_COLOR);
}

RenderSettings view_from(Point eye, Point target, float height) {
    Camera camera = {
        {eye.x, eye.y, eye.z}, {target.x, target.y, target.z}, {0, 1, 0}, .fov = 40, .ortho_height = height};
    return (RenderSettings){
        .camera = camera, .width = 16, .height = 16, .bounces = 32, .environment_strength = 1};
}

Color pixels_mean(const float *pixels, size_t count) {
    double sums[4] = {0};
    for (size_t i = 0; i < 4 * count; i++)
        sums[i % 4] += pixels[i] / (double)count;
    return (Color){sums[0], sums[1], sums[2], sums[3]};
}

Color scene_mean_by(Integrator integrator, Scene *scene, const char *environment,
                    const RenderSettings *settings, uint32_t samples) {
    Shot shot = shot_create(scene, environment, integrator);
    float *pixels = shot_render(&shot, settings, samples);
    Color mean = pixels_mean(pixels, film_pixels(settings));
    free(pixels);
    shot_free(&shot);
    scene_free(scene);
    return mean;
}

Color scene_mean(Scene *scene, const char *environment, const RenderSettings *settings, uint32_t samples) {
    return scene_mean_by(INTEGRATOR_AUTO, scene, environment, settings, samples);
}

void *probe_run(const char *name, const Shot *shot, uint32_t count, const void *input, size_t input_size,
                size_t output_item_size) {
    Error error;
    KernelSet set = {"probes.cl", FEATURES_ALL | FEATURE_GUIDING, .more_files = embedded_probes,
                     .names = PROBE_NAMES, .count = COUNT_OF(PROBE_NAMES)};
    require_ok(probes[0] || kernel_set_build(compute, &set, probes, &error));
    size_t index = 0;
    while (index < COUNT_OF(probes) && strcmp(PROBE_NAMES[index], name) != 0)
        index++;
    require(index < COUNT_OF(probes), "no probe %s", name);
    RenderSettings settings = view_from((Point){0, 0, 1}, (Point){0, 0, 0}, 1);
    settings.environment_rotation = 25;
    Renderer probing = {.inputs = shot->inputs,
                        .frame = frame_create(&shot->inputs, &settings),
                        .watchdog = shot->renderer->watchdog,
                        .nothing = shot->renderer->nothing,
                        .knowledge = shot->renderer->knowledge};
    probing.frame.guided = shot->renderer->frame.guided;
    Buffer in = {0}, out = {0};
    void *output = memory_new(count, output_item_size, &error);
    require_ok(output && buffer_create(&in, compute, input_size, input, "input", &error) &&
               buffer_create(&out, compute, count * output_item_size, output, "output", &error) &&
               SET_ARGUMENTS(probes[index], PROBE_PARAMETERS, &error, SCENE_ARGUMENTS(&probing),
                             .count = ARG_VALUE(count), .input = ARG_BUFFER(in), .output = ARG_BUFFER(out)) &&
               kernel_launch(compute, probes[index], count, GROUP_SIZE, &error) &&
               buffer_read(&out, 0, count * output_item_size, output, &error));
    buffer_free(&in);
    buffer_free(&out);
    return output;
}

float random_float(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (float)(state >> 40) * 0x1p-24f;
}
