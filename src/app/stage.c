#include "app/stage.h"

#include "app/compute_gate.h"
#include "base/log.h"
#include "base/memory.h"
#include "platform/clock.h"
#include "platform/task.h"
#include "scene/edit.h"
#include "scene/pose.h"

// What the threads of one stage_load share. Each task writes only its own members of the stage.
typedef struct Loader {
    Stage *stage;
    const StageRequest *request;
    const Options *options;
    ComputeGate gate;
    Compute *compute;
    uint32_t features;
    double kernels_milliseconds, resolver_milliseconds;
    Task scene_task, environment_task, device_scene_task, kernels_task, resolver_task;
} Loader;

static bool scene_arrange(Scene *scene, const Options *options, Error *error) {
    uint32_t variant = NONE, animation = NONE;
    if (options->variant && !scene_find_variant(scene, options->variant, &variant, error))
        return FAIL(error, "--variant: %s", error->message);
    if (options->animation && !scene_find_animation(scene, options->animation, &animation, error))
        return FAIL(error, "--animation: %s", error->message);
    bool plays = options->sequence.given && !options->turntable;
    if (animation == NONE && (options->at.given || plays)) {
        if (!scene->animation_count)
            return FAIL(error, "%s: the scene has no animation", plays ? "--sequence" : "--at");
        animation = 0;
    }
    scene_select_variant(scene, variant);
    scene_pose(scene, animation, options->at.value);
    return true;
}

static bool device_scene_make(void *context, Error *error) {
    Stage *stage = ((Loader *)context)->stage;
    double start = clock_seconds();
    stage->device_scene = device_scene_build(&stage->scene, BVH_EFFORT_THOROUGH, error);
    stage->startup.bvh = milliseconds_since(start);
    return stage->device_scene;
}

// Only a large scene has to wait for the device.
static bool scene_admit(void *gate, SceneSize size, Error *error) {
    if (device_scene_check_fit(size, NULL, error))
        return true;
    const Compute *compute = compute_gate_pass(gate, error);
    return compute && device_scene_check_fit(size, &compute->device, error);
}

static bool scene_read(void *context, Error *error) {
    Loader *loader = context;
    Stage *stage = loader->stage;
    const Options *options = loader->options;
    double start = clock_seconds();
    ImportOptions import = options->import;
    import.admit = scene_admit;
    import.admit_context = &loader->gate;
    if (!import_scene(options->scene_path, &import, &stage->scene, error) ||
        !scene_arrange(&stage->scene, options, error) ||
        !stage_camera_choose(&stage->scene, options, &stage->camera, error) ||
        (options->ground && !scene_set_ground(&stage->scene, true, error)))
        return false;
    stage->startup.load = milliseconds_since(start);
    loader->features = device_scene_features(&stage->scene);
    task_start(&loader->device_scene_task, device_scene_make, loader);
    return true;
}

static bool environment_read(void *context, Error *error) {
    Loader *loader = context;
    return (loader->stage->environment = environment_load(loader->options->environment, error));
}

static bool kernels_compile(void *context, Error *error) {
    Loader *loader = context;
    KernelOptions options = stage_kernel_options(loader->options, loader->features, loader->request->guides);
    double start = clock_seconds();
    loader->stage->kernels = kernels_create(loader->compute, &options, error);
    loader->kernels_milliseconds = milliseconds_since(start);
    return loader->stage->kernels;
}

static bool resolver_compile(void *context, Error *error) {
    Loader *loader = context;
    double start = clock_seconds();
    loader->stage->resolver = stage_resolver_create(loader->compute, loader->options, error);
    loader->resolver_milliseconds = milliseconds_since(start);
    return loader->stage->resolver;
}

static void step_report(const Loader *loader, StageStep step) {
    if (loader->request->step)
        *loader->request->step = step;
}

// Files are read while the context is made. A bad file is the better thing to report, if both fail.
static bool files_read(Loader *loader, Error *error) {
    const StageRequest *request = loader->request;
    compute_gate_close(&loader->gate);
    task_start(&loader->scene_task, scene_read, loader);
    if (!request->skip_environment)
        task_start(&loader->environment_task, environment_read, loader);
    double start = clock_seconds();
    loader->compute = request->compute_get(request->context, error);
    compute_gate_open(&loader->gate, loader->compute, error);
    loader->stage->startup.context = milliseconds_since(start);
    bool ok = task_finish(&loader->scene_task, true, error);
    compute_gate_free(&loader->gate);
    return task_finish(&loader->environment_task, ok, error) && loader->compute;
}

