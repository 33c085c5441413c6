#include "app/viewer/content.h"

#include "app/viewer/state.h"
#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SWAP(a, b)                                                                                           \
    do {                                                                                                     \
        __typeof__(a) held = (a);                                                                            \
        (a) = (b);                                                                                           \
        (b) = held;                                                                                          \
    } while (0)

const char *const BUILT_IN_ENVIRONMENTS[3] = {"sky", "studio", "none"};

typedef bool SceneFind(const Scene *scene, const char *wanted, uint32_t *index, Error *error);

static uint32_t index_find(const Scene *scene, SceneFind *find, const char *word, uint32_t otherwise) {
    uint32_t index;
    Error error;
    return word && find(scene, word, &index, &error) ? index : otherwise;
}

// The word that selects an item on the command line: its name, unless that is missing or ambiguous.
static void word_choose(const Scene *scene, SceneFind *find, const char *name, uint32_t index, char *word,
                        size_t size) {
    setup_text_set(word, size, name);
    if (!*word || index_find(scene, find, word, NONE) != index)
        snprintf(word, size, "%u", index);
}

// Returns the job, for the caller to adjust and start.
static Job *job_prepare(Viewer *viewer, JobKind kind) {
    Content *content = &viewer->content;
    content->job = (Job){.kind = kind,
                         .setup = viewer->setup,
                         .gate = &content->gate,
                         .shown = &viewer->stage,
                         .features = content->features};
    return &content->job;
}

void content_start(Viewer *viewer) {
    Content *content = &viewer->content;
    pthread_mutexattr_t checked;
    pthread_mutexattr_init(&checked);
    pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&content->gate.lock, &checked);
    pthread_mutexattr_destroy(&checked);
    pthread_mutex_lock(&content->gate.lock);
    content->camera = content->variant = content->animation = content->selected = NONE;
    job_start(job_prepare(viewer, JOB_FIRST));
}

void content_connect(Content *content, Compute *compute, const Error *error) {
    content->gate.compute = compute;
    if (!compute)
        content->gate.error = *error;
    pthread_mutex_unlock(&content->gate.lock);
}

void content_open(Content *content, const char *path) {
    if (path_is_radiance(path))
        SETUP_SET(content->wishes.environment, path);
    else
        SETUP_SET(content->wishes.scene, path);
}

void content_play_toggle(Viewer *viewer) {
    Content *content = &viewer->content;
    if (!viewer->stage.scene.animation_count)
        return;
    if (content->animation == NONE)
        content->animation = 0;
    content->playing = !content->playing;
    content->played_at = clock_seconds();
}

static void drafts_reset(Content *content, const Scene *scene) {
    for (uint32_t i = 0; i < scene->material_count; i++)
        content->drafts[i] = scene->materials[i].factors;
    content->wishes.materials = false;
}

static void drafts_swap(Content *content, Scene *scene) {
    for (uint32_t i = 0; i < scene->material_count; i++)
        SWAP(content->drafts[i], scene->materials[i].factors);
}

// Edits that need a kernel feature stay drafts until a job has compiled it.
static bool drafts_apply(Viewer *viewer, Error *error) {
    Content *content = &viewer->content;
    Stage *stage = &viewer->stage;
    drafts_swap(content, &stage->scene);
    uint32_t features = world_features(&stage->scene);
    if (tracer_supports(stage->tracer, features)) {
        drafts_reset(content, &stage->scene);
        content->edited = true;
        viewer->picture.changes |= CHANGE_SCENE;
        return world_update_materials(stage->world, &stage->scene, error);
    }
    drafts_swap(content, &stage->scene);
    if (!content->job.kind) {
        Job *job = job_prepare(viewer, JOB_FEATURES);
        job->features |= features; // features are only ever added, so a slider compiles once at most
        job_start(job);
    }
    return true;
}

