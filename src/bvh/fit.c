// Fits the boxes of 4-wide nodes: to their children when a tree is built, and to triangles that have moved.
#include "base/memory.h"
#include "bvh/binary_tree.h"
#include "platform/parallel.h"

#include <stdlib.h>

// In grid steps. A little over the promised 1/64, for the rounding here.
static const double MARGIN = 1.0 / 62;

static float round_down(double value) {
    float nearest = (float)value;
    return nearest <= value ? nearest : nextafterf(nearest, -INFINITY);
}

void bvh_node_quantize(BvhNode *node, const Box *boxes, int count) {
    Box all = boxes[0];
    for (int i = 1; i < count; i++)
        all = box_union(all, boxes[i]);
    Lanes size = all.max - all.min;
    double longest = MAX(size[0], MAX(size[1], size[2]));
    uint32_t *lows[3] = {&node->low_x, &node->low_y, &node->low_z};
    uint32_t *highs[3] = {&node->high_x, &node->high_y, &node->high_z};
    for (int axis = 0; axis < 3; axis++) {
        double min = all.min[axis], max = all.max[axis];
        // A flat box still needs a step that its size and place do not round away.
        double least_step = longest * 0x1p-20 + fabs(min) * 0x1p-26 + 1e-30;
        double step = MAX((max - min) / 255, least_step);
        float origin = round_down(min - 2 * MARGIN * step);
        float scale = (float)MAX(step, (max - origin) / (255 - 2 * MARGIN));
        double steps_per_unit = 1.0 / scale;
        uint32_t low = 0, high = 0;
        for (int i = 0; i < 4; i++) {
            uint32_t first = 255, last = 0;
            if (i < count) {
                first = (uint32_t)(((double)boxes[i].min[axis] - origin) * steps_per_unit - MARGIN);
                last = (uint32_t)(((double)boxes[i].max[axis] - origin) * steps_per_unit + MARGIN) + 1;
            }
            low |= first << 8 * i;
            high |= last << 8 * i;
        }
        node->origin[axis] = origin;
        node->scale[axis] = scale;
        *lows[axis] = low;
        *highs[axis] = high;
    }
}

enum { CHUNK_NODES = 4096 }; // for one thread at a time

// A refitted tree may be this many times looser than it was in its own pose.
static const double MOST_LOOSENING = 2;

struct BvhTopology {
    Bvh bvh;
    double looseness;
};

// A node's children in the new pose. Those that hold nothing have empty boxes.
typedef struct Family {
    Box boxes[4];
    uint32_t children[4];
    float triangle_area; // summed over the boxes of the triangles in its leaves
} Family;

typedef struct Refit {
    const Bvh *shape;
    const float *corners;
    Family *families;
    Bvh *bvh;
} Refit;

// Shortens the leaf to the triangles that are of use in this pose.
static void leaf_measure(const Refit *refit, Family *family, int child) {
    uint32_t leaf = family->children[child], first = bvh_leaf_first(leaf), kept = 0;
    for (uint32_t i = 0; i <= (leaf & (BVH_MAX_LEAF_ITEMS - 1)); i++) {
        uint32_t item = refit->shape->items[first + i];
        Box box = triangle_box(refit->corners + 9 * (size_t)item);
        if (box_is_empty(box))
            continue;
        refit->bvh->items[first + kept++] = item;
        family->boxes[child] = box_union(family->boxes[child], box);
        family->triangle_area += box_area(box);
    }
    if (kept)
        family->children[child] = BVH_LEAF | first << BVH_LEAF_COUNT_BITS | (kept - 1);
}

static void leaves_measure(void *context, size_t chunk) {
    const Refit *refit = context;
    for (size_t n = chunk * CHUNK_NODES; n < MIN((chunk + 1) * CHUNK_NODES, refit->shape->node_count); n++) {
        const BvhNode *node = &refit->shape->nodes[n];
        Family *family = &refit->families[n];
        for (int i = 0; i < 4; i++) {
            family->boxes[i] = box_empty();
            family->children[i] = bvh_child_is_used(node, i) ? node->children[i] : NONE;
            if (family->children[i] != NONE && family->children[i] & BVH_LEAF)
                leaf_measure(refit, family, i);
        }
    }
}

