#include "viewer/content_internal.h"

#include "platform/clock.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char *const BUILT_IN_ENVIRONMENTS[3] = {"sky", "studio", "none"};

// The word that selects an item on the command line: its name, unless that is missing or ambiguous.
static void word_choose(const Scene *scene, SceneFind *find, const char *name, uint32_t index, char *word,
                        size_t size) {
    setup_text_set(word, size, name);
    if (!*word || content_index_find(scene, find, word, NONE) != index)
        snprintf(word, size, "%u", index);
}

LoadJob *content_job_prepare(Viewer *viewer, JobKind kind) {
    Content *content = &viewer->content;
    content->job = (LoadJob){.kind = kind,
                             .setup = viewer->setup,
                             .gate = &content->gate,
                             .shown = &viewer->stage,
                             .features = content->features};
    return &content->job;
}

void content_start(Viewer *viewer) {
    Content *content = &viewer->content;
    compute_gate_close(&content->gate);
    content->camera = content->variant = content->animation = content->selected = NONE;
    load_job_start(content_job_prepare(viewer, JOB_FIRST));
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
static LoadJob *job_choose(Viewer *viewer) {
    Wishes *wishes = &viewer->content.wishes;
    LoadJob *job = NULL;
    if (*wishes->scene) {
        job = content_job_prepare(viewer, JOB_SCENE);
        SETUP_SET(job->setup.scene, wishes->scene);
        job->setup.variant[0] = job->setup.animation[0] = wishes->scene[0] = 0;
        job->setup.options.at = (OptionalNumber){0};
        job->setup.options.import.scene = NULL;
    } else if (*wishes->environment) {
        job = content_job_prepare(viewer, JOB_ENVIRONMENT);
        SETUP_SET(job->setup.environment, wishes->environment);
        wishes->environment[0] = 0;
    } else if (take(&wishes->kernels)) {
        job = content_job_prepare(viewer, JOB_KERNELS);
    } else if (take(&wishes->reload)) {
        job = content_job_prepare(viewer, JOB_RELOAD);
    } else if (take(&wishes->pose)) {
        job = content_job_prepare(viewer, JOB_POSE);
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
    if (content->playing && content->animation != NONE && viewer->viewport.visible) {
        float duration = scene->animations[content->animation].duration;
        content->moment =
            duration > 0 ? (float)fmod(content->moment + now - content->played_at, duration) : 0;
        content->wishes.pose = true;
    }
    content->played_at = now;
    if (viewer->setup.options.watch && !load_job_reads_scene(&content->job) &&
        now - content->polled_at >= WATCH_INTERVAL) {
        content->polled_at = now;
        content->wishes.reload |= watch_poll(&content->watch, &scene->files);
    }
}

bool content_update(Viewer *viewer, Error *error) {
    Content *content = &viewer->content;
    if (content->job.kind && content->job.done && !content_job_conclude(viewer, error))
        return false;
    if (!viewer->stage.device_scene)
        return true;
    time_pass(viewer);
    if (content->job.kind != JOB_POSE && !wishes_grant(viewer, error))
        return false;
    LoadJob *job = content->job.kind ? NULL : job_choose(viewer);
    if (job)
        load_job_start(job);
    return true;
}

void content_free(Content *content) {
    Error unused;
    load_job_finish(&content->job, &unused);
    stage_free(&content->job.result);
    free(content->drafts);
    compute_gate_free(&content->gate);
}
