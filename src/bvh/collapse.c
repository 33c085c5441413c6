// Collapses the binary tree into the 4-wide one. A plan chooses which binary nodes become wide nodes and
// which become leaves, for the least surface area cost, by dynamic programming (Ylitie et al. 2017).
//
// The tree is then written depth first, with siblings side by side. The top comes first, then the branches
// below it, a thread each. A first pass only counts, to give each its place.
#include "base/memory.h"
#include "bvh/binary_tree.h"
#include "platform/parallel.h"

#include <stdlib.h>

// What is known of one binary subtree.
typedef struct Subtree {
    float costs[3]; // the least cost when it may fill 1, 2 or 3 of its parent's places
    uint32_t leaf_count;
    uint8_t height;
    bool is_leaf; // of the wide tree, if it fills one place
} Subtree;

typedef struct Plan {
    const BinaryTree *tree;
    uint32_t most_leaf_items;
    float item_cost;
    Subtree *inner; // by node index less the tree's capacity
} Plan;

static Subtree plan_subtree(const Plan *plan, uint32_t node) {
    if (!binary_is_leaf(plan->tree, node))
        return plan->inner[node - plan->tree->capacity];
    float area = box_area(binary_node_box(&plan->tree->nodes[node]));
    float cost = area * plan->item_cost;
    return (Subtree){.costs = {cost, cost, cost}, .leaf_count = 1, .is_leaf = true};
}

// The least cost of sharing 2 to 4 places between two subtrees.
static float share_places(const Subtree *left, const Subtree *right, int places, int *left_places) {
    float best = left->costs[0] + right->costs[places - 2];
    *left_places = 1;
    for (int taken = 2; taken < places; taken++) {
        float cost = left->costs[taken - 1] + right->costs[places - taken - 1];
        *left_places = cost < best ? taken : *left_places;
        best = MIN(cost, best);
    }
    return best;
}

static void plan_rate(void *context, uint32_t index) {
    const Plan *plan = context;
    Subtree *subtree = &plan->inner[index - plan->tree->capacity];
    const BinaryNode *node = &plan->tree->nodes[index];
    Subtree left = plan_subtree(plan, node->left), right = plan_subtree(plan, node->right);
    float area = box_area(binary_node_box(node));
    int unused;
    subtree->leaf_count = left.leaf_count + right.leaf_count;
    subtree->height = 1 + MAX(left.height, right.height);
    float as_node = area + share_places(&left, &right, 4, &unused);
    float as_leaf = area * plan->item_cost * subtree->leaf_count;
    subtree->is_leaf = subtree->leaf_count <= plan->most_leaf_items && as_leaf <= as_node;
    subtree->costs[0] = subtree->is_leaf ? as_leaf : as_node;
    for (int places = 2; places <= 3; places++) {
        float shared = share_places(&left, &right, places, &unused);
        subtree->costs[places - 1] = MIN(shared, subtree->costs[0]);
    }
}

// Fills plan->inner, which the caller frees.
static bool plan_make(Plan *plan, Error *error) {
    plan->inner = memory_new(plan->tree->capacity, sizeof(Subtree), error);
    if (plan->inner)
        binary_tree_visit_upwards(plan->tree, plan_rate, plan);
    return plan->inner;
}

// Lists the nodes that fill up to `places` places for the subtree at `index`. Four places open it for sure.
static int plan_fill_places(const Plan *plan, uint32_t index, int places, uint32_t *children) {
    Subtree subtree = plan_subtree(plan, index);
    if (subtree.leaf_count == 1 || (places < 4 && !(subtree.costs[places - 1] < subtree.costs[0]))) {
        children[0] = index;
        return 1;
    }
    const BinaryNode *node = &plan->tree->nodes[index];
    Subtree left = plan_subtree(plan, node->left), right = plan_subtree(plan, node->right);
    int left_places;
    share_places(&left, &right, places, &left_places);
    int count = plan_fill_places(plan, node->left, left_places, children);
    return count + plan_fill_places(plan, node->right, places - left_places, children + count);
}

// Fewest leaves first: siblings are about as large, so these hold the large triangles, which stop most rays
// and do so soonest.
static void plan_order_for_shadows(const Plan *plan, uint32_t *children, int count) {
    uint32_t keys[4];
    for (int i = 0; i < count; i++) {
        uint32_t child = children[i], key = plan_subtree(plan, child).leaf_count;
        int place = i;
        for (; place > 0 && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
            children[place] = children[place - 1];
        }
        keys[place] = key;
        children[place] = child;
    }
}

// The binary nodes that become the children of the wide node at `node`, in the order for shadow rays.
// No walk from there holds over `most_pending` children, which is at least the height.
static int plan_children(const Plan *plan, uint32_t node, uint32_t most_pending, uint32_t children[4]) {
    int count = plan_fill_places(plan, node, 4, children);
    uint32_t tallest = 0;
    for (int i = 0; i < count; i++) {
        uint32_t height = plan_subtree(plan, children[i]).height;
        tallest = MAX(tallest, height);
    }
    // Two children a node need one stack place a level, which the height always allows.
    if (tallest + count - 1 > most_pending) {
        children[0] = plan->tree->nodes[node].left;
        children[1] = plan->tree->nodes[node].right;
        count = 2;
    }
    plan_order_for_shadows(plan, children, count);
    return count;
}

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
