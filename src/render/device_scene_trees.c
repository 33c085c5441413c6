// Builds the flattened tree, a tree for each instanced mesh and the top tree, and joins them in one array.
#include "render/device_scene_internal.h"

#include "base/memory.h"
#include "platform/parallel.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_THOROUGH_TRIANGLES = 600000, // in all trees; past it, a thorough build would delay the first frame
    SMALL_TREE_TRIANGLES = 20000,     // small trees are built side by side, large ones with all threads each
    CHUNK = 1 << 16,                  // triangles for one thread at a time
};

// One primitive's triangles among a tree's.
typedef struct Run {
    const Primitive *primitive;
    const Instance *instance; // NULL in an instanced mesh
    bool mirrored;
    uint32_t part;
    uint64_t first;
} Run;

typedef struct Tree {
    Run *runs;
    size_t run_count;
    uint64_t triangle_count;
    float (*corners)[3][3]; // while it is being built
    Bvh bvh;
    uint32_t first_node;
    Triangle *leaves; // its stretch of the device scene's triangles
} Tree;

typedef struct Forest {
    Tree *trees; // one for each mesh, empty unless it is instanced; then the flattened one
    size_t count;
    Run *runs;
    BvhEffort effort;
    atomic_bool failed;
    Error *error;
} Forest;

static const Run *run_holding(const Tree *tree, uint64_t triangle) {
    size_t low = 0, high = tree->run_count - 1;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (tree->runs[middle].first <= triangle)
            low = middle;
        else
            high = middle - 1;
    }
    return &tree->runs[low];
}

static Triangle tree_triangle(const Tree *tree, uint64_t index) {
    const Run *run = run_holding(tree, index);
    Triangle triangle = {
        .part = run->part, .index = (uint32_t)(index - run->first), .material = run->primitive->material};
    float corners[3][3];
    primitive_corners(run->primitive, triangle.index, run->instance, corners);
    memcpy(triangle.a, corners[0], sizeof triangle.a);
    memcpy(triangle.b, corners[run->mirrored ? 2 : 1], sizeof triangle.b);
    memcpy(triangle.c, corners[run->mirrored ? 1 : 2], sizeof triangle.c);
    return triangle;
}

static void fill_corners(void *context, size_t chunk) {
    Tree *tree = context;
    for (size_t i = chunk * CHUNK; i < MIN((chunk + 1) * CHUNK, tree->triangle_count); i++) {
        const Run *run = run_holding(tree, i);
        primitive_corners(run->primitive, (uint32_t)(i - run->first), run->instance, tree->corners[i]);
    }
}

static void fill_leaves(void *context, size_t chunk) {
    Tree *tree = context;
    for (size_t i = chunk * CHUNK; i < MIN((chunk + 1) * CHUNK, tree->bvh.item_count); i++)
        tree->leaves[i] = tree_triangle(tree, tree->bvh.items[i]);
}

static void tree_build(Forest *forest, Tree *tree) {
    if (!tree->triangle_count || forest->failed)
        return;
    Error error;
    if ((tree->corners = memory_new(tree->triangle_count, sizeof *tree->corners, &error)))
        parallel_for((tree->triangle_count + CHUNK - 1) / CHUNK, fill_corners, tree);
    bool ok = tree->corners && bvh_build_triangles((const float *)tree->corners, tree->triangle_count,
                                                   forest->effort, &tree->bvh, &error);
    if (!ok && !atomic_exchange(&forest->failed, true))
        *forest->error = error;
    free(tree->corners);
    tree->corners = NULL;
}

static void build_if_small(void *context, size_t index) {
    Forest *forest = context;
    if (forest->trees[index].triangle_count <= SMALL_TREE_TRIANGLES)
        tree_build(forest, &forest->trees[index]);
}

static void tree_add_mesh(Tree *tree, Run **next, const Mesh *mesh, const Instance *instance,
                          uint32_t first_part) {
    if (!tree->runs)
        tree->runs = *next;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        *(*next)++ = (Run){&mesh->primitives[p], instance, instance && instance_is_mirrored(instance),
                           first_part + p, tree->triangle_count};
        tree->run_count++;
        tree->triangle_count += mesh->primitives[p].triangle_count;
    }
}

static bool forest_grow(Forest *forest, const DeviceScene *device_scene, const Scene *scene,
                        const MeshUse *uses) {
    Run *next = forest->runs;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        uint32_t mesh = scene->instances[i].mesh;
        if (uses[mesh] == MESH_FLATTENED && !scene->instances[i].hidden)
            tree_add_mesh(&forest->trees[scene->mesh_count], &next, &scene->meshes[mesh],
                          &scene->instances[i], device_scene->first_parts[i]);
    }
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        uint32_t mesh = scene->instances[i].mesh;
        if (uses[mesh] == MESH_INSTANCED && !forest->trees[mesh].runs)
            tree_add_mesh(&forest->trees[mesh], &next, &scene->meshes[mesh], NULL,
                          device_scene->first_parts[i]);
    }
    uint64_t triangles = 0;
    for (size_t i = 0; i < forest->count; i++)
        triangles += forest->trees[i].triangle_count;
    if (triangles >= BVH_MAX_ITEMS)
        return FAIL(forest->error, "the scene has %llu unique triangles; the limit is %d",
                    (unsigned long long)triangles, BVH_MAX_ITEMS - 1);
    if (triangles > MOST_THOROUGH_TRIANGLES)
        forest->effort = BVH_EFFORT_QUICK;
    parallel_for(forest->count, build_if_small, forest);
    for (size_t i = 0; i < forest->count; i++)
        if (forest->trees[i].triangle_count > SMALL_TREE_TRIANGLES)
            tree_build(forest, &forest->trees[i]);
    return !forest->failed;
}

