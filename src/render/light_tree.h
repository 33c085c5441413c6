// Builds the tree that kernels/light/light_tree.cl walks.
#pragma once

#include "shared/lights.h"

#include <stddef.h>

typedef struct TreeLight {
    float center[3], radius;
    float normal[3]; // unit
    float cos_cone;  // of a spot's edge; -1 for a point light, 1 for a triangle
    float intensity; // positive
    uint32_t link;   // of its leaf
    uint32_t *trail; // receives its trail; may be NULL
} TreeLight;

// Fills 2 * count nodes, and reorders the lights. There must be at least one.
void light_tree_build(TreeLight *lights, size_t count, LightNode *nodes);
