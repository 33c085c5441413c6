// Writes the 4-wide tree that the plan describes, depth first with siblings side by side. The top comes
// first, then the branches below it, a thread each. A first pass only counts, to give each its place.
#include "base/memory.h"
#include "bvh/plan.h"
#include "bvh/quantize.h"
#include "platform/parallel.h"

#include <stdlib.h>

enum { BRANCHES_WANTED = 128 };

// Where the next node and item go.
typedef struct Cursor {
    uint32_t node, item;
} Cursor;

// A wide node that has its index but is not written yet.
typedef struct Branch {
    uint32_t binary_node, wide_node;
    uint32_t most_pending;
    Cursor cursor; // for its descendants
} Branch;

typedef struct Collapse {
    Plan plan;
    Bvh *bvh; // has no arrays while counting
    Branch *branches;
    uint32_t branch_count;
    uint32_t least_branch_leaves, most_branch_leaves;
} Collapse;

// Adds the subtree's items to the `count` in `items`. The pieces of a split triangle count once.
static uint32_t gather_items(const BinaryTree *tree, uint32_t index, uint32_t *items, uint32_t count) {
    const BinaryNode *node = &tree->nodes[index];
    if (!binary_is_leaf(tree, index))
        return gather_items(tree, node->right, items, gather_items(tree, node->left, items, count));
    for (uint32_t i = 0; i < count; i++)
        if (items[i] == node->left)
            return count;
    items[count] = node->left;
    return count + 1;
}

static uint32_t write_leaf(const Collapse *collapse, uint32_t binary_node, Cursor *cursor) {
    uint32_t items[BVH_MAX_LEAF_ITEMS], first = cursor->item;
    uint32_t count = gather_items(collapse->plan.tree, binary_node, items, 0);
    if (collapse->bvh->items)
        memcpy(collapse->bvh->items + first, items, count * sizeof(uint32_t));
    cursor->item += count;
    return BVH_LEAF | first << BVH_LEAF_COUNT_BITS | (count - 1);
}

static void write_branch(Collapse *collapse, const Branch *branch, bool is_top, Cursor *cursor) {
    const Plan *plan = &collapse->plan;
    uint32_t children[4], links[4] = {0};
    int count = plan_children(plan, branch->binary_node, branch->most_pending, children);
    for (int i = 0; i < count; i++)
        links[i] = plan_subtree(plan, children[i]).is_leaf ? write_leaf(collapse, children[i], cursor)
                                                           : cursor->node++;
    if (collapse->bvh->nodes) {
        BvhNode *node = &collapse->bvh->nodes[branch->wide_node];
        Box boxes[4];
        for (int i = 0; i < count; i++)
            boxes[i] = binary_node_box(&plan->tree->nodes[children[i]]);
        bvh_node_quantize(node, boxes, count);
        for (int i = 0; i < 4; i++)
            node->children[i] = links[i < count ? i : 0];
    }
    for (int i = 0; i < count; i++) {
        if (links[i] & BVH_LEAF)
            continue;
        Branch child = {children[i], links[i], branch->most_pending - (count - 1), {0, 0}};
        uint32_t leaves = plan_subtree(plan, children[i]).leaf_count;
        if (!is_top || leaves < collapse->least_branch_leaves || leaves > collapse->most_branch_leaves)
            write_branch(collapse, &child, is_top, cursor);
        else if (!collapse->bvh->nodes)
            collapse->branches[collapse->branch_count++] = child;
    }
}

static void write_listed_branch(void *context, size_t index) {
    Collapse *collapse = context;
    Branch *branch = &collapse->branches[index];
    Cursor cursor = branch->cursor;
    write_branch(collapse, branch, false, &cursor);
    branch->cursor = cursor;
}

// Returns where the top of the tree ends.
static Cursor write_tree(Collapse *collapse) {
    Branch root = {.binary_node = collapse->plan.tree->root, .most_pending = BINARY_MAX_HEIGHT};
    Cursor cursor = {.node = 1};
    write_branch(collapse, &root, true, &cursor);
    parallel_for(collapse->branch_count, write_listed_branch, collapse);
    return cursor;
}

static bool count_and_write(Collapse *collapse, Error *error) {
    uint32_t leaves = plan_subtree(&collapse->plan, collapse->plan.tree->root).leaf_count;
    collapse->least_branch_leaves = MAX(leaves / (16 * BRANCHES_WANTED), 256);
    if (leaves > 2 * BINARY_SERIAL_ITEMS)
        collapse->most_branch_leaves = 16 * collapse->least_branch_leaves;
    collapse->branches = memory_new(leaves / collapse->least_branch_leaves, sizeof(Branch), error);
    if (!collapse->branches)
        return false;
    Cursor end = write_tree(collapse);
    for (uint32_t i = 0; i < collapse->branch_count; i++) {
        Cursor size = collapse->branches[i].cursor;
        collapse->branches[i].cursor = end;
        end = (Cursor){end.node + size.node, end.item + size.item};
    }
    Bvh *bvh = collapse->bvh;
    bvh->node_count = end.node;
    bvh->item_count = end.item;
    bvh->nodes = memory_new(end.node, sizeof(BvhNode), error);
    bvh->items = memory_new(end.item, sizeof(uint32_t), error);
    if (!bvh->nodes || !bvh->items)
        return false;
    write_tree(collapse);
    return true;
}

bool binary_tree_collapse(const BinaryTree *tree, uint32_t most_leaf_items, float item_cost, Bvh *bvh,
                          Error *error) {
    Collapse collapse = {.plan = {tree, most_leaf_items, item_cost, NULL}, .bvh = bvh};
    bool done = plan_make(&collapse.plan, error) && count_and_write(&collapse, error);
    free(collapse.plan.inner);
    free(collapse.branches);
    return done;
}