// The tree that an instance shows. A flattened instance's own instance shows an empty one.
static const Tree *tree_of(const Forest *forest, const Scene *scene, size_t device_instance) {
    return &forest->trees[device_instance < scene->instance_count ? scene->instances[device_instance].mesh
                                                                  : scene->mesh_count];
}

// Padded for the rounding of a ray's transform into the mesh's space.
static Bounds placed_bounds(const Bounds *bounds, const DeviceInstance *device_instance) {
    Bounds placed;
    for (int row = 0; row < 3; row++) {
        const float *m = device_instance->to_world[row];
        double center = m[3], reach = 0.0;
        for (int axis = 0; axis < 3; axis++) {
            center += 0.5 * m[axis] * ((double)bounds->max[axis] + bounds->min[axis]);
            reach += 0.5 * fabsf(m[axis]) * ((double)bounds->max[axis] - bounds->min[axis]);
        }
        reach += 1e-6 * (reach + fabs(center) + fabsf(m[3]));
        placed.min[row] = (float)(center - reach);
        placed.max[row] = (float)(center + reach);
    }
    return placed;
}

static bool top_build(const Forest *forest, const Scene *scene, const DeviceInstance *device_instances,
                      Bvh *top, Error *error) {
    size_t count = (size_t)scene->instance_count + 1;
    Bounds *boxes = memory_new(count, sizeof *boxes, error);
    for (size_t i = 0; boxes && i < count; i++) {
        const Bvh *bvh = &tree_of(forest, scene, i)->bvh;
        boxes[i] = bvh->node_count && !(i < scene->instance_count && scene->instances[i].hidden)
                       ? placed_bounds(&bvh->bounds, &device_instances[i])
                       : (Bounds){{1, 1, 1}, {0, 0, 0}};
    }
    bool ok = boxes && bvh_build_boxes(boxes, count, top, error);
    free(boxes);
    return ok;
}

// The top tree has no first_item: its leaves name instances directly.
static void copy_nodes(BvhNode *nodes, const Bvh *bvh, uint32_t first_node, uint32_t first_item) {
    for (uint32_t n = 0; n < bvh->node_count; n++) {
        BvhNode node = bvh->nodes[n];
        for (int i = 0; i < 4; i++) {
            uint32_t *child = &node.children[i];
            if ((node.low_x >> 8 * i & 0xff) > (node.high_x >> 8 * i & 0xff))
                *child = EMPTY_LEAF; // a ray from very far away can hit even an inverted box
            else if (!(*child & BVH_LEAF))
                *child += first_node;
            else if (first_item != NONE)
                *child += first_item << BVH_LEAF_COUNT_BITS;
            else
                *child = BVH_LEAF | (bvh->items[(*child & ~BVH_LEAF) >> BVH_LEAF_COUNT_BITS] + 1)
                                        << BVH_LEAF_COUNT_BITS;
        }
        nodes[first_node + n] = node;
    }
}

static bool forest_join(DeviceScene *device_scene, Forest *forest, const Bvh *top, Error *error) {
    uint64_t node_count = top->node_count, triangle_count = 1;
    for (size_t i = 0; i < forest->count; i++) {
        forest->trees[i].first_node = (uint32_t)node_count;
        node_count += forest->trees[i].bvh.node_count;
        triangle_count += forest->trees[i].bvh.item_count;
    }
    BvhNode *nodes =
        device_scene_array_new(device_scene, ARRAY_NODES, MAX(node_count, 1), sizeof *nodes, error);
    Triangle *triangles = nodes ? device_scene_array_new(device_scene, ARRAY_TRIANGLES, triangle_count,
                                                         sizeof *triangles, error)
                                : NULL;
    if (!triangles)
        return false;
    nodes[0] = (BvhNode){.children = {EMPTY_LEAF, EMPTY_LEAF, EMPTY_LEAF, EMPTY_LEAF}}; // for an empty scene
    copy_nodes(nodes, top, 0, NONE);
    uint32_t first_item = 1;
    for (size_t i = 0; i < forest->count; i++) {
        Tree *tree = &forest->trees[i];
        tree->leaves = triangles + first_item;
        copy_nodes(nodes, &tree->bvh, tree->first_node, first_item);
        parallel_for(((size_t)tree->bvh.item_count + CHUNK - 1) / CHUNK, fill_leaves, tree);
        first_item += tree->bvh.item_count;
    }
    return true;
}

bool device_scene_build_trees(DeviceScene *device_scene, const Scene *scene, const MeshUse *uses,
                              BvhEffort effort, Error *error) {
    DeviceInstance *device_instances = device_scene->host[ARRAY_INSTANCES].data;
    Forest forest = {.count = (size_t)scene->mesh_count + 1, .effort = effort, .error = error};
    Bvh top = {0};
    bool two_levels = false;
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        two_levels |= uses[i] == MESH_INSTANCED;
    device_scene->info.flat_instance = two_levels ? NONE : scene->instance_count;
    bool ok =
        (forest.trees = memory_new(forest.count, sizeof(Tree), error)) &&
        (forest.runs = memory_new(device_scene->host[ARRAY_PARTS].size / sizeof(Part), sizeof(Run), error)) &&
        forest_grow(&forest, device_scene, scene, uses) &&
        (!two_levels || top_build(&forest, scene, device_instances, &top, error)) &&
        forest_join(device_scene, &forest, &top, error);
    for (size_t i = 0; ok && i <= scene->instance_count; i++)
        device_instances[i].root = tree_of(&forest, scene, i)->first_node;
    for (size_t i = 0; forest.trees && i < forest.count; i++)
        bvh_free(&forest.trees[i].bvh);
    bvh_free(&top);
    free(forest.trees);
    free(forest.runs);
    return ok;
}
