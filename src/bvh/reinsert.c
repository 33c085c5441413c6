// Parallel reinsertion (Meister and Bittner 2018). In each round the largest nodes search the unchanged tree
// for their best place; then the moves are made, best first, skipping those that an earlier one disturbed.
#include "base/memory.h"
#include "bvh/binary_tree.h"
#include "platform/parallel.h"

#include <float.h>
#include <stdlib.h>

enum {
    ROUNDS = 8,
    SEARCHES_A_TASK = 512,
    MOST_SEARCH_STEPS = 1024, // bounds the work where all boxes overlap
};

// Takes `node` and its parent out, and puts them back with `target` as the sibling.
typedef struct Move {
    uint32_t node, target;
    float gain;
} Move;

typedef struct Standing {
    uint32_t parent;
    uint8_t height;
    uint8_t last_round; // in which a move touched the node
} Standing;

typedef struct Optimizer {
    BinaryTree *tree;
    Standing *standings; // by node
    Move *moves;
    size_t move_count, most_moves;
} Optimizer;

typedef struct Search {
    const BinaryTree *tree;
    Box box;
    float area;
    int steps_left;
    Move best;
} Search;

static Box box_of(const BinaryTree *tree, uint32_t node) {
    return binary_node_box(&tree->nodes[node]);
}

static uint32_t sibling_of(const Optimizer *optimizer, uint32_t node) {
    const BinaryNode *parent = &optimizer->tree->nodes[optimizer->standings[node].parent];
    return parent->left ^ parent->right ^ node;
}

// `gain` is the area saved so far, before paying for the new parent.
static void search_below(Search *search, uint32_t node, float gain) {
    if (gain - search->area <= search->best.gain || search->steps_left-- <= 0)
        return;
    Box box = box_of(search->tree, node);
    gain -= box_area(box_union(box, search->box));
    if (gain > search->best.gain) {
        search->best.gain = gain;
        search->best.target = node;
    }
    if (!binary_is_leaf(search->tree, node)) {
        search_below(search, search->tree->nodes[node].left, gain + box_area(box));
        search_below(search, search->tree->nodes[node].right, gain + box_area(box));
    }
}

// Climbs from the node, counting what its ancestors shrink without it, and searches each side branch.
static Move find_move(const Optimizer *optimizer, uint32_t node) {
    const BinaryTree *tree = optimizer->tree;
    Box box = box_of(tree, node), rest = box_empty();
    Search search = {tree, box, box_area(box), MOST_SEARCH_STEPS, {node, NONE, 0}};
    float gain = box_area(box_of(tree, optimizer->standings[node].parent));
    search.best.gain = gain * 1e-4f;
    for (uint32_t below = node; below != tree->root; below = optimizer->standings[below].parent) {
        uint32_t branch = sibling_of(optimizer, below);
        search_below(&search, branch, gain);
        rest = box_union(rest, box_of(tree, branch));
        if (below != node)
            gain += box_area(box_of(tree, optimizer->standings[below].parent)) - box_area(rest);
    }
    return search.best;
}

static void find_moves(void *context, size_t task) {
    const Optimizer *optimizer = context;
    size_t end = MIN((task + 1) * SEARCHES_A_TASK, optimizer->move_count);
    for (size_t i = task * SEARCHES_A_TASK; i < end; i++)
        optimizer->moves[i] = find_move(optimizer, optimizer->moves[i].node);
}

// Makes a node's height and its children's parent right.
static void adopt_children(const Optimizer *optimizer, uint32_t index) {
    const BinaryNode *node = &optimizer->tree->nodes[index];
    Standing *left = &optimizer->standings[node->left], *right = &optimizer->standings[node->right];
    left->parent = right->parent = index;
    optimizer->standings[index].height = 1 + MAX(left->height, right->height);
}

static void refit_upwards(const Optimizer *optimizer, uint32_t index) {
    BinaryTree *tree = optimizer->tree;
    for (; index != NONE; index = optimizer->standings[index].parent) {
        BinaryNode *node = &tree->nodes[index];
        *node = binary_node_make(box_union(box_of(tree, node->left), box_of(tree, node->right)), node->left,
                                 node->right);
        adopt_children(optimizer, index);
    }
}

// Hangs `heir` where `node` hangs.
static void replace_node(const Optimizer *optimizer, uint32_t node, uint32_t heir) {
    uint32_t parent = optimizer->standings[node].parent;
    optimizer->standings[heir].parent = parent;
    if (parent == NONE) {
        optimizer->tree->root = heir;
        return;
    }
    BinaryNode *above = &optimizer->tree->nodes[parent];
    *(above->left == node ? &above->left : &above->right) = heir;
}

