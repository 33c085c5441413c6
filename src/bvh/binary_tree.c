#include "bvh/binary_tree.h"

#include "platform/parallel.h"

enum { THREADED_DEPTH = 10 };

typedef struct Visit {
    const BinaryTree *tree;
    void (*visit)(void *context, uint32_t node);
    void *context;
    uint32_t subtrees[1 << THREADED_DEPTH]; // the inner nodes at that depth
    size_t count;
} Visit;

static void subtrees_list(Visit *visit, uint32_t node, int depth) {
    if (binary_is_leaf(visit->tree, node))
        return;
    if (depth == THREADED_DEPTH) {
        visit->subtrees[visit->count++] = node;
        return;
    }
    subtrees_list(visit, visit->tree->nodes[node].left, depth + 1);
    subtrees_list(visit, visit->tree->nodes[node].right, depth + 1);
}

static void levels_visit(const Visit *visit, uint32_t node, int levels) {
    if (!levels || binary_is_leaf(visit->tree, node))
        return;
    levels_visit(visit, visit->tree->nodes[node].left, levels - 1);
    levels_visit(visit, visit->tree->nodes[node].right, levels - 1);
    visit->visit(visit->context, node);
}

static void subtree_visit(void *context, size_t index) {
    const Visit *visit = context;
    levels_visit(visit, visit->subtrees[index], BINARY_MAX_HEIGHT);
}

void binary_tree_visit_upwards(const BinaryTree *tree, void (*visit)(void *context, uint32_t node),
                               void *context) {
    Visit whole = {.tree = tree, .visit = visit, .context = context};
    bool threaded = tree->capacity > 4 * BINARY_SERIAL_ITEMS;
    if (threaded) {
        subtrees_list(&whole, tree->root, 0);
        parallel_for(whole.count, subtree_visit, &whole);
    }
    levels_visit(&whole, tree->root, threaded ? THREADED_DEPTH : BINARY_MAX_HEIGHT);
}