static bool stage_upload(Loader *loader, Error *error) {
    Stage *stage = loader->stage;
    double start = clock_seconds();
    bool ok = (!stage->environment || environment_upload(stage->environment, loader->compute, error)) &&
              device_scene_upload(stage->device_scene, &stage->scene, loader->compute, NULL, error);
    stage->startup.upload = milliseconds_since(start);
    return ok;
}

bool stage_load(Stage *stage, const StageRequest *request, Error *error) {
    *stage = (Stage){0};
    Loader loader = {.stage = stage, .request = request, .options = request->options};
    step_report(&loader, STAGE_READING);
    bool ok = files_read(&loader, error);
    if (ok && !(request->kernels && kernels_support(request->kernels, loader.features)))
        task_start(&loader.kernels_task, kernels_compile, &loader);
    if (ok && request->resolver)
        task_start(&loader.resolver_task, resolver_compile, &loader);
    step_report(&loader, STAGE_BUILDING);
    ok = task_finish(&loader.device_scene_task, ok, error) && stage_upload(&loader, error);
    step_report(&loader, STAGE_COMPILING);
    if (ok && !request->step && !task_wait(&loader.kernels_task, 2))
        log_line(LOG_NOTE, "compiling kernels for %s; later runs take them from the cache",
                 loader.compute->device.name);
    ok = task_finish(&loader.kernels_task, ok, error);
    ok = task_finish(&loader.resolver_task, ok, error);
    stage->startup.compile = MAX(loader.kernels_milliseconds, loader.resolver_milliseconds);
    step_report(&loader, STAGE_DONE);
    if (!ok)
        stage_free(stage);
    return ok;
}

void stage_free(Stage *stage) {
    resolver_destroy(&stage->resolver);
    kernels_destroy(&stage->kernels);
    environment_destroy(&stage->environment);
    device_scene_destroy(&stage->device_scene);
    scene_free(&stage->scene);
    *stage = (Stage){0};
}

DeviceScene *stage_world_repose(Stage *stage, const Options *options, Compute *compute, Error *error) {
    if ((options->denoiser == DENOISER_NEURAL && !scene_track_motion(&stage->scene, error)) ||
        !scene_arrange(&stage->scene, options, error))
        return NULL;
    DeviceScene *device_scene = device_scene_build(&stage->scene, BVH_EFFORT_QUICK, error);
    if (device_scene &&
        !device_scene_upload(device_scene, &stage->scene, compute, stage->device_scene, error))
        device_scene_destroy(&device_scene);
    return device_scene;
}

Resolver *stage_resolver_create(Compute *compute, const Options *options, Error *error) {
    Resolver *resolver = resolver_create(compute, options->kernel_folder, error);
    bool neural =
        options->denoiser == DENOISER_NEURAL ||
        (options->mode == MODE_WINDOW && options->denoiser == DENOISER_OFF); // the panel can turn it on
    if (resolver && neural && !resolver_add_neural(resolver, options->kernel_folder, error))
        resolver_destroy(&resolver);
    return resolver;
}

bool stage_denoises(const Options *options) {
    return options->denoiser == DENOISER_FAST || options->denoiser == DENOISER_NEURAL;
}

KernelOptions stage_kernel_options(const Options *options, uint32_t features, bool guides) {
    return (KernelOptions){.features = features,
                           .integrator = options->integrator,
                           .guides = guides,
                           .kernel_folder = options->kernel_folder};
}

RenderInputs stage_inputs(const Stage *stage) {
    return (RenderInputs){stage->device_scene, stage->environment, stage->kernels};
}

RenderSettings stage_settings(const Options *options, const Camera *camera) {
    return (RenderSettings){.camera = *camera,
                            .width = options->size[0],
                            .height = options->size[1],
                            .bounces = options->bounces,
                            .seed = options->seed,
                            .sample_offset = options->sample_offset,
                            .clamp = options->clamp.value,
                            .environment_rotation = options->environment_rotation,
                            .environment_strength = options->environment_strength,
                            .transparent = options->transparent};
}
