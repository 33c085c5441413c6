#include "render/device_scene/top_tree.h"

#include "base/memory.h"
#include "shared/geometry.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_REBUILT_STILL_ENTRIES = 256 }; // about a tenth of a millisecond's work

static uint32_t entry_leaf(uint32_t entry) {
    return BVH_LEAF | (entry + 1) << BVH_LEAF_COUNT_BITS;
}

// Copies the tree to nodes[first] onwards. Its leaves become the children that `links` has for their items,
// or without links, the leaves of those `entries`.
static void nodes_place(BvhNode *nodes, uint32_t first, const Bvh *bvh, const uint32_t *entries,
                        const uint32_t *links) {
    for (uint32_t n = 0; n < bvh->node_count; n++) {
        BvhNode *node = &nodes[first + n];
        *node = bvh->nodes[n];
        for (int i = 0; i < 4; i++) {
            uint32_t *child = &node->children[i];
            if (!bvh_child_is_used(node, i)) {
                *child = EMPTY_LEAF; // a ray from very far away can hit even an inverted box
            } else if (*child & BVH_LEAF) {
                uint32_t item = bvh->items[bvh_leaf_first(*child)];
                *child = links ? links[item] : entry_leaf(entries[item]);
            } else {
                *child += first;
            }
        }
    }
}

static bool subtree_build(const uint32_t *entries, uint32_t count, EntryBounds *bounds, const void *context,
                          Bvh *bvh, Error *error) {
    Bounds *boxes = memory_new(count, sizeof *boxes, error);
    for (uint32_t i = 0; boxes && i < count; i++)
        boxes[i] = bounds(context, entries[i]);
    bool ok = boxes && bvh_build_boxes(boxes, count, bvh, error);
    free(boxes);
    return ok;
}

// The root of a split tree takes the one place on a walk's stack that the builder leaves free.
BvhNode *top_tree_rebuild(const TopTree *top, EntryBounds *bounds, const void *context, uint32_t *node_count,
                          Error *error) {
    Bvh changing = {0}, root = {0};
    BvhNode *nodes = NULL;
    if (subtree_build(top->entries, top->entry_count, bounds, context, &changing, error) &&
        (!top->is_split ||
         bvh_build_boxes((Bounds[]){changing.node_count ? changing.bounds : NOWHERE, top->still_bounds}, 2,
                         &root, error))) {
        *node_count = MAX(top->is_split + changing.node_count, 1);
        nodes = memory_new(*node_count, sizeof *nodes, error);
    }
    if (nodes) {
        nodes[0] = EMPTY_NODE;
        nodes_place(nodes, 0, &root, NULL, (uint32_t[]){1, top->changing_nodes});
        nodes_place(nodes, top->is_split, &changing, top->entries, NULL);
    }
    bvh_free(&changing);
    bvh_free(&root);
    return nodes;
}

// Lists the entries that every build takes in from the start of `entries`, and those of the still subtree
// after them. Returns how many the latter are.
static uint32_t entries_sort(TopTree *top, const EntryKind *kinds, uint32_t count, bool *is_dynamic) {
    uint32_t counts[ENTRY_DYNAMIC + 1] = {0}, still = 0;
    for (uint32_t i = 0; i < count; i++)
        counts[kinds[i]]++;
    *is_dynamic = counts[ENTRY_DYNAMIC];
    top->is_split = *is_dynamic && counts[ENTRY_STILL] > MOST_REBUILT_STILL_ENTRIES;
    for (uint32_t i = 0; i < count; i++) {
        if (top->is_split && kinds[i] == ENTRY_STILL)
            top->entries[counts[ENTRY_DYNAMIC] + still++] = i;
        else if (kinds[i] != ENTRY_EMPTY || !*is_dynamic)
            top->entries[top->entry_count++] = i;
    }
    return still;
}

BvhNode *top_tree_build(TopTree *top, const EntryKind *kinds, uint32_t count, EntryBounds *bounds,
                        const void *context, Error *error) {
    *top = (TopTree){.entries = memory_new(count, sizeof(uint32_t), error)};
    if (!top->entries)
        return NULL;
    bool is_dynamic;
    uint32_t still_count = entries_sort(top, kinds, count, &is_dynamic), built = 0;
    const uint32_t *still_entries = top->entries + top->entry_count;
    Bvh still = {0};
    if (!subtree_build(still_entries, still_count, bounds, context, &still, error))
        return NULL;
    top->still_bounds = still.node_count ? still.bounds : NOWHERE;
    top->changing_nodes = top->is_split + top->entry_count; // a tree has no more nodes than leaves
    BvhNode *changing = top_tree_rebuild(top, bounds, context, &built, error);
    if (!is_dynamic)
        top->changing_nodes = built;
    top->node_count = top->changing_nodes + still.node_count;
    BvhNode *nodes = changing ? memory_new(top->node_count, sizeof *nodes, error) : NULL;
    if (nodes) {
        memcpy(nodes, changing, built * sizeof *nodes);
        nodes_place(nodes, top->changing_nodes, &still, still_entries, NULL);
    }
    free(changing);
    bvh_free(&still);
    return nodes;
}

void top_tree_free(TopTree *top) {
    free(top->entries);
    *top = (TopTree){0};
}
