// The view that the options ask for.
#include "app/stage.h"

#include "scene/framing.h"

#include <cglm/vec3.h>
#include <string.h>

static void number_apply(const OptionalNumber *option, float *value) {
    if (option->given)
        *value = option->value;
}

static void vector_apply(const OptionalVector *option, float *value) {
    if (option->given)
        memcpy(value, option->value, sizeof option->value);
}

// Backs away until the bounding sphere fits, so that the scene stays in view from every side.
static void frame_from_all_sides(const Scene *scene, float aspect, Camera *camera) {
    Bounds bounds = scene_bounds(scene);
    float narrow_slope = tanf(glm_rad(camera->fov) / 2) * fminf(aspect, 1);
    float distance = bounds_radius(&bounds) / sinf(atanf(narrow_slope));
    float right[3], up[3], forward[3];
    camera_basis(camera, right, up, forward);
    glm_vec3_center(bounds.min, bounds.max, camera->target);
    glm_vec3_copy(camera->target, camera->eye);
    glm_vec3_muladds(forward, -distance, camera->eye);
}

static Camera framing_camera(const Scene *scene, const Options *options) {
    float aspect = (float)options->size[0] / (float)options->size[1];
    Camera camera = scene_framing_camera(scene, aspect);
    number_apply(&options->fov, &camera.fov);
    if (options->turntable)
        frame_from_all_sides(scene, aspect, &camera);
    else if (options->fov.given)
        scene_frame(scene, aspect, &camera);
    return camera;
}

// A view placed with --eye or --target keeps only the other point and the angle of the default view.
static Camera own_view(const Camera *base) {
    enum { USUAL_FOV = 40 };
    Camera camera = {.up = {0, 1, 0}, .fov = base->ortho_height > 0 ? USUAL_FOV : base->fov};
    memcpy(camera.eye, base->eye, sizeof camera.eye);
    memcpy(camera.target, base->target, sizeof camera.target);
    return camera;
}

bool stage_camera_choose(const Scene *scene, const Options *options, Camera *camera, Error *error) {
    uint32_t index = 0;
    if (options->camera && !scene_find_camera(scene, options->camera, &index, error))
        return FAIL(error, "--camera: %s", error->message);
    *camera = scene->camera_count ? scene->cameras[index].camera : framing_camera(scene, options);
    if (!options->camera && (options->eye.given || options->target.given))
        *camera = own_view(camera);
    if (options->fov.given)
        camera->ortho_height = 0;
    vector_apply(&options->eye, camera->eye);
    vector_apply(&options->target, camera->target);
    vector_apply(&options->up, camera->up);
    number_apply(&options->fov, &camera->fov);
    number_apply(&options->ortho_height, &camera->ortho_height);
    number_apply(&options->near, &camera->near);
    number_apply(&options->aperture, &camera->aperture);
    number_apply(&options->focus, &camera->focus);
    if (glm_vec3_eqv(camera->eye, camera->target))
        return FAIL(error, "the eye would lie on the target; give both --eye and --target");
    return true;
}