// Whether the move keeps the tree a tree, and within its height.
static bool move_is_safe(const Optimizer *optimizer, Move move) {
    const Standing *standings = optimizer->standings;
    int height = MAX(standings[move.node].height, standings[move.target].height);
    for (uint32_t node = move.target; node != NONE; node = standings[node].parent, height++)
        if (node == move.node)
            return false;
    return height <= BINARY_MAX_HEIGHT;
}

static void make_move(const Optimizer *optimizer, Move move, uint8_t round) {
    Standing *standings = optimizer->standings;
    if (standings[move.node].last_round == round || standings[move.target].last_round == round)
        return;
    uint32_t parent = standings[move.node].parent, sibling = sibling_of(optimizer, move.node);
    uint32_t touched[] = {move.node, move.target, parent, sibling, standings[move.target].parent};
    for (size_t i = 0; i < COUNT_OF(touched); i++)
        if (standings[touched[i]].last_round == round)
            return;
    if (!move_is_safe(optimizer, move))
        return;
    for (size_t i = 0; i < COUNT_OF(touched); i++)
        standings[touched[i]].last_round = round;
    replace_node(optimizer, parent, sibling);
    replace_node(optimizer, move.target, parent);
    optimizer->tree->nodes[parent].left = move.node;
    optimizer->tree->nodes[parent].right = move.target;
    refit_upwards(optimizer, parent);
    refit_upwards(optimizer, standings[sibling].parent);
}

static void survey(void *optimizer, uint32_t index) {
    adopt_children(optimizer, index);
}

// Lists the children of all nodes that are larger than `least_area`. Fails if they are too many.
static bool list_candidates(Optimizer *optimizer, uint32_t index, float least_area) {
    const BinaryTree *tree = optimizer->tree;
    if (binary_is_leaf(tree, index) || box_area(box_of(tree, index)) <= least_area)
        return true;
    if (optimizer->move_count + 2 > optimizer->most_moves)
        return false;
    const BinaryNode *node = &tree->nodes[index];
    optimizer->moves[optimizer->move_count++].node = node->left;
    optimizer->moves[optimizer->move_count++].node = node->right;
    return list_candidates(optimizer, node->left, least_area) &&
           list_candidates(optimizer, node->right, least_area);
}

static int move_compare_best_first(const void *a, const void *b) {
    const Move *first = a, *second = b;
    if (first->gain != second->gain)
        return first->gain > second->gain ? -1 : 1;
    return (int)first->node - (int)second->node;
}

// Returns whether any move was found.
static bool run_round(Optimizer *optimizer, uint8_t round) {
    float least_area = optimizer->tree->area * 1e-5f + FLT_MIN;
    do {
        least_area *= 1.5f;
        optimizer->move_count = 0;
    } while (!list_candidates(optimizer, optimizer->tree->root, least_area));
    size_t tasks = (optimizer->move_count + SEARCHES_A_TASK - 1) / SEARCHES_A_TASK;
    if (optimizer->tree->capacity > 2 * BINARY_SERIAL_ITEMS)
        parallel_for(tasks, find_moves, optimizer);
    else
        for (size_t task = 0; task < tasks; task++)
            find_moves(optimizer, task);
    size_t found = 0;
    for (size_t i = 0; i < optimizer->move_count; i++)
        if (optimizer->moves[i].target != NONE)
            optimizer->moves[found++] = optimizer->moves[i];
    qsort(optimizer->moves, found, sizeof(Move), move_compare_best_first);
    for (size_t i = 0; i < found; i++)
        make_move(optimizer, optimizer->moves[i], round);
    return found > 0;
}

bool binary_tree_reinsert(BinaryTree *tree, uint32_t most_tries, Error *error) {
    size_t node_count = 2 * (size_t)tree->capacity;
    Optimizer optimizer = {.tree = tree,
                           .standings = memory_new(node_count, sizeof(Standing), error),
                           .moves = memory_new(most_tries, sizeof(Move), error),
                           .most_moves = most_tries};
    bool allocated = optimizer.standings && optimizer.moves;
    if (allocated) {
        binary_tree_visit_upwards(tree, survey, &optimizer);
        optimizer.standings[tree->root].parent = NONE;
        uint8_t round = 1;
        while (round <= ROUNDS && run_round(&optimizer, round))
            round++;
    }
    free(optimizer.standings);
    free(optimizer.moves);
    return allocated;
}
