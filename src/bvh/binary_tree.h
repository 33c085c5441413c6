// The binary tree, with one item a leaf, that is built first and then collapsed into the 4-wide one.
#pragma once

#include "bvh/box.h"
#include "bvh/bvh.h"

#include <string.h>

enum {
    // Leaves one place for a walk that pushes all of a node's children before it takes one.
    BINARY_MAX_HEIGHT = BVH_MAX_PENDING - 1,
    // Work on this many items or fewer stays on the caller's thread.
    BINARY_SERIAL_ITEMS = 8192,
};

typedef struct BinaryNode {
    float min[3];
    uint32_t left; // in a leaf, the item
    float max[3];
    uint32_t right; // in a leaf, NONE
} BinaryNode;

// Leaves lie in the first `capacity` nodes and inner nodes in the second, both with gaps.
typedef struct BinaryTree {
    BinaryNode *nodes;
    uint32_t capacity;
    uint32_t root;
    float area;           // of the root
    const float *corners; // nine floats an item; NULL if the items are boxes
} BinaryTree;

static inline bool binary_is_leaf(const BinaryTree *tree, uint32_t node) {
    return node < tree->capacity;
}

static inline Box binary_node_box(const BinaryNode *node) {
    const IntLanes xyz = {-1, -1, -1, 0};
    IntLanes halves[2];
    memcpy(halves, node, sizeof(halves));
    return (Box){(Lanes)(halves[0] & xyz), (Lanes)(halves[1] & xyz)};
}

static inline BinaryNode binary_node_make(Box box, uint32_t left, uint32_t right) {
    return (BinaryNode){
        {box.min[0], box.min[1], box.min[2]}, left, {box.max[0], box.max[1], box.max[2]}, right};
}

// Visits each inner node after its children, on several threads.
void binary_tree_visit_upwards(const BinaryTree *tree, void (*visit)(void *context, uint32_t node),
                               void *context);

// Builds the tree over the leaves that stand in its first `count` nodes; `count` is at least 1.
// Up to `room` more leaves come from cutting triangles.
bool binary_tree_build(BinaryTree *tree, uint32_t count, uint32_t room, Error *error);

// Moves large subtrees to where they add less area. Each round tries up to `most_tries` of them.
bool binary_tree_reinsert(BinaryTree *tree, uint32_t most_tries, Error *error);

// Makes the 4-wide tree of least surface area cost. A triangle test costs `item_cost` node visits.
bool binary_tree_collapse(const BinaryTree *tree, uint32_t most_leaf_items, float item_cost, Bvh *bvh,
                          Error *error);

// bvh_build_triangles, quickly, with every triangle in exactly one leaf. One that would be left out stands as
// a point.
bool bvh_build_keeping_all(const float *corners, size_t count, Bvh *bvh, Error *error);

// Fills the node's grid and its children's bounds from 1 to 4 boxes, as shared/bvh_node.h describes.
void bvh_node_quantize(BvhNode *node, const Box *boxes, int count);
