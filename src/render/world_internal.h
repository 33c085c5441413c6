// The steps that build a World, each in a file of its own.
#pragma once

#include "compute/buffer.h"
#include "render/world.h"
#include "shared/frame.h"
#include "shared/geometry.h"
#include "shared/shading.h"

// In the order of SCENE_PARAMETERS.
typedef enum WorldArray {
    WORLD_NODES,
    WORLD_TRIANGLES,
    WORLD_PLACEMENTS,
    WORLD_PARTS,
    WORLD_ATTRIBUTES,
    WORLD_MATERIALS,
    WORLD_BINDINGS,
    WORLD_TEXELS, // lives in the TextureStore
    WORLD_PUNCTUAL_LIGHTS,
    WORLD_EMITTERS,
    WORLD_LIGHT_NODES,
    WORLD_TRAILS,
    WORLD_ARRAY_COUNT
} WorldArray;

typedef struct HostArray {
    void *data; // NULL unless it waits to be uploaded
    size_t size;
} HostArray;

// All of a scene's images in one buffer, which several worlds may share.
typedef struct TextureStore {
    _Atomic unsigned users;
    Buffer texels;
    TextureBinding *layouts; // of each image: its size, first word and TEXTURE_16_BIT
} TextureStore;

struct World {
    Compute *compute;
    uint32_t features;
    WorldInfo info;
    uint32_t pose;          // the scene's pose_count
    uint32_t *first_parts;  // of each instance
    uint64_t emission_hash; // of all that the light tree took from the materials
    HostArray host[WORLD_ARRAY_COUNT];
    Buffer buffers[WORLD_ARRAY_COUNT];
    TextureStore *textures;
};

// Replaces one of the host arrays with `count` zeroed items.
void *world_array_new(World *world, WorldArray array, size_t count, size_t item_size, Error *error);

typedef enum MeshUse { MESH_UNUSED, MESH_FLATTENED, MESH_INSTANCED } MeshUse;

// One for each mesh; release with free().
MeshUse *world_mesh_uses(const Scene *scene, Error *error);

bool world_build_placements(World *world, const Scene *scene, Error *error);

// Parts, attributes and first_parts.
bool world_build_attributes(World *world, const Scene *scene, const MeshUse *uses, Error *error);

// Nodes and triangles, and the placements' roots. Needs the placements and the parts.
bool world_build_trees(World *world, const Scene *scene, const MeshUse *uses, BvhEffort effort, Error *error);

// The four light arrays. Needs first_parts.
bool world_build_lights(World *world, const Scene *scene, Error *error);
uint64_t world_emission_hash(const Scene *scene);

// Materials and bindings. Needs the textures.
bool world_build_materials(World *world, const Scene *scene, Error *error);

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
