// The steps that build a DeviceScene, each in a file of its own.
#pragma once

#include "compute/buffer.h"
#include "render/device_scene.h"
#include "shared/frame.h"
#include "shared/geometry.h"
#include "shared/shading.h"

// In the order of SCENE_PARAMETERS.
typedef enum SceneArray {
    ARRAY_NODES,
    ARRAY_TRIANGLES,
    ARRAY_INSTANCES,
    ARRAY_PARTS,
    ARRAY_ATTRIBUTES,
    ARRAY_MATERIALS,
    ARRAY_BINDINGS,
    ARRAY_TEXELS, // lives in the TextureStore
    ARRAY_PUNCTUAL_LIGHTS,
    ARRAY_EMITTERS,
    ARRAY_LIGHT_NODES,
    ARRAY_TRAILS,
    SCENE_ARRAY_COUNT
} SceneArray;

typedef struct HostArray {
    void *data; // NULL unless it waits to be uploaded
    size_t size;
} HostArray;

// All of a scene's images in one buffer, which several device scenes may share.
typedef struct TextureStore {
    _Atomic unsigned users;
    Buffer texels;
    TextureBinding *layouts; // of each image: its size, first word and TEXTURE_16_BIT
} TextureStore;

struct DeviceScene {
    Compute *compute;
    BvhEffort effort;
    uint32_t features;
    SceneInfo info;
    uint32_t pose;          // the scene's pose_count
    uint32_t *first_parts;  // of each instance
    uint64_t emission_hash; // of all that the light tree took from the materials
    HostArray host[SCENE_ARRAY_COUNT];
    Buffer buffers[SCENE_ARRAY_COUNT];
    TextureStore *textures;
};

// Replaces one of the host arrays with `count` zeroed items.
void *device_scene_array_new(DeviceScene *device_scene, SceneArray array, size_t count, size_t item_size,
                             Error *error);

typedef enum MeshUse { MESH_UNUSED, MESH_FLATTENED, MESH_INSTANCED } MeshUse;

// One for each mesh; release with free().
MeshUse *device_scene_mesh_uses(const Scene *scene, Error *error);

bool device_scene_build_instances(DeviceScene *device_scene, const Scene *scene, Error *error);

// Parts, attributes and first_parts.
bool device_scene_build_attributes(DeviceScene *device_scene, const Scene *scene, const MeshUse *uses,
                                   Error *error);

// Nodes and triangles, and the instances' roots. Needs the instances and the parts.
bool device_scene_build_trees(DeviceScene *device_scene, const Scene *scene, const MeshUse *uses,
                              BvhEffort effort, Error *error);

// The four light arrays. Needs first_parts.
bool device_scene_build_lights(DeviceScene *device_scene, const Scene *scene, Error *error);
uint64_t device_scene_emission_hash(const Scene *scene);

// Materials and bindings. Needs the textures.
bool device_scene_build_materials(DeviceScene *device_scene, const Scene *scene, Error *error);

TextureStore *texture_store_create(Compute *compute, const Scene *scene, Error *error);
void texture_store_release(TextureStore **store);

// A point under an instance's transform.
static inline void instance_place(const Instance *instance, const float point[3], float placed[3]) {
    for (int row = 0; row < 3; row++) {
        const float *m = instance->transform[row];
        placed[row] = m[0] * point[0] + m[1] * point[1] + m[2] * point[2] + m[3];
    }
}

// In world space, or in the mesh's own if `instance` is NULL.
void primitive_corners(const Primitive *primitive, uint32_t triangle, const Instance *instance,
                       float corners[3][3]);

bool instance_is_mirrored(const Instance *instance);

// What octahedral_decode reads; NO_DIRECTION for a vector that is zero or not finite.
uint32_t octahedral_encode(const float vector[3]);
