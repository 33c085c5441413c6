// The tree over the instances, which starts at node 0. Its entries are the scene's instances and then the
// flattened tree, as in the array of DeviceInstance.
#pragma once

#include "bvh/bvh.h"
#include "shared/geometry.h"

static const BvhNode EMPTY_NODE = {.children = {EMPTY_LEAF, EMPTY_LEAF, EMPTY_LEAF, EMPTY_LEAF}};
static const Bounds NOWHERE = {{1, 1, 1}, {0, 0, 0}};

// Where an entry is in the world. An inverted box leaves it out.
typedef Bounds EntryBounds(const void *context, uint32_t entry);

typedef enum EntryKind { ENTRY_EMPTY, ENTRY_STILL, ENTRY_DYNAMIC } EntryKind;

// A few still entries are built into the tree anew with the dynamic ones. Many get a subtree that is built
// once, beside the dynamic ones' subtree under the root.
typedef struct TopTree {
    uint32_t *entries; // those that every build takes in
    uint32_t entry_count;
    uint32_t changing_nodes; // the most that a later build writes, from node 0
    uint32_t node_count;     // with the still subtree, which follows those
    bool is_split;
    Bounds still_bounds;
} TopTree;

// Returns the first `top->node_count` nodes, at least one; release with free().
BvhNode *top_tree_build(TopTree *top, const EntryKind *kinds, uint32_t count, EntryBounds *bounds,
                        const void *context, Error *error);

// For dynamic entries that have changed. Returns the first *node_count nodes; release with free().
BvhNode *top_tree_rebuild(const TopTree *top, EntryBounds *bounds, const void *context, uint32_t *node_count,
                          Error *error);

void top_tree_free(TopTree *top);
