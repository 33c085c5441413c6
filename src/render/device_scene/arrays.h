// The arrays that hold a scene on the device, and the ways to fill them.
#pragma once

#include "bvh/bvh.h"
#include "compute/buffer.h"

// SCENE_ARGUMENTS passes them to the kernels.
typedef enum SceneArray {
    ARRAY_NODES,
    ARRAY_TRIANGLES,
    ARRAY_INSTANCES,
    ARRAY_PARTS,
    ARRAY_ATTRIBUTES,
    ARRAY_MATERIALS,
    ARRAY_PIECES,
    ARRAY_BINDINGS,
    ARRAY_TEXELS,
    ARRAY_PUNCTUAL_LIGHTS,
    ARRAY_AREA_LIGHTS,
    ARRAY_EMITTERS,
    ARRAY_LIGHT_NODES,
    ARRAY_TRAILS,
    SCENE_ARRAY_COUNT
} SceneArray;

typedef struct HostArray {
    void *items;
    size_t count, item_size;
} HostArray;

typedef struct SceneArrays {
    Compute *compute; // NULL until the first upload
    Buffer buffers[SCENE_ARRAY_COUNT];
    HostArray staged[SCENE_ARRAY_COUNT];   // new contents that wait for scene_arrays_upload
    HostArray mirrored[SCENE_ARRAY_COUNT]; // what the device holds of those that every update stages
    HostArray roots;                       // of the trees in the staged nodes: their indices, rising
    uint64_t uploaded_bytes;
} SceneArrays;

// Stages `count` zeroed items as the array's new contents, for the caller to fill. It needs no device.
void *scene_arrays_stage(SceneArrays *arrays, SceneArray array, size_t count, size_t item_size, Error *error);

// Likewise SceneArrays.roots, which staged nodes need.
uint32_t *scene_arrays_stage_roots(SceneArrays *arrays, size_t count, Error *error);

// Moves all that is staged to the device. A buffer that exists and is large enough is written in place,
// through the queue; of those that are mirrored, only the items that differ are.
bool scene_arrays_upload(SceneArrays *arrays, Error *error);

// Overwrites bytes of an uploaded array.
bool scene_arrays_write(SceneArrays *arrays, SceneArray array, size_t offset, size_t size, const void *data,
                        Error *error);

// Overwrites the tree whose root is node `first`, in the form that the device walks.
bool scene_arrays_write_tree(SceneArrays *arrays, uint32_t first, const BvhNode *nodes, uint32_t count,
                             Error *error);

// Items in an uploaded array, of which some are to be replaced.
typedef struct ItemUpdate {
    SceneArray array;
    size_t offset; // of item 0, in bytes
    size_t count, item_size;
    const bool *stale; // for each item
    void (*make)(const void *context, size_t index, void *item);
    const void *context;
} ItemUpdate;

// Writes the stale items. To save calls it also writes short gaps between them, so `make` must cope with any.
bool scene_arrays_write_items(SceneArrays *arrays, const ItemUpdate *update, Error *error);

void scene_arrays_free(SceneArrays *arrays);
