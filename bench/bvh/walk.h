// Walks a BVH on the host as the kernels do, and counts the work.
#pragma once

#include "bvh/bvh.h"

#include <cglm/struct.h>

typedef struct WalkCounts {
    uint64_t rays, nodes, triangles;
} WalkCounts;

typedef struct Walk {
    vec3s origin, direction;
    float distance;    // the limit, and then that of the hit
    uint32_t triangle; // NONE for a miss
} Walk;

// Finds the nearest hit, taking near children first; or, for `any_hit`, some hit, taking them in their order.
void walk_tree(const Bvh *bvh, const vec3s *corners, bool any_hit, Walk *walk, WalkCounts *counts);
