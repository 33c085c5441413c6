#include "render/device_scene_internal.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

// Meshes that are used several times are flattened too if that copies no more triangles than this in all.
// A small scene then needs no top tree.
enum { FREE_TRIANGLE_COPIES = 1 << 16 };

// Its corners, its indices and its share of the nodes.
enum { LEAST_TRIANGLE_BYTES = sizeof(Triangle) + 12 + 8 };

static const char *const ARRAY_PURPOSES[SCENE_ARRAY_COUNT] = {
    "the BVH",        "the triangles",        "the instances", "the mesh parts", "the vertex attributes",
    "the materials",  "the texture bindings", "the textures",  "the lights",     "the emissive triangles",
    "the light tree", "the light tree"};

void *device_scene_array_new(DeviceScene *device_scene, SceneArray array, size_t count, size_t item_size,
                             Error *error) {
    free(device_scene->host[array].data);
    device_scene->host[array] = (HostArray){memory_new(count, item_size, error), count * item_size};
    return device_scene->host[array].data;
}

MeshUse *device_scene_mesh_uses(const Scene *scene, Error *error) {
    MeshUse *uses = memory_new(scene->mesh_count, sizeof *uses, error);
    if (!uses)
        return NULL;
    uint64_t copies = 0;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        uint32_t index = scene->instances[i].mesh;
        if (scene->instances[i].hidden)
            continue;
        uses[index] = uses[index] == MESH_UNUSED ? MESH_FLATTENED : MESH_INSTANCED;
        const Mesh *mesh = &scene->meshes[index];
        for (uint32_t p = 0;
             uses[index] == MESH_INSTANCED && p < mesh->primitive_count && copies <= FREE_TRIANGLE_COPIES;
             p++)
            copies += MAX(mesh->primitives[p].triangle_count, 1);
    }
    for (uint32_t i = 0; copies <= FREE_TRIANGLE_COPIES && i < scene->mesh_count; i++)
        uses[i] = MIN(uses[i], MESH_FLATTENED);
    return uses;
}

bool device_scene_check_fit(SceneSize size, const Device *device, Error *error) {
    static const Device SMALLEST = {
        .name = "the smallest device", .max_buffer_bytes = 128 << 20, .memory_bytes = 512 << 20};
    device = device ? device : &SMALLEST;
    uint64_t all = size.triangles * LEAST_TRIANGLE_BYTES + size.instances * sizeof(DeviceInstance);
    uint64_t largest = MAX(size.triangles * sizeof(Triangle), size.instances * sizeof(DeviceInstance));
    return (all <= device->memory_bytes && largest <= device->max_buffer_bytes) ||
           FAIL(error,
                "the scene (%" PRIu64 " unique triangles; instances: %" PRIu64 ") needs %" PRIu64
                " MiB or more, %" PRIu64 " of them in one buffer; %s has %" PRIu64 " MiB, and allows %" PRIu64
                " in one",
                size.triangles, size.instances, all >> 20, largest >> 20, device->name,
                device->memory_bytes >> 20, device->max_buffer_bytes >> 20);
}

DeviceScene *device_scene_build(const Scene *scene, BvhEffort effort, Error *error) {
    DeviceScene *device_scene = memory_new(1, sizeof *device_scene, error);
    MeshUse *uses = device_scene ? device_scene_mesh_uses(scene, error) : NULL;
    bool ok = uses && device_scene_build_instances(device_scene, scene, error) &&
              device_scene_build_attributes(device_scene, scene, uses, error) &&
              device_scene_build_trees(device_scene, scene, uses, effort, error) &&
              device_scene_build_lights(device_scene, scene, error);
    free(uses);
    if (!ok) {
        device_scene_destroy(&device_scene);
        return NULL;
    }
    device_scene->features = device_scene_features(scene);
    device_scene->effort = effort;
    device_scene->pose = scene->pose_count;
    return device_scene;
}

// Moves the arrays that wait on the host to the device.
static bool upload_arrays(DeviceScene *device_scene, Error *error) {
    for (int i = 0; i < SCENE_ARRAY_COUNT; i++) {
        HostArray *array = &device_scene->host[i];
        if (array->data && !buffer_create(&device_scene->buffers[i], device_scene->compute, array->size,
                                          array->data, ARRAY_PURPOSES[i], error))
            return false;
        free(array->data);
        array->data = NULL;
    }
    return true;
}

bool device_scene_upload(DeviceScene *device_scene, const Scene *scene, Compute *compute,
                         const DeviceScene *same_images, Error *error) {
    device_scene->compute = compute;
    if (!upload_arrays(device_scene, error)) // first, since textures can shrink to what is left
        return false;
    if (same_images) {
        device_scene->textures = same_images->textures;
        device_scene->textures->users++;
    } else {
        device_scene->textures = texture_store_create(compute, scene, error);
    }
    return device_scene->textures && device_scene_build_materials(device_scene, scene, error) &&
           upload_arrays(device_scene, error);
}

bool device_scene_update_materials(DeviceScene *device_scene, const Scene *scene, Error *error) {
    device_scene->features = device_scene_features(scene);
    return device_scene_build_materials(device_scene, scene, error) &&
           (device_scene->emission_hash == device_scene_emission_hash(scene) ||
            device_scene_build_lights(device_scene, scene, error)) &&
           upload_arrays(device_scene, error);
}

bool device_scene_update(DeviceScene *device_scene, const Scene *scene, Error *error) {
    DeviceScene *fresh = device_scene_build(scene, device_scene->effort, error);
    bool ok = fresh && device_scene_upload(fresh, scene, device_scene->compute, device_scene, error);
    if (ok) {
        DeviceScene old = *device_scene;
        *device_scene = *fresh;
        *fresh = old;
    }
    device_scene_destroy(&fresh);
    return ok;
}

void device_scene_destroy(DeviceScene **device_scene) {
    if (!*device_scene)
        return;
    for (int i = 0; i < SCENE_ARRAY_COUNT; i++) {
        free((*device_scene)->host[i].data);
        buffer_free(&(*device_scene)->buffers[i]);
    }
    texture_store_release(&(*device_scene)->textures);
    free((*device_scene)->first_parts);
    free(*device_scene);
    *device_scene = NULL;
}
