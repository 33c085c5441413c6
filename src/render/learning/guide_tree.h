// The guide's k-d tree over positions and normals. It is cut finer wherever paths are many.
#pragma once

#include "base/error.h"
#include "shared/learning.h"

#include <stddef.h>

// Each takes 33 KB for learning, and 4 KB in every stage. With the photons, that stays within 256 MiB.
enum { MOST_GUIDE_CELLS = 2816 };

// Zeroed, it has no cells.
typedef struct GuideTree {
    GuideNode *nodes;
    CellOrigin *origins; // of each cell, in the tree before the last refinement
    uint32_t node_count, cell_count;
} GuideTree;

// Cuts the cells that hold more than their share of the records, for about `cells` in all. It reorders the
// records. Each cell must be its own origin before.
bool guide_tree_refine(GuideTree *tree, PathRecord *records, size_t count, uint32_t cells, Error *error);

void guide_tree_free(GuideTree *tree);