static bool scene_adopt(Viewer *viewer, Job *job, Error *error) {
    Content *content = &viewer->content;
    Scene *scene = &viewer->stage.scene;
    MaterialFactors *drafts = memory_new(job->result.scene.material_count, sizeof *drafts, error);
    if (!drafts)
        return false;
    free(content->drafts);
    content->drafts = drafts;
    SWAP(*scene, job->result.scene);
    drafts_reset(content, scene);

    Options options = setup_options(&job->setup);
    SETUP_SET(viewer->setup.scene, options.scene_path);
    viewer->setup.options.import = options.import;
    content->variant = index_find(scene, scene_find_variant, options.variant, NONE);
    content->animation =
        index_find(scene, scene_find_animation, options.animation, options.at.given ? 0 : NONE);
    content->moment = options.at.value;
    content->playing &= content->animation != NONE;
    content->wishes.pose = content->wishes.camera = content->edited = false;
    content->selected = content->camera = NONE;
    content->radius = bounds_radius(&job->bounds);
    content->triangles = scene_triangle_count(scene);
    content->watch = watch_start(&scene->files, job->began_by_calendar);
    if (job->kind != JOB_RELOAD) {
        controls_view_set(viewer, &job->result.camera, false);
        if (scene->camera_count && !options.eye.given && !options.target.given)
            content->camera = index_find(scene, scene_find_camera, options.camera, 0);
        viewer->picture.exposure_known = false;
        setup_forget_view(&viewer->setup);
    }
    return true;
}

static void environment_adopt(Viewer *viewer, const char *name) {
    SETUP_SET(viewer->setup.environment, name);
    for (size_t i = 0; i < COUNT_OF(BUILT_IN_ENVIRONMENTS); i++)
        if (strcmp(name, BUILT_IN_ENVIRONMENTS[i]) == 0)
            return;
    SETUP_SET(viewer->content.map, name);
}

// Leaves what was replaced in the job's result.
static bool result_adopt(Viewer *viewer, Job *job, Error *error) {
    Content *content = &viewer->content;
    Stage *stage = &viewer->stage, *result = &job->result;
    if (job_loads_scene(job) && !scene_adopt(viewer, job, error))
        return false;
    if (result->world) {
        SWAP(stage->world, result->world);
        SETUP_SET(viewer->setup.variant, job->setup.variant);
        SETUP_SET(viewer->setup.animation, job->setup.animation);
        viewer->setup.options.at = job->setup.options.at;
    }
    if (result->environment) {
        SWAP(stage->environment, result->environment);
        environment_adopt(viewer, job->setup.environment);
    }
    if (result->tracer) {
        SWAP(stage->tracer, result->tracer);
        content->features = job->features;
    }
    if (result->resolver)
        SWAP(stage->resolver, result->resolver);
    if (job->kind == JOB_POSE && content->camera != NONE) { // the animation may move it
        content->wishes.camera = true;
    } else if (job->kind == JOB_FIRST) {
        stage->startup = result->startup;
        display_report_fallback(viewer->display);
    }
    if (job->kind == JOB_RELOAD || job->kind == JOB_KERNELS)
        status_note(&viewer->status, "reloaded %s",
                    job->kind == JOB_RELOAD ? setup_scene_name(&viewer->setup) : "the kernels");
    else if (viewer->status.is_error && job->kind != JOB_POSE) // which an animation brings in every frame
        status_clear(&viewer->status);
    return true;
}

static bool job_conclude(Viewer *viewer, Error *error) {
    Content *content = &viewer->content;
    Job *job = &content->job;
    bool adopted = job_finish(job, error) && result_adopt(viewer, job, error);
    bool ok = adopted ? picture_inputs_changed(viewer, error) : job->kind != JOB_FIRST;
    if (!adopted && ok) {
        status_error(&viewer->status, error);
        content->playing &= job->kind != JOB_POSE;
        if (job->kind == JOB_FEATURES)
            drafts_reset(content, &viewer->stage.scene);
    }
    stage_free(&job->result);
    job->kind = JOB_NONE;
    return ok;
}

