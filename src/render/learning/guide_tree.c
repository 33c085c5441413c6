#include "render/learning/guide_tree.h"

#include "base/memory.h"

#include <stdlib.h>

enum { FEWEST_RECORDS = 8, MOST_DEPTH = 40 };

// Against positions, whose whole variance counts as 1. A right angle then parts a cell before its length
// does.
static const double NORMAL_WEIGHT = 8.0;

typedef struct Refinement {
    GuideTree *tree;
    double most_vertices; // in a cell
} Refinement;

// A record stands for all the vertices of its path.
static double vertices_count(const PathRecord *records, size_t count) {
    double vertices = 0;
    for (size_t i = 0; i < count; i++)
        vertices += records[i].vertices;
    return vertices;
}

// Moves the first child's records to the front, and returns their number.
static size_t partition(PathRecord *records, size_t count, uint32_t axis, float split) {
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        if (records[i].point[axis] < split) {
            PathRecord moved = records[i];
            records[i] = records[first];
            records[first++] = moved;
        }
    }
    return first;
}

// At the mean of the axis that varies most.
static GuideNode split_choose(const PathRecord *records, size_t count) {
    double means[GUIDE_AXES] = {0}, variances[GUIDE_AXES] = {0};
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < GUIDE_AXES; axis++)
            means[axis] += records[i].point[axis];
    for (int axis = 0; axis < GUIDE_AXES; axis++)
        means[axis] /= (double)count;
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < GUIDE_AXES; axis++)
            variances[axis] +=
                (records[i].point[axis] - means[axis]) * (records[i].point[axis] - means[axis]);
    double extent = (variances[0] + variances[1] + variances[2]) / (double)count;
    uint32_t best = 0;
    for (uint32_t axis = 1; axis < GUIDE_AXES; axis++) {
        variances[axis] *= axis < 3 ? 1 : NORMAL_WEIGHT * extent;
        best = variances[axis] > variances[best] ? axis : best;
    }
    return (GuideNode){(float)means[best], best};
}

static GuideNode leaf_of(uint32_t cell) {
    return (GuideNode){0, cell << GUIDE_AXIS_BITS | GUIDE_LEAF};
}

// Makes a leaf the parent of two, unless all its records are alike.
static void leaf_split(GuideTree *tree, GuideNode *leaf, PathRecord *records, size_t count) {
    GuideNode node = split_choose(records, count);
    size_t first = partition(records, count, node.link, node.split);
    if (first == 0 || first == count)
        return;
    uint32_t cell = leaf->link >> GUIDE_AXIS_BITS;
    CellOrigin origin = tree->origins[cell];
    tree->origins[cell].share = origin.share * (float)first / (float)count;
    tree->origins[tree->cell_count] = (CellOrigin){origin.parent, origin.share - tree->origins[cell].share};
    node.link |= tree->node_count << GUIDE_AXIS_BITS;
    tree->nodes[tree->node_count++] = *leaf;
    tree->nodes[tree->node_count++] = leaf_of(tree->cell_count++);
    *leaf = node;
}

static void node_refine(const Refinement *refinement, uint32_t index, PathRecord *records, size_t count,
                        unsigned depth) {
    GuideTree *tree = refinement->tree;
    GuideNode *node = &tree->nodes[index];
    if ((node->link & GUIDE_LEAF) == GUIDE_LEAF && count >= FEWEST_RECORDS && depth < MOST_DEPTH &&
        tree->cell_count < MOST_GUIDE_CELLS && vertices_count(records, count) > refinement->most_vertices)
        leaf_split(tree, node, records, count);
    uint32_t axis = node->link & GUIDE_LEAF, children = node->link >> GUIDE_AXIS_BITS;
    if (axis == GUIDE_LEAF)
        return;
    size_t first = partition(records, count, axis, node->split);
    node_refine(refinement, children, records, first, depth + 1);
    node_refine(refinement, children + 1, records + first, count - first, depth + 1);
}

bool guide_tree_refine(GuideTree *tree, PathRecord *records, size_t count, uint32_t cells, Error *error) {
    if (!tree->cell_count) {
        if (!(tree->nodes = memory_new((size_t)2 * MOST_GUIDE_CELLS, sizeof *tree->nodes, error)) ||
            !(tree->origins = memory_new(MOST_GUIDE_CELLS, sizeof *tree->origins, error)))
            return false;
        tree->nodes[0] = leaf_of(1);
        tree->node_count = 1;
        tree->cell_count = 2;
    }
    Refinement refinement = {tree,
                             1.5 * vertices_count(records, count) / cells}; // leaves end up two thirds full
    node_refine(&refinement, 0, records, count, 0);
    return true;
}

void guide_tree_free(GuideTree *tree) {
    free(tree->nodes);
    free(tree->origins);
    *tree = (GuideTree){0};
}
