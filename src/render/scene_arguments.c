#include "render/scene_arguments.h"

#include "render/device_scene_internal.h"
#include "render/environment_internal.h"
#include "render/kernels_internal.h"

#include <cglm/vec3.h>

_Static_assert(SCENE_ARGUMENT_COUNT == SCENE_ARRAY_COUNT + 5, "scene_set_arguments sets that many");

static Lens lens_create(Camera camera, float aspect) {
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

static EnvironmentInfo environment_info(const Environment *environment, const RenderSettings *settings) {
    float rotation = glm_rad(fmodf(settings->environment_rotation, 360.0f)),
          strength = settings->environment_strength;
    return (EnvironmentInfo){
        environment->map.width, environment->map.height, strength,
        cosf(rotation),         sinf(rotation),          environment->irradiance * strength};
}

Frame frame_create(const RenderInputs *inputs, const RenderSettings *settings) {
    Region tile = settings->tile.width ? settings->tile : (Region){0, 0, settings->width, settings->height};
    return (Frame){
        .lens = lens_create(settings->camera, (float)settings->width / settings->height),
        .scene = inputs->device_scene ? inputs->device_scene->info : (SceneInfo){.last_transforms = NONE},
        .environment =
            inputs->environment ? environment_info(inputs->environment, settings) : (EnvironmentInfo){0},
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
        .most_steps = NONE,
    };
}

bool scene_set_arguments(cl_kernel kernel, const RenderInputs *inputs, const Buffer *watchdog,
                         const Frame *frame, Error *error) {
    KernelArgument device_scene[SCENE_ARRAY_COUNT];
    for (int i = 0; i < SCENE_ARRAY_COUNT; i++)
        device_scene[i] = ARG_BUFFER(inputs->device_scene->arrays.buffers[i]);
    return kernel_set_arguments(kernel, 0, device_scene, SCENE_ARRAY_COUNT, error) &&
           SET_ARGUMENTS(kernel, SCENE_ARRAY_COUNT, error, ARG_BUFFER(inputs->environment->texel_buffer),
                         ARG_BUFFER(inputs->environment->table_buffer),
                         ARG_BUFFER(inputs->kernels->albedo_tables), ARG_BUFFER(*watchdog),
                         ARG_VALUE(*frame));
}
