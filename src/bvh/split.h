// Ways to divide a run of leaves in two, rated by the surface area heuristic (SAH).
#pragma once

#include "bvh/binary_tree.h"

enum { SPLIT_MAX_BINS = 32 };

// A run of leaves that is to become a subtree.
typedef struct Span {
    BinaryNode *leaves;
    uint32_t count;
    uint32_t room; // free places after them, for pieces of triangles
    Box bounds, centers;
} Span;

// Equal slices of a box along each axis.
typedef struct BinGrid {
    Lanes origin, bins_per_unit;
    int count;
} BinGrid;

typedef struct Bins {
    Box boxes[3][SPLIT_MAX_BINS];
    uint32_t starts[3][SPLIT_MAX_BINS], ends[3][SPLIT_MAX_BINS]; // leaves whose first and last bin this is
} Bins;

typedef struct Split {
    float cost; // the sum over both sides of area times count; infinite if no split was found
    int axis;
    int bin; // the first of the right side
    BinGrid grid;
    Box boxes[2];
    uint32_t counts[2];
} Split;

static inline IntLanes bin_grid_locate(const BinGrid *grid, Lanes point) {
    Lanes last = (Lanes){0} + (float)(grid->count - 1);
    return __builtin_convertvector(lanes_min((point - grid->origin) * grid->bins_per_unit, last), IntLanes);
}

BinGrid bin_grid_make(Box box, int count);

void bins_clear(Bins *bins, int count);

// The cheapest plane that cuts no more leaves than the span has room for.
Split bins_choose_split(const Bins *bins, const BinGrid *grid, const Span *span);

Span span_measure(BinaryNode *leaves, uint32_t count);

// The best plane between the centres of the leaves (Wald 2007).
Split split_find_by_centers(const Span *span);

void split_apply_by_centers(const Span *span, const Split *split, Span sides[2]);

// The best plane through the triangles, which are cut where that pays (Stich et al. 2009).
Split split_find_spatial(const Span *span, const float *corners);

// May leave one side empty. The span's leaves are then as they were, but for their order.
void split_apply_spatial(const Span *span, const Split *split, const float *corners, Span sides[2]);