static void pose_describe(const Content *content, const Scene *scene, Setup *setup) {
    setup->variant[0] = setup->animation[0] = 0;
    if (content->variant != NONE)
        word_choose(scene, scene_find_variant, scene->variants.names[content->variant], content->variant,
                    setup->variant, sizeof setup->variant);
    if (content->animation != NONE)
        word_choose(scene, scene_find_animation, scene->animations[content->animation].name,
                    content->animation, setup->animation, sizeof setup->animation);
    setup->options.at = (OptionalNumber){content->animation != NONE, content->moment};
}

static bool take(bool *wish) {
    bool wanted = *wish;
    *wish = false;
    return wanted;
}

// The job for the most important wish, or NULL.
static Job *job_choose(Viewer *viewer) {
    Wishes *wishes = &viewer->content.wishes;
    Job *job = NULL;
    if (*wishes->scene) {
        job = job_prepare(viewer, JOB_SCENE);
        SETUP_SET(job->setup.scene, wishes->scene);
        job->setup.variant[0] = job->setup.animation[0] = wishes->scene[0] = 0;
        job->setup.options.at = (OptionalNumber){0};
        job->setup.options.import.scene = NULL;
    } else if (*wishes->environment) {
        job = job_prepare(viewer, JOB_ENVIRONMENT);
        SETUP_SET(job->setup.environment, wishes->environment);
        wishes->environment[0] = 0;
    } else if (take(&wishes->kernels)) {
        job = job_prepare(viewer, JOB_KERNELS);
    } else if (take(&wishes->reload)) {
        job = job_prepare(viewer, JOB_RELOAD);
    } else if (take(&wishes->pose)) {
        job = job_prepare(viewer, JOB_POSE);
        pose_describe(&viewer->content, &viewer->stage.scene, &job->setup);
    }
    return job;
}

// The wishes that read the scene on this thread.
static bool wishes_grant(Viewer *viewer, Error *error) {
    Content *content = &viewer->content;
    const Scene *scene = &viewer->stage.scene;
    Camera camera = viewer->stage.camera;
    uint32_t chosen = content->camera;
    if (take(&content->wishes.camera) && chosen != NONE) {
        float aperture = camera.aperture;
        camera = scene->cameras[chosen].camera;
        camera.aperture = aperture;
        controls_view_set(viewer, &camera, false);
        content->camera = chosen;
    }
    if (take(&content->wishes.framing)) {
        const uint32_t *size = viewer->setup.options.size;
        scene_frame(scene, (float)size[0] / (float)size[1], &camera);
        controls_view_set(viewer, &camera, true);
    }
    return !content->wishes.materials || drafts_apply(viewer, error);
}

static void time_pass(Viewer *viewer) {
    Content *content = &viewer->content;
    const Scene *scene = &viewer->stage.scene;
    double now = clock_seconds();
    if (content->playing && content->animation != NONE && viewer->picture.visible) {
        float duration = scene->animations[content->animation].duration;
        content->moment =
            duration > 0 ? (float)fmod(content->moment + now - content->played_at, duration) : 0;
        content->wishes.pose = true;
    }
    content->played_at = now;
    if (viewer->setup.options.watch && !job_loads_scene(&content->job) &&
        now - content->polled_at >= WATCH_INTERVAL) {
        content->polled_at = now;
        content->wishes.reload |= watch_poll(&content->watch, &scene->files);
    }
}

bool content_update(Viewer *viewer, Error *error) {
    Content *content = &viewer->content;
    if (content->job.kind && content->job.done && !job_conclude(viewer, error))
        return false;
    if (!viewer->stage.world)
        return true;
    time_pass(viewer);
    if (content->job.kind != JOB_POSE && !wishes_grant(viewer, error))
        return false;
    Job *job = content->job.kind ? NULL : job_choose(viewer);
    if (job)
        job_start(job);
    return true;
}

void content_free(Content *content) {
    Error unused;
    job_finish(&content->job, &unused);
    stage_free(&content->job.result);
    free(content->drafts);
    pthread_mutex_destroy(&content->gate.lock);
}
