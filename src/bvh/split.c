#include "bvh/split.h"

#include "base/memory.h"

static Span span_empty(BinaryNode *leaves) {
    return (Span){.leaves = leaves, .bounds = box_empty(), .centers = box_empty()};
}

static inline void span_add(Span *span, Box box) {
    span->bounds = box_union(span->bounds, box);
    span->centers = box_with_point(span->centers, box_center(box));
    span->count++;
}

Span span_measure(BinaryNode *leaves, uint32_t count) {
    Span span = span_empty(leaves);
    for (uint32_t i = 0; i < count; i++)
        span_add(&span, binary_node_box(&leaves[i]));
    return span;
}

BinGrid bin_grid_make(Box box, int count) {
    const Lanes thinnest = (Lanes){0} + 1e-30f;
    Lanes size = box.max - box.min;
    Lanes bins_per_unit = (float)count / lanes_max(size, thinnest);
    return (BinGrid){box.min, lanes_select(size > thinnest, bins_per_unit, (Lanes){0}), count};
}

void bins_clear(Bins *bins, int count) {
    for (int axis = 0; axis < 3; axis++)
        for (int bin = 0; bin < count; bin++) {
            bins->boxes[axis][bin] = box_empty();
            bins->starts[axis][bin] = bins->ends[axis][bin] = 0;
        }
}

Split bins_choose_split(const Bins *bins, const BinGrid *grid, const Span *span) {
    Split best = {.cost = INFINITY, .grid = *grid};
    for (int axis = 0; axis < 3; axis++) {
        Box rights[SPLIT_MAX_BINS], right = box_empty(), left = box_empty();
        for (int bin = grid->count - 1; bin > 0; bin--)
            rights[bin] = right = box_union(right, bins->boxes[axis][bin]);
        uint32_t left_count = 0, right_count = span->count;
        for (int bin = 1; bin < grid->count; bin++) {
            left = box_union(left, bins->boxes[axis][bin - 1]);
            left_count += bins->starts[axis][bin - 1];
            right_count -= bins->ends[axis][bin - 1];
            float cost = box_area(left) * left_count + box_area(rights[bin]) * right_count;
            bool fits = left_count + right_count <= span->count + span->room;
            if (cost < best.cost && left_count && right_count && fits)
                best = (Split){cost, axis, bin, *grid, {left, rights[bin]}, {left_count, right_count}};
        }
    }
    return best;
}

Split split_find_by_centers(const Span *span) {
    BinGrid grid = bin_grid_make(span->centers, (int)MIN(SPLIT_MAX_BINS, 3 + span->count / 4));
    Bins bins;
    bins_clear(&bins, grid.count);
    for (uint32_t i = 0; i < span->count; i++) {
        Box box = binary_node_box(&span->leaves[i]);
        IntLanes bin = bin_grid_locate(&grid, box_center(box));
        for (int axis = 0; axis < 3; axis++) {
            bins.boxes[axis][bin[axis]] = box_union(bins.boxes[axis][bin[axis]], box);
            bins.starts[axis][bin[axis]]++;
            bins.ends[axis][bin[axis]]++;
        }
    }
    return bins_choose_split(&bins, &grid, span);
}

void split_apply_by_centers(const Span *span, const Split *split, Span sides[2]) {
    BinaryNode *leaves = span->leaves;
    uint32_t left_count = 0;
    // Swapping every leaf is faster than a branch that cannot be predicted.
    for (uint32_t i = 0; i < span->count; i++) {
        BinaryNode leaf = leaves[i];
        IntLanes bin = bin_grid_locate(&split->grid, box_center(binary_node_box(&leaf)));
        leaves[i] = leaves[left_count];
        leaves[left_count] = leaf;
        left_count += bin[split->axis] < split->bin;
    }
    sides[0] = span_measure(leaves, left_count);
    sides[1] = span_measure(leaves + left_count, span->count - left_count);
}
