#include "base/memory.h"
#include "bvh/split.h"
#include "platform/parallel.h"

enum { BINNING_THREADS = 8, THREADED_LEAVES = 1 << 15 };

typedef struct Triangle {
    Lanes corners[3];
    Lanes slack; // more than the rounding of a point on an edge
} Triangle;

typedef struct Binning {
    const Span *span;
    const float *corners;
    BinGrid grid;
    size_t part_count;
    Bins *parts;
} Binning;

static Triangle triangle_of_leaf(const float *corners, const BinaryNode *leaf) {
    Triangle triangle = {0};
    for (size_t i = 0; i < 3; i++) {
        Lanes corner = lanes_of_point(corners + 9 * (size_t)leaf->left + 3 * i);
        triangle.corners[i] = corner;
        triangle.slack = lanes_max(triangle.slack, lanes_max(corner, -corner) * 0x1p-20f);
    }
    return triangle;
}

// Boxes around the parts of the triangle that lie in `box` on either side of the plane. One may be empty.
static inline void triangle_cut(const Triangle *triangle, Box box, int axis, float plane, Box pieces[2]) {
    Box left = box_empty(), right = box_empty();
    for (int i = 0; i < 3; i++) {
        Lanes from = triangle->corners[i], to = triangle->corners[i == 2 ? 0 : i + 1];
        float start = triangle->corners[i][axis], end = triangle->corners[i == 2 ? 0 : i + 1][axis];
        if (start <= plane)
            left = box_with_point(left, from);
        if (start >= plane)
            right = box_with_point(right, from);
        if ((start < plane && end > plane) || (start > plane && end < plane)) {
            Lanes point = from + (to - from) * ((plane - start) / (end - start));
            Box crossing = {point - triangle->slack, point + triangle->slack};
            left = box_union(left, crossing);
            right = box_union(right, crossing);
        }
    }
    IntLanes on_axis = (IntLanes){0, 1, 2, 3} == axis;
    Lanes planes = (Lanes){0} + plane;
    pieces[0] = box_intersection(left, (Box){box.min, lanes_select(on_axis, planes, box.max)});
    pieces[1] = box_intersection(right, (Box){lanes_select(on_axis, planes, box.min), box.max});
}

static float bin_grid_plane(const BinGrid *grid, int axis, int bin) {
    return grid->origin[axis] + (float)bin / grid->bins_per_unit[axis];
}

static void bins_add_leaf(Bins *bins, const BinGrid *grid, const float *corners, const BinaryNode *leaf) {
    Box box = binary_node_box(leaf);
    IntLanes first = bin_grid_locate(grid, box.min), last = bin_grid_locate(grid, box.max);
    IntLanes differ = first != last;
    Triangle triangle = {0};
    if (differ[0] | differ[1] | differ[2])
        triangle = triangle_of_leaf(corners, leaf);
    for (int axis = 0; axis < 3; axis++) {
        Box *boxes = bins->boxes[axis], pieces[2] = {box, box};
        for (int bin = first[axis]; bin < last[axis]; bin++) {
            triangle_cut(&triangle, pieces[1], axis, bin_grid_plane(grid, axis, bin + 1), pieces);
            boxes[bin] = box_union(boxes[bin], pieces[0]);
        }
        boxes[last[axis]] = box_union(boxes[last[axis]], pieces[1]);
        bins->starts[axis][first[axis]]++;
        bins->ends[axis][last[axis]]++;
    }
}

static void binning_run_part(void *context, size_t part) {
    const Binning *binning = context;
    size_t count = binning->span->count, end = count * (part + 1) / binning->part_count;
    bins_clear(&binning->parts[part], binning->grid.count);
    for (size_t i = count * part / binning->part_count; i < end; i++)
        bins_add_leaf(&binning->parts[part], &binning->grid, binning->corners, &binning->span->leaves[i]);
}

Split split_find_spatial(const Span *span, const float *corners) {
    Bins parts[BINNING_THREADS];
    BinGrid grid = bin_grid_make(span->bounds, (int)MIN(SPLIT_MAX_BINS, 4 + span->count / 4));
    Binning binning = {span, corners, grid, span->count > THREADED_LEAVES ? BINNING_THREADS : 1, parts};
    parallel_for(binning.part_count, binning_run_part, &binning);
    for (size_t part = 1; part < binning.part_count; part++)
        for (int axis = 0; axis < 3; axis++)
            for (int bin = 0; bin < grid.count; bin++) {
                parts->boxes[axis][bin] = box_union(parts->boxes[axis][bin], parts[part].boxes[axis][bin]);
                parts->starts[axis][bin] += parts[part].starts[axis][bin];
                parts->ends[axis][bin] += parts[part].ends[axis][bin];
            }
    return bins_choose_split(parts, &grid, span);
}

enum Side { LEFT, RIGHT, BOTH };

// Where a leaf that crosses the plane costs least. Updates the split if it stays whole.
static enum Side split_place_crossing_leaf(Split *split, Box box) {
    float areas[2] = {box_area(split->boxes[LEFT]), box_area(split->boxes[RIGHT])}, extra[2];
    for (int side = LEFT; side <= RIGHT; side++)
        extra[side] =
            (box_area(box_union(split->boxes[side], box)) - areas[side]) * split->counts[side] - areas[!side];
    enum Side side = extra[LEFT] <= extra[RIGHT] ? LEFT : RIGHT;
    if (!(extra[side] < 0) || split->counts[!side] <= 1)
        return BOTH;
    split->boxes[side] = box_union(split->boxes[side], box);
    split->counts[!side]--;
    return side;
}

void split_apply_spatial(const Span *span, const Split *split, const float *corners, Span sides[2]) {
    Split running = *split;
    BinaryNode *leaves = span->leaves;
    int axis = split->axis;
    float plane = bin_grid_plane(&split->grid, axis, split->bin);
    uint32_t left_count = 0, count = span->count;
    for (uint32_t i = 0; i < span->count; i++) {
        BinaryNode leaf = leaves[i];
        Box box = binary_node_box(&leaf);
        enum Side side = leaf.max[axis] <= plane ? LEFT : RIGHT;
        if (leaf.min[axis] < plane && leaf.max[axis] > plane)
            side = split_place_crossing_leaf(&running, box);
        if (side == BOTH) {
            Triangle triangle = triangle_of_leaf(corners, &leaf);
            Box pieces[2];
            triangle_cut(&triangle, box, axis, plane, pieces);
            side = box_is_empty(pieces[LEFT]) ? RIGHT : LEFT;
            if (side == LEFT && !box_is_empty(pieces[RIGHT]) && count < span->count + span->room) {
                leaves[count++] = binary_node_make(pieces[RIGHT], leaf.left, NONE);
                leaf = binary_node_make(pieces[LEFT], leaf.left, NONE);
            }
        }
        leaves[i] = leaves[left_count];
        leaves[left_count] = leaf;
        left_count += side == LEFT;
    }
    sides[0] = span_measure(leaves, left_count);
    sides[1] = span_measure(leaves + left_count, count - left_count);
}
