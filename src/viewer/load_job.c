#include "viewer/load_job.h"

#include "display/window.h"
#include "platform/clock.h"
#include "platform/file.h"
#include "viewer/watch.h"

#include <stdio.h>

static bool scene_load(LoadJob *job, const Options *options, Error *error) {
    StageRequest request = {.options = options,
                            .compute_get = compute_gate_pass,
                            .context = job->gate,
                            .guides = true,
                            .resolver = job->kind == JOB_FIRST,
                            .skip_environment = job->kind != JOB_FIRST,
                            .kernels = job->shown->kernels,
                            .step = &job->step};
    if (!stage_load(&job->result, &request, error))
        return false;
    job->features = device_scene_features(&job->result.scene);
    job->bounds = scene_bounds(&job->result.scene);
    return true;
}

static bool kernels_make(LoadJob *job, const Options *options, Error *error) {
    job->step = STAGE_COMPILING;
    KernelOptions wanted = stage_kernel_options(options, job->features, true);
    return (job->result.kernels = kernels_create(job->gate->compute, &wanted, error));
}

static bool scene_repose(LoadJob *job, const Options *options, Error *error) {
    job->step = STAGE_BUILDING;
    if (!(job->result.device_scene = stage_world_repose(job->shown, options, job->gate->compute, error)))
        return false;
    uint32_t features = device_scene_features(&job->shown->scene);
    job->features |= features;
    return kernels_support(job->shown->kernels, features) || kernels_make(job, options, error);
}

static bool work_do(LoadJob *job, Error *error) {
    Options options = setup_options(&job->setup);
    Stage *result = &job->result;
    switch (job->kind) {
    case JOB_ENVIRONMENT:
        return (result->environment = environment_load(options.environment, error)) &&
               environment_upload(result->environment, job->gate->compute, error);
    case JOB_POSE:
        return scene_repose(job, &options, error);
    case JOB_FEATURES:
        return kernels_make(job, &options, error);
    case JOB_KERNELS:
        return kernels_make(job, &options, error) &&
               (result->resolver = stage_resolver_create(job->gate->compute, &options, error));
    default:
        return scene_load(job, &options, error);
    }
}

static bool job_run(void *context, Error *error) {
    LoadJob *job = context;
    bool ok = work_do(job, error);
    job->done = true;
    Error unused;
    if (compute_gate_pass(job->gate, &unused)) // then there is a window
        glfwPostEmptyEvent();
    return ok;
}

void load_job_start(LoadJob *job) {
    job->began = clock_seconds();
    job->began_by_calendar = watch_now();
    task_start(&job->task, job_run, job);
}

bool load_job_finish(LoadJob *job, Error *error) {
    return task_finish(&job->task, true, error);
}

bool load_job_reads_scene(const LoadJob *job) {
    return job->kind == JOB_FIRST || job->kind == JOB_SCENE || job->kind == JOB_RELOAD;
}

float load_job_describe(const LoadJob *job, char *text, size_t size) {
    StageStep step = job->step;
    const char *name =
        job->kind == JOB_ENVIRONMENT ? path_file_name(job->setup.environment) : setup_scene_name(&job->setup);
    if (step == STAGE_COMPILING)
        snprintf(text, size, "compiling kernels");
    else
        snprintf(text, size, "%s %.100s", step == STAGE_READING ? "loading" : "preparing", name);
    // No step reports its own progress, so the bar creeps towards the end of each.
    double seconds = clock_seconds() - job->began;
    return (float)((step + seconds / (seconds + 5)) / (STAGE_DONE + (step == STAGE_DONE)));
}
