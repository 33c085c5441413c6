// Chooses which binary nodes become 4-wide nodes and which become leaves, for the least surface area cost,
// by dynamic programming (Ylitie et al. 2017).
#pragma once

#include "bvh/binary_tree.h"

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

// Fills plan->inner, which the caller frees.
bool plan_make(Plan *plan, Error *error);

Subtree plan_subtree(const Plan *plan, uint32_t node);

// The binary nodes that become the children of the wide node at `node`, in the order for shadow rays.
// No walk from there holds over `most_pending` children, which is at least the height.
int plan_children(const Plan *plan, uint32_t node, uint32_t most_pending, uint32_t children[4]);
