// The user's edits of materials.
#include "viewer/content_internal.h"

void drafts_reset(Content *content, const Scene *scene) {
    for (uint32_t i = 0; i < scene->material_count; i++)
        content->drafts[i] = scene->materials[i].factors;
    content->wishes.materials = false;
}

static void drafts_swap(Content *content, Scene *scene) {
    for (uint32_t i = 0; i < scene->material_count; i++)
        SWAP(content->drafts[i], scene->materials[i].factors);
}

// Edits that need a kernel feature stay drafts until a job has compiled it.
bool drafts_apply(Viewer *viewer, Error *error) {
    Content *content = &viewer->content;
    Stage *stage = &viewer->stage;
    drafts_swap(content, &stage->scene);
    uint32_t features = device_scene_features(&stage->scene);
    if (kernels_support(stage->kernels, features)) {
        drafts_reset(content, &stage->scene);
        content->edited = true;
        viewer->viewport.changes |= CHANGE_SCENE;
        return device_scene_update(stage->device_scene, &stage->scene, error);
    }
    drafts_swap(content, &stage->scene);
    if (!content->job.kind) {
        LoadJob *job = content_job_prepare(viewer, JOB_FEATURES);
        job->features |= features; // features are only ever added, so a slider compiles once at most
        load_job_start(job);
    }
    return true;
}