static Box family_box(const Family *family) {
    const Box *boxes = family->boxes;
    return box_union(box_union(boxes[0], boxes[1]), box_union(boxes[2], boxes[3]));
}

// Children lie after their parents, so this goes backwards. Returns the looseness: the area of all boxes over
// that of the triangles' own, which no change of scale affects.
static double branches_measure(const Refit *refit) {
    double all = 0, triangles = 0;
    for (size_t n = refit->shape->node_count; n-- > 0;) {
        Family *family = &refit->families[n];
        for (int i = 0; i < 4; i++) {
            if (!(family->children[i] & BVH_LEAF))
                family->boxes[i] = family_box(&refit->families[family->children[i]]);
            all += box_is_empty(family->boxes[i]) ? 0 : box_area(family->boxes[i]);
        }
        triangles += family->triangle_area;
    }
    return triangles > 0 ? all / triangles : 0;
}

// A node that holds nothing stays zero, and no parent names it.
static void nodes_write(void *context, size_t chunk) {
    const Refit *refit = context;
    for (size_t n = chunk * CHUNK_NODES; n < MIN((chunk + 1) * CHUNK_NODES, refit->shape->node_count); n++) {
        Family family = refit->families[n];
        int count = 0;
        for (int i = 0; i < 4; i++) {
            family.boxes[count] = family.boxes[i];
            family.children[count] = family.children[i];
            count += !box_is_empty(family.boxes[i]);
        }
        if (!count)
            continue;
        bvh_node_quantize(&refit->bvh->nodes[n], family.boxes, count);
        for (int i = 0; i < 4; i++)
            refit->bvh->nodes[n].children[i] = family.children[i < count ? i : 0];
    }
}

// Leaves the tree empty if no triangle is of use.
static bool boxes_refit(const Bvh *shape, const float *corners, Bvh *bvh, double *looseness, Error *error) {
    *bvh = (Bvh){0};
    *looseness = 0;
    Refit refit = {shape, corners, memory_new(shape->node_count, sizeof(Family), error), bvh};
    bool ok = refit.families && (bvh->nodes = memory_new(shape->node_count, sizeof(BvhNode), error)) &&
              (bvh->items = memory_copy(shape->items, shape->item_count, sizeof(uint32_t), error));
    Box all = box_empty();
    size_t chunks = ((size_t)shape->node_count + CHUNK_NODES - 1) / CHUNK_NODES;
    if (ok && chunks) {
        parallel_for(chunks, leaves_measure, &refit);
        *looseness = branches_measure(&refit);
        parallel_for(chunks, nodes_write, &refit);
        all = family_box(refit.families);
    }
    if (box_is_empty(all)) {
        bvh_free(bvh);
    } else {
        bvh->node_count = shape->node_count;
        bvh->item_count = shape->item_count;
        bvh->bounds = (Bounds){{all.min[0], all.min[1], all.min[2]}, {all.max[0], all.max[1], all.max[2]}};
    }
    free(refit.families);
    return ok;
}

BvhTopology *bvh_topology_create(const float *corners, size_t count, Error *error) {
    BvhTopology *topology = memory_new(1, sizeof *topology, error);
    Bvh fitted = {0};
    if (!topology || !bvh_build_keeping_all(corners, count, &topology->bvh, error) ||
        !boxes_refit(&topology->bvh, corners, &fitted, &topology->looseness, error))
        bvh_topology_destroy(&topology);
    bvh_free(&fitted);
    return topology;
}

bool bvh_refit(const BvhTopology *topology, const float *corners, Bvh *bvh, Error *error) {
    double looseness;
    if (!boxes_refit(&topology->bvh, corners, bvh, &looseness, error))
        return false;
    if (looseness <= MOST_LOOSENING * topology->looseness)
        return true;
    bvh_free(bvh);
    return bvh_build_triangles(corners, topology->bvh.item_count, BVH_EFFORT_QUICK, bvh, error);
}

void bvh_topology_destroy(BvhTopology **topology) {
    if (*topology)
        bvh_free(&(*topology)->bvh);
    free(*topology);
    *topology = NULL;
}
