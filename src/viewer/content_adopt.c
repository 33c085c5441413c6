// Shows what a job has made.
#include "viewer/content_internal.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

uint32_t content_index_find(const Scene *scene, SceneFind *find, const char *word, uint32_t otherwise) {
    uint32_t index;
    Error error;
    return word && find(scene, word, &index, &error) ? index : otherwise;
}

static bool scene_adopt(Viewer *viewer, LoadJob *job, Error *error) {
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
    content->variant = content_index_find(scene, scene_find_variant, options.variant, NONE);
    content->animation =
        content_index_find(scene, scene_find_animation, options.animation, options.at.given ? 0 : NONE);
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
            content->camera = content_index_find(scene, scene_find_camera, options.camera, 0);
        viewer->viewport.exposure_known = false;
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
static bool result_adopt(Viewer *viewer, LoadJob *job, Error *error) {
    Content *content = &viewer->content;
    Stage *stage = &viewer->stage, *result = &job->result;
    if (load_job_reads_scene(job) && !scene_adopt(viewer, job, error))
        return false;
    if (result->device_scene) {
        SWAP(stage->device_scene, result->device_scene);
        SETUP_SET(viewer->setup.variant, job->setup.variant);
        SETUP_SET(viewer->setup.animation, job->setup.animation);
        viewer->setup.options.at = job->setup.options.at;
    }
    if (result->environment) {
        SWAP(stage->environment, result->environment);
        environment_adopt(viewer, job->setup.environment);
    }
    if (result->kernels) {
        SWAP(stage->kernels, result->kernels);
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

bool content_job_conclude(Viewer *viewer, Error *error) {
    Content *content = &viewer->content;
    LoadJob *job = &content->job;
    bool posed = job->kind == JOB_POSE && strcmp(viewer->setup.variant, job->setup.variant) == 0;
    bool adopted = load_job_finish(job, error) && result_adopt(viewer, job, error);
    bool ok = adopted ? viewport_inputs_changed(viewer, posed ? CHANGE_POSE : CHANGE_SCENE, error)
                      : job->kind != JOB_FIRST;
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
