// Checks the promises of bvh.h and bvh_node.h on ordinary and on hostile input.
#include "base/memory.h"
#include "bvh/bvh.h"
#include "check.h"
#include "platform/parallel.h"
#include "walk.h"

#include <float.h>
#include <string.h>

typedef void Shape(size_t index, uint64_t *random, float corners[9]);

static float random_unit(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (float)(*state >> 40) * 0x1p-24f;
}

static void scatter(uint64_t *random, float place, float spread, float size, float corners[9]) {
    for (int axis = 0; axis < 3; axis++) {
        float center = place + spread * random_unit(random);
        for (int corner = 0; corner < 3; corner++)
            corners[3 * corner + axis] = center + size * (random_unit(random) + (corner == axis ? 2 : 0));
    }
}

static void shape_soup(size_t index, uint64_t *random, float corners[9]) {
    scatter(random, -1, 2, index % 64 ? 0.01f : 0.5f, corners);
}

static void shape_far_away(size_t index, uint64_t *random, float corners[9]) {
    scatter(random, index % 2 ? 1e6f : -9e14f, 50, index % 2 ? 0.5f : 1e9f, corners);
}

static void shape_exponential(size_t index, uint64_t *random, float corners[9]) {
    float size = ldexpf(1, (int)(index % 170) - 124);
    scatter(random, size, 0, size / 4, corners);
}

// Each holds all smaller ones, which tempts the SAH to peel them off one by one.
static void shape_nested(size_t index, uint64_t *random, float corners[9]) {
    scatter(random, 0, 0, ldexpf(1, 46 - (int)MIN(index, 105)), corners);
}

static void shape_identical(size_t index, uint64_t *random, float corners[9]) {
    (void)index;
    *random = 0;
    scatter(random, 0, 1, 1, corners);
}

static void shape_flat(size_t index, uint64_t *random, float corners[9]) {
    shape_soup(index, random, corners);
    corners[1] = corners[4] = corners[7] = index % 2 ? 0 : 3;
}

// Small triangles, crossed by a few long slivers whose boxes are nearly empty.
static void shape_slivers(size_t index, uint64_t *random, float corners[9]) {
    scatter(random, -1, 2, 0.01f, corners);
    for (int axis = 0; index % 100 == 0 && axis < 3; axis++)
        corners[axis] = -corners[axis];
}

// Where floats are coarse, so that a cut which rounds inwards loses part of an edge.
static void shape_far_slivers(size_t index, uint64_t *random, float corners[9]) {
    shape_slivers(index % 10, random, corners);
    for (int i = 0; i < 9; i++)
        corners[i] = 4 * corners[i] + 300000;
}

// Exponential along each axis in turn, which leads the SAH deeper than the stack.
static void shape_spokes(size_t index, uint64_t *random, float corners[9]) {
    float reach = ldexpf(1, 48 - (int)MIN(index / 3, 115));
    scatter(random, 0, 0, reach / 1024, corners);
    for (size_t i = index % 3; i < 9; i += 3)
        corners[i] += reach;
}

static float *triangles_make(Shape *shape, size_t count) {
    Error error;
    float *corners = memory_new(count, 9 * sizeof(float), &error);
    require_ok(corners);
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++)
        shape(i, &random, corners + 9 * i);
    return corners;
}

static uint32_t leaf_count(uint32_t link) {
    return (link & (BVH_MAX_LEAF_ITEMS - 1)) + 1;
}

static void child_steps(const BvhNode *node, int child, int axis, uint32_t *low, uint32_t *high) {
    *low = (uint32_t[]){node->low_x, node->low_y, node->low_z}[axis] >> 8 * child & 255;
    *high = (uint32_t[]){node->high_x, node->high_y, node->high_z}[axis] >> 8 * child & 255;
}

// Whether the point lies in the child's box with the promised margin.
static bool child_holds(const BvhNode *node, int child, const double point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        uint32_t low, high;
        child_steps(node, child, axis, &low, &high);
        double steps = (point[axis] - node->origin[axis]) / node->scale[axis];
        if (!(steps >= low + 1.0 / 64 && steps <= high - 1.0 / 64))
            return false;
    }
    return true;
}

