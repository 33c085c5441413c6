// Merges 4-wide nodes into 8-wide ones. A node takes in the children of its largest child while they fit.
#include "bvh/box.h"
#include "bvh/bvh.h"
#include "shared/geometry.h"

#include <string.h>

typedef struct Child {
    Box box;
    uint32_t link;
} Child;

typedef struct Widening {
    const BvhNode *nodes;
    uint32_t first, count;
    WideNode *wide;
    uint32_t written;
} Widening;

// The node that a link names, or NULL for a leaf or another tree's node.
static const BvhNode *node_of(const Widening *widening, uint32_t link) {
    return link - widening->first < widening->count ? &widening->nodes[link - widening->first] : NULL;
}

static int children_count(const BvhNode *node) {
    int count = 0;
    for (int i = 0; i < 4; i++)
        count += node->children[i] != EMPTY_LEAF;
    return count;
}

// What a box holds is floats, so no rounding to the nearest one cuts any of it off.
static int children_list(const BvhNode *node, Child *children) {
    const uint32_t lows[3] = {node->low_x, node->low_y, node->low_z},
                   highs[3] = {node->high_x, node->high_y, node->high_z};
    int count = 0;
    for (int i = 0; i < 4; i++) {
        if (node->children[i] == EMPTY_LEAF)
            continue;
        Child *child = &children[count++];
        *child = (Child){.link = node->children[i]};
        for (int axis = 0; axis < 3; axis++) {
            double origin = node->origin[axis], scale = node->scale[axis];
            child->box.min[axis] = (float)(origin + scale * (lows[axis] >> 8 * i & 0xff));
            child->box.max[axis] = (float)(origin + scale * (highs[axis] >> 8 * i & 0xff));
        }
    }
    return count;
}

// The order, which is that for shadow rays, stays.
static int children_gather(const Widening *widening, const BvhNode *node, Child children[8]) {
    for (int count = children_list(node, children);;) {
        int best = -1, added = 0;
        for (int i = 0; i < count; i++) {
            const BvhNode *below = node_of(widening, children[i].link);
            if (below && count - 1 + children_count(below) <= 8 &&
                (best < 0 || box_area(children[i].box) > box_area(children[best].box))) {
                best = i;
                added = children_count(below);
            }
        }
        if (best < 0)
            return count;
        const BvhNode *opened = node_of(widening, children[best].link);
        memmove(children + best + added, children + best + 1, (count - best - 1) * sizeof *children);
        count += children_list(opened, children + best) - 1;
    }
}

static void node_widen(Widening *widening, const BvhNode *node, WideNode *wide) {
    Child children[8];
    int count = children_gather(widening, node, children);
    for (int i = 0; i < 8; i++) {
        Child child = i < count ? children[i] : (Child){box_empty(), EMPTY_LEAF};
        for (int axis = 0; axis < 3; axis++) {
            wide->bounds[axis][0][i] = child.box.min[axis];
            wide->bounds[axis][1][i] = child.box.max[axis];
        }
        wide->children[i] =
            node_of(widening, child.link) ? widening->first + widening->written++ : child.link;
    }
    for (int i = 0; i < count; i++)
        if (node_of(widening, children[i].link))
            node_widen(widening, node_of(widening, children[i].link),
                       &widening->wide[wide->children[i] - widening->first]);
}

uint32_t bvh_widen(const BvhNode *nodes, uint32_t first, uint32_t count, WideNode *wide) {
    Widening widening = {nodes, first, count, wide, count > 0};
    if (count)
        node_widen(&widening, nodes, wide);
    return widening.written;
}
