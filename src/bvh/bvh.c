#include "bvh/bvh.h"

#include "base/memory.h"
#include "bvh/binary_tree.h"
#include "platform/parallel.h"

#include <stdlib.h>

enum { CHUNK_ITEMS = 1 << 16 };

typedef struct Recipe {
    uint32_t spare_percent; // further leaves that spatial splits may make
    uint32_t items_a_try;   // of reinsertion
    uint32_t most_tries;
    float triangle_cost; // in node visits; understating it makes fuller leaves and a smaller tree
} Recipe;

static const Recipe RECIPES[] = {
    [BVH_EFFORT_QUICK] = {.spare_percent = 0, .items_a_try = 32, .most_tries = 8192, .triangle_cost = 0.5f},
    [BVH_EFFORT_THOROUGH] = {.spare_percent = 30, .items_a_try = 1, .most_tries = 16384, .triangle_cost = 1},
};

typedef struct Input {
    const float *corners; // or
    const Bounds *boxes;
    size_t count;
    bool keeps_all; // even triangles that are of no use as they are now
    BinaryNode *leaves;
    uint32_t kept[BVH_MAX_ITEMS / CHUNK_ITEMS];
} Input;

// Empty for an item that is left out.
static Box input_item_box(const Input *input, size_t item) {
    if (input->boxes) {
        const Bounds *bounds = &input->boxes[item];
        return point_is_usable(bounds->min) && point_is_usable(bounds->max)
                   ? (Box){lanes_of_point(bounds->min), lanes_of_point(bounds->max)}
                   : box_empty();
    }
    const float *corners = input->corners + 9 * item;
    Box box = triangle_box(corners);
    if (box_is_empty(box) && input->keeps_all) {
        Lanes place = point_is_usable(corners) ? lanes_of_point(corners) : (Lanes){0};
        box = (Box){place, place};
    }
    return box;
}

static void input_read_chunk(void *context, size_t chunk) {
    Input *input = context;
    size_t first = chunk * CHUNK_ITEMS, end = MIN(first + CHUNK_ITEMS, input->count);
    uint32_t kept = 0;
    for (size_t item = first; item < end; item++) {
        Box box = input_item_box(input, item);
        if (!box_is_empty(box))
            input->leaves[first + kept++] = binary_node_make(box, (uint32_t)item, NONE);
    }
    input->kept[chunk] = kept;
}

// Makes a leaf of each usable item, and returns their number.
static uint32_t input_read(Input *input) {
    size_t chunks = (input->count + CHUNK_ITEMS - 1) / CHUNK_ITEMS;
    parallel_for(chunks, input_read_chunk, input);
    uint32_t count = 0;
    for (size_t chunk = 0; chunk < chunks; count += input->kept[chunk++])
        if (count != chunk * CHUNK_ITEMS)
            memmove(input->leaves + count, input->leaves + chunk * CHUNK_ITEMS,
                    input->kept[chunk] * sizeof(BinaryNode));
    return count;
}

static bool build_from_leaves(BinaryTree *tree, uint32_t count, uint32_t room, const Recipe *recipe, Bvh *bvh,
                              Error *error) {
    uint32_t tries = MIN(count / recipe->items_a_try, recipe->most_tries);
    uint32_t most_leaf_items = tree->corners ? BVH_MAX_LEAF_ITEMS : 1;
    if (!binary_tree_build(tree, count, room, error) || !binary_tree_reinsert(tree, tries, error) ||
        !binary_tree_collapse(tree, most_leaf_items, recipe->triangle_cost, bvh, error))
        return false;
    memcpy(bvh->bounds.min, tree->nodes[tree->root].min, sizeof(bvh->bounds.min));
    memcpy(bvh->bounds.max, tree->nodes[tree->root].max, sizeof(bvh->bounds.max));
    return true;
}

static bool build(Input *input, BvhEffort effort, Bvh *bvh, Error *error) {
    size_t count = input->count;
    *bvh = (Bvh){0};
    if (count > BVH_MAX_ITEMS)
        return FAIL(error, "%zu %s are more than the %d that one BVH holds", count,
                    input->boxes ? "instances" : "triangles", BVH_MAX_ITEMS);
    uint32_t room = (uint32_t)MIN(count * RECIPES[effort].spare_percent / 100, BVH_MAX_ITEMS - count);
    BinaryTree tree = {.capacity = (uint32_t)count + room, .corners = input->corners};
    tree.nodes = memory_new(2 * (size_t)tree.capacity, sizeof(BinaryNode), error);
    if (!tree.nodes)
        return false;
    input->leaves = tree.nodes;
    uint32_t kept = input_read(input);
    bool done = !kept || build_from_leaves(&tree, kept, room, &RECIPES[effort], bvh, error);
    if (!done)
        bvh_free(bvh);
    free(tree.nodes);
    return done;
}

bool bvh_build_triangles(const float *corners, size_t count, BvhEffort effort, Bvh *bvh, Error *error) {
    return build(&(Input){.corners = corners, .count = count}, effort, bvh, error);
}

bool bvh_build_boxes(const Bounds *boxes, size_t count, Bvh *bvh, Error *error) {
    return build(&(Input){.boxes = boxes, .count = count}, BVH_EFFORT_QUICK, bvh, error);
}

bool bvh_build_keeping_all(const float *corners, size_t count, Bvh *bvh, Error *error) {
    return build(&(Input){.corners = corners, .count = count, .keeps_all = true}, BVH_EFFORT_QUICK, bvh,
                 error);
}

void bvh_free(Bvh *bvh) {
    free(bvh->nodes);
    free(bvh->items);
    *bvh = (Bvh){0};
}