// Whether a walk that enters only boxes around the point comes to the item.
static bool tree_leads_to(const Bvh *bvh, uint32_t link, const double point[3], uint32_t item) {
    if (link & BVH_LEAF) {
        for (uint32_t i = 0; i < leaf_count(link); i++)
            if (bvh->items[bvh_leaf_first(link) + i] == item)
                return true;
        return false;
    }
    const BvhNode *node = &bvh->nodes[link];
    for (int i = 0; i < 4; i++)
        if (child_holds(node, i, point) && tree_leads_to(bvh, node->children[i], point, item))
            return true;
    return false;
}

typedef struct Census {
    uint32_t nodes, items, largest_leaf;
} Census;

static void check_subtree(const Bvh *bvh, uint32_t link, uint32_t pending, Census *census) {
    if (link & BVH_LEAF) {
        assert_true(bvh_leaf_first(link) + leaf_count(link) <= bvh->item_count);
        census->items += leaf_count(link);
        census->largest_leaf = MAX(census->largest_leaf, leaf_count(link));
        return;
    }
    require(link < bvh->node_count, "node %u does not exist", link);
    census->nodes++;
    const BvhNode *node = &bvh->nodes[link];
    int used = 1;
    while (used < 4 && node->children[used] != node->children[0])
        used++;
    assert_true(pending + used <= BVH_MAX_PENDING);
    for (int axis = 0; axis < 3; axis++) {
        assert_true(isnormal(node->scale[axis]) && node->scale[axis] > 0 && isfinite(node->origin[axis]));
        for (int i = used; i < 4; i++) {
            uint32_t low, high;
            child_steps(node, i, axis, &low, &high);
            assert_true(low == 255 && high == 0 && node->children[i] == node->children[0]);
        }
    }
    for (int i = 0; i < used; i++)
        check_subtree(bvh, node->children[i], pending + used - 1, census);
}

static Census check_structure(const Bvh *bvh) {
    Census census = {0};
    check_subtree(bvh, 0, 0, &census);
    assert_int_equal(census.nodes, bvh->node_count);
    assert_int_equal(census.items, bvh->item_count);
    return census;
}

// Looks for the triangle all along its edges, where its boxes are tightest.
static void check_triangle_is_found(const Bvh *bvh, const float *corners, uint32_t item) {
    const float *own = corners + (size_t)9 * item;
    enum { STEPS = 16 };
    for (int u = 0; u <= STEPS; u++)
        for (int v = 0; u + v <= STEPS; v += u ? MAX(STEPS - u, 1) : 1) {
            double point[3];
            for (int axis = 0; axis < 3; axis++) {
                point[axis] = ((double)(STEPS - u - v) * own[axis] + (double)u * own[3 + axis] +
                               (double)v * own[6 + axis]) /
                              STEPS;
                assert_true(point[axis] >= bvh->bounds.min[axis] && point[axis] <= bvh->bounds.max[axis]);
            }
            require(tree_leads_to(bvh, 0, point, item), "triangle %u is lost at (%d, %d)", item, u, v);
        }
}

static void check_shape(Shape *shape, uint32_t count) {
    float *corners = triangles_make(shape, count);
    for (BvhEffort effort = BVH_EFFORT_QUICK; effort <= BVH_EFFORT_THOROUGH; effort++) {
        Error error;
        Bvh bvh;
        require_ok(bvh_build_triangles(corners, count, effort, &bvh, &error));
        check_structure(&bvh);
        assert_in_range(bvh.item_count, count, effort == BVH_EFFORT_QUICK ? count : count + count * 3 / 10);
        for (uint32_t item = 0; item < count; item += 1 + 2 * (count / 4000))
            check_triangle_is_found(&bvh, corners, item);
        bvh_free(&bvh);
    }
    free(corners);
}

static void test_every_small_count(void **state) {
    (void)state;
    for (uint32_t count = 1; count < 70; count++)
        check_shape(shape_soup, count);
}

static void test_enough_for_threads(void **state) {
    (void)state;
    check_shape(shape_soup, 70000);
}

