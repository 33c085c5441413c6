#include "app/camera_path.h"

#include <cglm/cglm.h>

Camera camera_path_flight(const Camera *start, uint32_t frame) {
    enum { PERIOD = 240 };
    Camera camera = *start;
    vec3 right, up, forward, view;
    camera_basis(&camera, right, up, forward);
    glm_vec3_sub(camera.target, camera.eye, view);
    float distance = glm_vec3_norm(view), phase = 2 * GLM_PIf * (float)(frame % PERIOD) / PERIOD;
    // Mostly along the view, which is the one direction known to be free, even indoors.
    glm_vec3_muladds(forward, 0.15f * distance * (1 - cosf(phase)), camera.eye);
    glm_vec3_muladds(right, 0.05f * distance * sinf(phase), camera.eye);
    glm_vec3_muladds(up, 0.015f * distance * (1 - cosf(2 * phase)), camera.eye);
    glm_vec3_rotate(view, glm_rad(camera.fov) / 4 * sinf(phase), up);
    glm_vec3_add(camera.eye, view, camera.target);
    return camera;
}

Camera camera_path_orbit(const Camera *start, const float axis[3], double turns) {
    Camera camera = *start;
    float angle = 2 * GLM_PIf * (float)(turns - floor(turns));
    if (angle == 0)
        return camera;
    vec3 arm, pole = {axis[0], axis[1], axis[2]};
    glm_vec3_sub(camera.eye, camera.target, arm);
    glm_vec3_rotate(arm, angle, pole);
    glm_vec3_rotate(camera.up, angle, pole);
    glm_vec3_add(camera.target, arm, camera.eye);
    return camera;
}
