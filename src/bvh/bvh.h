// Builds the 4-wide BVHs that the kernels walk. The same input gives the same tree on any number of threads.
#pragma once

#include "base/error.h"
#include "scene/framing.h"
#include "shared/bvh_node.h"

#include <stddef.h>

typedef struct Bvh {
    BvhNode *nodes; // the root is node 0; there is none if there are no items
    uint32_t node_count;
    uint32_t *items; // leaves index this list of input indices, where a split triangle stands several times
    uint32_t item_count;
    Bounds bounds;
} Bvh;

// How much time to spend on a tree that is faster to walk.
typedef enum BvhEffort {
    BVH_EFFORT_QUICK,    // binned SAH and a little reinsertion: for animation and for huge meshes
    BVH_EFFORT_THOROUGH, // more reinsertion, and spatial splits that add up to 30 % more items
} BvhEffort;

// `corners` holds nine floats a triangle. Triangles with no area, or with a coordinate that is NaN or beyond
// 1e15, are left out.
bool bvh_build_triangles(const float *corners, size_t count, BvhEffort effort, Bvh *bvh, Error *error);

// One box a leaf, for instances. Boxes that are empty, NaN or beyond 1e15 are left out.
bool bvh_build_boxes(const Bounds *boxes, size_t count, Bvh *bvh, Error *error);

void bvh_free(Bvh *bvh);
