#include "bvh/plan.h"

#include "base/memory.h"
#include "platform/parallel.h"

enum { THREADED_DEPTH = 10 };

// The subtrees at THREADED_DEPTH.
typedef struct Frontier {
    Plan *plan;
    uint32_t nodes[1 << THREADED_DEPTH];
    size_t count;
} Frontier;

Subtree plan_subtree(const Plan *plan, uint32_t node) {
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

static Subtree plan_rate(Plan *plan, uint32_t index) {
    if (binary_is_leaf(plan->tree, index))
        return plan_subtree(plan, index);
    Subtree *subtree = &plan->inner[index - plan->tree->capacity];
    if (subtree->leaf_count)
        return *subtree;
    const BinaryNode *node = &plan->tree->nodes[index];
    Subtree left = plan_rate(plan, node->left), right = plan_rate(plan, node->right);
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
    return *subtree;
}

static void frontier_collect(Frontier *frontier, uint32_t node, int depth) {
    const BinaryTree *tree = frontier->plan->tree;
    if (binary_is_leaf(tree, node))
        return;
    if (depth == THREADED_DEPTH) {
        frontier->nodes[frontier->count++] = node;
        return;
    }
    frontier_collect(frontier, tree->nodes[node].left, depth + 1);
    frontier_collect(frontier, tree->nodes[node].right, depth + 1);
}

static void frontier_rate(void *context, size_t index) {
    const Frontier *frontier = context;
    plan_rate(frontier->plan, frontier->nodes[index]);
}

bool plan_make(Plan *plan, Error *error) {
    plan->inner = memory_new(plan->tree->capacity, sizeof(Subtree), error);
    if (!plan->inner)
        return false;
    if (plan->tree->capacity > 4 * BINARY_SERIAL_ITEMS) {
        Frontier frontier = {.plan = plan};
        frontier_collect(&frontier, plan->tree->root, 0);
        parallel_for(frontier.count, frontier_rate, &frontier);
    }
    plan_rate(plan, plan->tree->root);
    return true;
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

int plan_children(const Plan *plan, uint32_t node, uint32_t most_pending, uint32_t children[4]) {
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
