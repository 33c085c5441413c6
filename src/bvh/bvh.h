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

// A tree's shape, for triangles that move. It gives the same tree for the same corners, whatever came before.
typedef struct BvhTopology BvhTopology;

// `corners` are those of a typical pose; triangles that have no area there may have one later.
BvhTopology *bvh_topology_create(const float *corners, size_t count, Error *error);

// A tree over as many triangles in another pose, with at most a node and an item for each. It keeps the
// topology and only measures the boxes anew, unless the pose is so different that a new tree is worth its
// time.
bool bvh_refit(const BvhTopology *topology, const float *corners, Bvh *bvh, Error *error);

void bvh_topology_destroy(BvhTopology **topology);

// Makes wide nodes of a tree that is placed on the device: its links count from `first`, its root's index,
// and its unused children are EMPTY_LEAF. Links to other trees stay. Returns how many it made, at most
// `count`.
uint32_t bvh_widen(const BvhNode *nodes, uint32_t first, uint32_t count, WideNode *wide);

static inline bool bvh_child_is_used(const BvhNode *node, int child) {
    return (node->low_x >> 8 * child & 0xff) <= (node->high_x >> 8 * child & 0xff);
}

// Where a leaf's items begin in Bvh.items.
static inline uint32_t bvh_leaf_first(uint32_t leaf) {
    return (leaf & ~BVH_LEAF) >> BVH_LEAF_COUNT_BITS;
}
