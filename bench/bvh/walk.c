#include "walk.h"

#include "base/memory.h"

typedef struct Pending {
    uint32_t link;
    float distance;
} Pending;

// Möller and Trumbore 1997.
static void walk_triangle(const vec3s *corners, uint32_t triangle, Walk *walk) {
    const vec3s *own = corners + (size_t)3 * triangle;
    vec3s first = glms_vec3_sub(own[1], own[0]), second = glms_vec3_sub(own[2], own[0]);
    vec3s offset = glms_vec3_sub(walk->origin, own[0]);
    vec3s p = glms_vec3_cross(walk->direction, second), q = glms_vec3_cross(offset, first);
    float scale = 1 / glms_vec3_dot(first, p), distance = glms_vec3_dot(second, q) * scale;
    float u = glms_vec3_dot(offset, p) * scale, v = glms_vec3_dot(walk->direction, q) * scale;
    if (u >= 0 && v >= 0 && u + v <= 1 && distance > 0 && distance < walk->distance) {
        walk->distance = distance;
        walk->triangle = triangle;
    }
}

// Where the ray enters the child's box; infinite if it does not.
static float child_distance(const BvhNode *node, int child, const Walk *walk) {
    const uint32_t bounds[3][2] = {
        {node->low_x, node->high_x}, {node->low_y, node->high_y}, {node->low_z, node->high_z}};
    float range[2] = {0, walk->distance};
    for (int axis = 0; axis < 3; axis++) {
        float inverse = 1 / walk->direction.raw[axis], planes[2];
        for (int end = 0; end < 2; end++) {
            float steps = (float)(bounds[axis][end ^ (inverse < 0)] >> 8 * child & 255);
            planes[end] = (node->origin[axis] - walk->origin.raw[axis] + node->scale[axis] * steps) * inverse;
        }
        range[0] = MAX(planes[0], range[0]);
        range[1] = MIN(planes[1], range[1]);
    }
    return range[0] <= range[1] ? range[0] : INFINITY;
}

void walk_tree(const Bvh *bvh, const vec3s *corners, bool any_hit, Walk *walk, WalkCounts *counts) {
    Pending stack[BVH_MAX_PENDING] = {{0, 0}};
    walk->triangle = NONE;
    counts->rays++;
    for (int size = 1; size > 0;) {
        Pending next = stack[--size];
        if (next.distance > walk->distance)
            continue;
        if (next.link & BVH_LEAF) {
            const uint32_t *items = bvh->items + ((next.link & ~BVH_LEAF) >> BVH_LEAF_COUNT_BITS);
            for (uint32_t i = 0; i <= next.link % BVH_MAX_LEAF_ITEMS; i++) {
                counts->triangles++;
                walk_triangle(corners, items[i], walk);
                if (any_hit && walk->triangle != NONE)
                    return;
            }
            continue;
        }
        counts->nodes++;
        const BvhNode *node = &bvh->nodes[next.link];
        for (int child = 3, bottom = size; child >= 0; child--) {
            float distance = child_distance(node, child, walk);
            if (distance == INFINITY)
                continue;
            int place = size++;
            for (; !any_hit && place > bottom && stack[place - 1].distance < distance; place--)
                stack[place] = stack[place - 1];
            stack[place] = (Pending){node->children[child], distance};
        }
    }
}