static void test_hostile_shapes(void **state) {
    (void)state;
    Shape *shapes[] = {shape_far_away, shape_exponential, shape_nested, shape_identical,
                       shape_flat,     shape_far_slivers, shape_spokes};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        check_shape(shapes[i], 348);
        check_shape(shapes[i], 1500);
    }
}

static void test_unusable_triangles_are_left_out(void **state) {
    (void)state;
    enum { COUNT = 70000 };
    const float bad[] = {NAN, INFINITY, -INFINITY, FLT_MAX, -2e15f};
    const float line[9] = {0, 0, 0, 1, 2, 3, 2, 4, 6};
    float *corners = triangles_make(shape_soup, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        if (i % 7 < COUNT_OF(bad))
            corners[9 * i + i % 9] = bad[i % 7];
        else if (i % 7 == 5)
            memcpy(corners + 9 * i, line, sizeof(line));
    Error error;
    Bvh bvh;
    require_ok(bvh_build_triangles(corners, COUNT, BVH_EFFORT_QUICK, &bvh, &error));
    assert_int_equal(check_structure(&bvh).items, COUNT / 7);
    for (uint32_t item = 6; item < COUNT; item += 7)
        check_triangle_is_found(&bvh, corners, item);
    bvh_free(&bvh);
    for (size_t count = 0; count <= 6; count += 6) {
        require_ok(bvh_build_triangles(corners, count, BVH_EFFORT_THOROUGH, &bvh, &error));
        assert_int_equal(bvh.node_count + bvh.item_count, 0);
        bvh_free(&bvh);
    }
    assert_false(bvh_build_triangles(corners, (size_t)BVH_MAX_ITEMS + 1, BVH_EFFORT_QUICK, &bvh, &error));
    free(corners);
}

static void test_boxes_get_a_leaf_each(void **state) {
    (void)state;
    enum { COUNT = 500, UNUSABLE = 3 };
    Bounds boxes[COUNT];
    uint64_t random = 2;
    for (int i = 0; i < COUNT; i++)
        for (int axis = 0; axis < 3; axis++) {
            boxes[i].min[axis] = i % 5 ? random_unit(&random) : 0;
            boxes[i].max[axis] = boxes[i].min[axis] + (float)(i % 3);
        }
    boxes[0].max[1] = -1;
    boxes[1].min[2] = NAN;
    boxes[2].max[0] = INFINITY;
    Error error;
    Bvh bvh;
    require_ok(bvh_build_boxes(boxes, COUNT, &bvh, &error));
    assert_int_equal(check_structure(&bvh).largest_leaf, 1);
    assert_int_equal(bvh.item_count, COUNT - UNUSABLE);
    for (uint32_t i = UNUSABLE; i < COUNT; i++) {
        assert_true(tree_leads_to(&bvh, 0, (double[]){boxes[i].min[0], boxes[i].min[1], boxes[i].min[2]}, i));
        assert_true(tree_leads_to(&bvh, 0, (double[]){boxes[i].max[0], boxes[i].max[1], boxes[i].max[2]}, i));
    }
    bvh_free(&bvh);
}

static void test_thorough_tree_saves_work(void **state) {
    (void)state;
    enum { COUNT = 8000, RAYS = 3000 };
    float *corners = triangles_make(shape_slivers, COUNT);
    Error error;
    Bvh trees[2];
    WalkCounts counts[2] = {{0}};
    for (BvhEffort effort = BVH_EFFORT_QUICK; effort <= BVH_EFFORT_THOROUGH; effort++)
        require_ok(bvh_build_triangles(corners, COUNT, effort, &trees[effort], &error));
    uint64_t random = 3;
    int hits = 0;
    for (int ray = 0; ray < RAYS; ray++) {
        Walk walks[2] = {{.distance = INFINITY}};
        for (int axis = 0; axis < 3; axis++) {
            walks[0].origin.raw[axis] = 2 * random_unit(&random) - 1;
            walks[0].direction.raw[axis] = 2 * random_unit(&random) - 1;
        }
        walks[1] = walks[0];
        for (int i = 0; i < 2; i++)
            walk_tree(&trees[i], (const vec3s *)corners, false, &walks[i], &counts[i]);
        assert_int_equal(walks[0].triangle, walks[1].triangle);
        hits += walks[0].triangle != NONE;
    }
    assert_true(hits > RAYS / 10);
    uint64_t quick = counts[0].nodes + counts[0].triangles, thorough = counts[1].nodes + counts[1].triangles;
    assert_in_range(quick, RAYS, RAYS * COUNT / 100);
    assert_in_range(thorough, RAYS, quick * 9 / 10);
    bvh_free(&trees[0]);
    bvh_free(&trees[1]);
    free(corners);
}

enum { RACE_TRIANGLES = 40000, RACE_BUILDS = 3 };

typedef struct Race {
    float *corners;
    Bvh trees[RACE_BUILDS];
    bool built[RACE_BUILDS];
} Race;

static void race_build(void *context, size_t index) {
    Race *race = context;
    Error error;
    race->built[index] =
        bvh_build_triangles(race->corners, RACE_TRIANGLES, BVH_EFFORT_THOROUGH, &race->trees[index], &error);
}

// Builds that compete for the cores share their work out differently.
static void test_threads_do_not_change_the_tree(void **state) {
    (void)state;
    Race race = {.corners = triangles_make(shape_soup, RACE_TRIANGLES)};
    parallel_for(RACE_BUILDS, race_build, &race);
    const Bvh *first = &race.trees[0];
    for (int i = RACE_BUILDS - 1; i >= 0; i--) {
        const Bvh *tree = &race.trees[i];
        require(race.built[i] && tree->node_count == first->node_count &&
                    tree->item_count == first->item_count,
                "build %d differs in size", i);
        assert_memory_equal(tree->nodes, first->nodes, first->node_count * sizeof(BvhNode));
        assert_memory_equal(tree->items, first->items, first->item_count * sizeof(uint32_t));
        bvh_free(&race.trees[i]);
    }
    free(race.corners);
}

// The same triangles are sheared, which keeps the topology, or dealt out anew, which must not.
static void test_a_refitted_tree_holds_the_new_pose(void **state) {
    (void)state;
    enum { COUNT = 3000, FLAT_AT_REST = 7, BROKEN = 11 };
    float *rest = triangles_make(shape_soup, COUNT), *posed = triangles_make(shape_soup, COUNT);
    memcpy(rest + (size_t)9 * FLAT_AT_REST, rest + (size_t)9 * FLAT_AT_REST + 3, sizeof(float[3]));
    Error error;
    BvhTopology *topology = bvh_topology_create(rest, COUNT, &error);
    require_ok(topology);
    for (int shuffled = 0; shuffled < 2; shuffled++) {
        if (shuffled) {
            uint64_t random = 5;
            for (size_t i = 0; i < COUNT; i++)
                shape_soup(i, &random, posed + 9 * i);
        }
        for (size_t i = 0; i < (size_t)9 * COUNT; i += 3)
            posed[i] = 100 * (posed[i] + 0.3f * posed[i + 1]), posed[i + 1] *= 100, posed[i + 2] *= 100;
        posed[(size_t)9 * BROKEN] = NAN;
        Bvh bvh;
        require_ok(bvh_refit(topology, posed, &bvh, &error));
        Census census = {0};
        check_subtree(&bvh, 0, 0, &census);
        assert_int_equal(census.items, COUNT - 1);
        assert_int_equal(bvh.item_count, COUNT - shuffled); // only a new tree has no gap for the broken one
        for (uint32_t item = 0; item < COUNT; item++)
            if (item != BROKEN)
                check_triangle_is_found(&bvh, posed, item);
        bvh_free(&bvh);
    }
    bvh_topology_destroy(&topology);
    free(rest);
    free(posed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_small_count),
        cmocka_unit_test(test_enough_for_threads),
        cmocka_unit_test(test_hostile_shapes),
        cmocka_unit_test(test_unusable_triangles_are_left_out),
        cmocka_unit_test(test_boxes_get_a_leaf_each),
        cmocka_unit_test(test_thorough_tree_saves_work),
        cmocka_unit_test(test_threads_do_not_change_the_tree),
        cmocka_unit_test(test_a_refitted_tree_holds_the_new_pose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
