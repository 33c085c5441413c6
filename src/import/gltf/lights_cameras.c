#include "base/memory.h"
#include "import/gltf/values.h"

#include <math.h>
#include <stdlib.h>

#define BRIGHTEST 1e15f

static bool light_describe(Gltf *gltf, const json_t *json, Light *light) {
    if (value_is(json, "type", "directional"))
        light->type = LIGHT_DIRECTIONAL;
    else if (value_is(json, "type", "spot"))
        light->type = LIGHT_SPOT;
    else if (!value_is(json, "type", "point"))
        return FAIL(gltf->error, "its light (KHR_lights_punctual) does not exist, or has no known type");
    float color[3] = {1, 1, 1};
    value_floats(json, "color", color, 3, 0, 1000);
    for (int i = 0; i < 3; i++)
        light->intensity[i] = color[i] * value_float(json, "intensity", 1, 0, BRIGHTEST);
    if (light->type != LIGHT_DIRECTIONAL)
        light->range = value_float(json, "range", 0, 0, SCENE_LARGEST_COORDINATE);
    const json_t *spot = json_object_get(json, "spot");
    light->outer_cone = value_float(spot, "outerConeAngle", (float)M_PI_4, 1e-3f, (float)M_PI_2);
    light->inner_cone = value_float(spot, "innerConeAngle", 0, 0, light->outer_cone - 1e-4f);
    return value_name(json, &light->name, gltf->error);
}

bool gltf_lights_read(Gltf *gltf) {
    Scene *scene = gltf->scene;
    const json_t *lights = json_object_get(value_extension(gltf->root, "KHR_lights_punctual"), "lights");
    for (uint32_t i = 0, count = 0; i < scene->rig->node_count; i++) {
        const json_t *node = gltf_node_json(gltf, i);
        const json_t *reference = json_object_get(value_extension(node, "KHR_lights_punctual"), "light");
        if (!reference || !gltf->origins[i].visible)
            continue;
        Light *light = ARRAY_PUSH(scene->lights, scene->light_count, gltf->error);
        uint32_t *holder = ARRAY_PUSH(scene->rig->light_nodes, count, gltf->error);
        if (!light || !holder ||
            !light_describe(gltf, json_array_get(lights, value_whole(reference)), light) ||
            !value_name(node, &light->name, gltf->error))
            return gltf_blame(gltf, "nodes", gltf->origins[i].node);
        *holder = i;
    }
    return true;
}

static bool camera_describe(Gltf *gltf, const json_t *node, SceneCamera *result) {
    const json_t *json = gltf_item(gltf, "cameras", json_object_get(node, "camera"));
    if (!json)
        return false;
    bool orthographic = value_is(json, "type", "orthographic");
    const json_t *lens = json_object_get(json, orthographic ? "orthographic" : "perspective");
    Camera *camera = &result->camera;
    camera->fov = value_float(lens, "yfov", 0.7f, 1e-4f, 3.12f) * (float)(180 / M_PI);
    camera->near = value_float(lens, "znear", 0, 0, SCENE_LARGEST_COORDINATE);
    if (orthographic) {
        float half = fabsf(value_float(lens, "ymag", 1, -SCENE_LARGEST_COORDINATE, SCENE_LARGEST_COORDINATE));
        camera->ortho_height = half > 0 ? 2 * half : 2;
    }
    return value_name(json, &result->name, gltf->error) && value_name(node, &result->name, gltf->error) &&
           value_name(node, &result->node_name, gltf->error);
}

static int key_compare(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

// In the order of the file's cameras, so that an index means what other tools show.
bool gltf_cameras_read(Gltf *gltf) {
    Scene *scene = gltf->scene;
    uint64_t *keys = importer_scratch(gltf->importer, scene->rig->node_count, sizeof *keys);
    if (!keys)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->rig->node_count; i++) {
        const json_t *reference = json_object_get(gltf_node_json(gltf, i), "camera");
        if (reference && gltf->origins[i].visible)
            keys[count++] = value_whole(reference) << 32 | i;
    }
    qsort(keys, count, sizeof *keys, key_compare);
    if (!(scene->cameras = memory_new(count, sizeof(SceneCamera), gltf->error)) ||
        !(scene->rig->camera_nodes = memory_new(count, sizeof(uint32_t), gltf->error)))
        return false;
    scene->camera_count = count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = scene->rig->camera_nodes[i] = (uint32_t)keys[i];
        if (!camera_describe(gltf, gltf_node_json(gltf, node), &scene->cameras[i]))
            return gltf_blame(gltf, "nodes", gltf->origins[node].node);
    }
    return true;
}
