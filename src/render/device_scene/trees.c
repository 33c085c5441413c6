#include "render/device_scene/trees.h"

#include "base/memory.h"
#include "platform/parallel.h"
#include "render/device_scene/top_tree.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_THOROUGH_TRIANGLES = 600000, // in all trees; past it, a thorough build would delay the first frame
    SMALL_TREE_TRIANGLES = 20000,     // small trees are built side by side, large ones with all threads each
    CHUNK = 1 << 16,                  // triangles for one thread at a time
};

// What lasts of a tree. That of a deforming mesh has room for a node and an item for each triangle.
typedef struct Tree {
    bool has_triangles;
    Bounds bounds;
    uint32_t first_node, first_item;
    BvhTopology *topology; // of a deforming mesh
} Tree;

struct Forest {
    Tree *trees; // one for each mesh, empty unless it is instanced; then the flattened one
    size_t tree_count, item_count;
    uint32_t flat_instance;
    TopTree top;
};

// One primitive's triangles among a tree's.
typedef struct Run {
    const Primitive *primitive;
    const Instance *instance; // NULL in an instanced mesh
    bool mirrored;
    uint32_t part;
    uint64_t first;
} Run;

// A tree while it is being built or refitted.
typedef struct TreeBuild {
    Tree *tree;
    Run *runs;
    size_t run_count;
    uint64_t triangle_count;
    bool deforms;
    bool at_rest; // fill_corners takes the rest positions
    float (*corners)[3][3];
    Bvh bvh;
    BvhNode *nodes; // these two are in the device's form
    Triangle *leaves;
} TreeBuild;

typedef struct BuildBatch {
    TreeBuild *builds; // one for each tree
    Run *runs;
    BvhEffort effort;
    atomic_bool failed;
    Error *error;
} BuildBatch;

static const Run *run_holding(const TreeBuild *build, uint64_t triangle) {
    size_t low = 0, high = build->run_count - 1;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (build->runs[middle].first <= triangle)
            low = middle;
        else
            high = middle - 1;
    }
    return &build->runs[low];
}

static Triangle triangle_at(const TreeBuild *build, uint64_t index) {
    const Run *run = run_holding(build, index);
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
    TreeBuild *build = context;
    for (size_t i = chunk * CHUNK; i < MIN((chunk + 1) * CHUNK, build->triangle_count); i++) {
        const Run *run = run_holding(build, i);
        const Primitive *primitive = run->primitive;
        Primitive rest = {.indices = primitive->indices, .positions = (float *)primitive->rest_positions};
        primitive_corners(build->at_rest && rest.positions ? &rest : primitive, (uint32_t)(i - run->first),
                          run->instance, build->corners[i]);
    }
}

static void fill_leaves(void *context, size_t chunk) {
    TreeBuild *build = context;
    for (size_t i = chunk * CHUNK; i < MIN((chunk + 1) * CHUNK, build->bvh.item_count); i++)
        build->leaves[i] = triangle_at(build, build->bvh.items[i]);
}

static const float *corners_fill(TreeBuild *build, bool at_rest) {
    build->at_rest = at_rest;
    parallel_for((build->triangle_count + CHUNK - 1) / CHUNK, fill_corners, build);
    return (const float *)build->corners;
}

// The topology of a deforming mesh comes from its rest pose, so that no frame depends on those before it.
static bool tree_make(TreeBuild *build, BvhEffort effort, Error *error) {
    Tree *tree = build->tree;
    size_t count = build->triangle_count;
    if (!count)
        return true;
    bool ok = (build->corners = memory_new(count, sizeof *build->corners, error));
    if (ok && build->deforms)
        ok = (tree->topology ||
              (tree->topology = bvh_topology_create(corners_fill(build, true), count, error))) &&
             bvh_refit(tree->topology, corners_fill(build, false), &build->bvh, error);
    else if (ok)
        ok = bvh_build_triangles(corners_fill(build, false), count, effort, &build->bvh, error);
    free(build->corners);
    build->corners = NULL;
    tree->has_triangles = build->bvh.node_count;
    tree->bounds = build->bvh.bounds;
    return ok;
}

static void fill_nodes(void *context, size_t chunk) {
    TreeBuild *build = context;
    for (size_t n = chunk * CHUNK; n < MIN((chunk + 1) * CHUNK, build->bvh.node_count); n++) {
        BvhNode node = build->bvh.nodes[n];
        for (int i = 0; i < 4; i++) {
            uint32_t *child = &node.children[i];
            if (!bvh_child_is_used(&node, i))
                *child = EMPTY_LEAF; // a ray from very far away can hit even an inverted box
            else
                *child += *child & BVH_LEAF ? build->tree->first_item << BVH_LEAF_COUNT_BITS
                                            : build->tree->first_node;
        }
        build->nodes[n] = node;
    }
}

// Writes a finished tree in the device's form, for the places that its Tree names.
static void tree_write(TreeBuild *build, BvhNode *nodes, Triangle *leaves) {
    build->nodes = nodes;
    build->leaves = leaves;
    parallel_for(((size_t)build->bvh.node_count + CHUNK - 1) / CHUNK, fill_nodes, build);
    parallel_for(((size_t)build->bvh.item_count + CHUNK - 1) / CHUNK, fill_leaves, build);
}

// `next` points to free runs, which must follow those that the build has.
static void tree_add_mesh(TreeBuild *build, Run **next, const Mesh *mesh, const Instance *instance,
                          uint32_t first_part) {
    if (!build->runs)
        build->runs = *next;
    build->deforms = mesh->deforms;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        *(*next)++ = (Run){&mesh->primitives[p], instance, instance && instance_is_mirrored(instance),
                           first_part + p, build->triangle_count};
        build->run_count++;
        build->triangle_count += mesh->primitives[p].triangle_count;
    }
}

static void batch_build_one(BuildBatch *batch, TreeBuild *build) {
    Error error;
    if (!batch->failed && !tree_make(build, batch->effort, &error) && !atomic_exchange(&batch->failed, true))
        *batch->error = error;
}

static void build_if_small(void *context, size_t index) {
    BuildBatch *batch = context;
    if (batch->builds[index].triangle_count <= SMALL_TREE_TRIANGLES)
        batch_build_one(batch, &batch->builds[index]);
}

static bool batch_build(BuildBatch *batch, Forest *forest, const Scene *scene, const Geometry *geometry) {
    Run *next = batch->runs;
    for (uint32_t i = 0; i < scene->instance_count; i++)
        if (instance_is_flattened(geometry, &scene->instances[i]))
            tree_add_mesh(&batch->builds[scene->mesh_count], &next, &scene->meshes[scene->instances[i].mesh],
                          &scene->instances[i], geometry->first_parts[i]);
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        if (geometry->uses[m] != MESH_INSTANCED)
            continue;
        tree_add_mesh(&batch->builds[m], &next, &scene->meshes[m], NULL, geometry->mesh_parts[m]);
        forest->flat_instance = NONE;
    }
    uint64_t triangles = 0;
    for (size_t i = 0; i < forest->tree_count; i++) {
        batch->builds[i].tree = &forest->trees[i];
        triangles += batch->builds[i].triangle_count;
    }
    if (triangles >= BVH_MAX_ITEMS)
        return FAIL(batch->error, "the scene has %llu unique triangles; the limit is %d",
                    (unsigned long long)triangles, BVH_MAX_ITEMS - 1);
    if (triangles > MOST_THOROUGH_TRIANGLES)
        batch->effort = BVH_EFFORT_QUICK;
    parallel_for(forest->tree_count, build_if_small, batch);
    for (size_t i = 0; i < forest->tree_count; i++)
        if (batch->builds[i].triangle_count > SMALL_TREE_TRIANGLES)
            batch_build_one(batch, &batch->builds[i]);
    return !batch->failed;
}

// The device's instances are the scene's, and then one that shows the flattened tree.
typedef struct Entries {
    const Forest *forest;
    const Scene *scene;
} Entries;

static const Instance *entry_instance(const Entries *entries, size_t entry) {
    static const Instance IDENTITY = {.transform = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    return entry < entries->scene->instance_count ? &entries->scene->instances[entry] : &IDENTITY;
}

// A flattened instance shows an empty tree.
static const Tree *entry_tree(const Entries *entries, size_t entry) {
    const Scene *scene = entries->scene;
    return &entries->forest
                ->trees[entry < scene->instance_count ? scene->instances[entry].mesh : scene->mesh_count];
}

static void entry_make(const void *entries, size_t entry, void *item) {
    *(DeviceInstance *)item =
        device_instance_of(entry_instance(entries, entry), entry_tree(entries, entry)->first_node);
}

// Padded for the rounding of a ray's transform into the mesh's space.
static Bounds entry_bounds(const void *entries, uint32_t entry) {
    const Instance *instance = entry_instance(entries, entry);
    const Tree *tree = entry_tree(entries, entry);
    const Bounds *bounds = &tree->bounds;
    Bounds placed = NOWHERE;
    for (int row = 0; tree->has_triangles && !instance->hidden && row < 3; row++) {
        const float *m = instance->transform[row];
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

// Returns the top tree's nodes; release with free().
static BvhNode *top_build(Forest *forest, const Scene *scene, Error *error) {
    Entries entries = {forest, scene};
    uint32_t count = scene->instance_count + 1;
    EntryKind *kinds = memory_new(count, sizeof *kinds, error);
    for (uint32_t i = 0; kinds && i < count; i++) {
        if (i < scene->instance_count && instance_is_dynamic(scene, &scene->instances[i]))
            kinds[i] = ENTRY_DYNAMIC;
        else if (entry_tree(&entries, i)->has_triangles)
            kinds[i] = ENTRY_STILL;
    }
    BvhNode *nodes = kinds ? top_tree_build(&forest->top, kinds, count, entry_bounds, &entries, error) : NULL;
    free(kinds);
    return nodes;
}

static bool forest_stage(Forest *forest, TreeBuild *builds, const Scene *scene, const BvhNode *top,
                         SceneArrays *arrays, Error *error) {
    size_t node_count = forest->top.node_count;
    uint32_t *roots = scene_arrays_stage_roots(arrays, 2 + forest->tree_count, error);
    if (!roots)
        return false;
    roots[1] = forest->top.changing_nodes;
    forest->item_count = 1;
    for (size_t i = 0; i < forest->tree_count; i++) {
        roots[2 + i] = forest->trees[i].first_node = (uint32_t)node_count;
        forest->trees[i].first_item = (uint32_t)forest->item_count;
        node_count += builds[i].deforms ? builds[i].triangle_count : builds[i].bvh.node_count;
        forest->item_count += builds[i].deforms ? builds[i].triangle_count : builds[i].bvh.item_count;
    }
    BvhNode *nodes = scene_arrays_stage(arrays, ARRAY_NODES, MAX(node_count, 1), sizeof *nodes, error);
    Triangle *triangles =
        nodes ? scene_arrays_stage(arrays, ARRAY_TRIANGLES, forest->item_count, sizeof *triangles, error)
              : NULL;
    DeviceInstance *instances =
        triangles ? scene_arrays_stage(arrays, ARRAY_INSTANCES, (size_t)scene->instance_count + 1,
                                       sizeof *instances, error)
                  : NULL;
    if (!instances)
        return false;
    nodes[0] = EMPTY_NODE; // for an empty scene
    if (top)
        memcpy(nodes, top, forest->top.node_count * sizeof *nodes);
    for (size_t i = 0; i < forest->tree_count; i++)
        tree_write(&builds[i], nodes + forest->trees[i].first_node, triangles + forest->trees[i].first_item);
    for (size_t i = 0; i <= scene->instance_count; i++)
        entry_make(&(Entries){forest, scene}, i, &instances[i]);
    return true;
}

Forest *forest_build(const Scene *scene, const Geometry *geometry, BvhEffort effort, SceneArrays *arrays,
                     Error *error) {
    Forest *forest = memory_new(1, sizeof *forest, error);
    if (!forest)
        return NULL;
    size_t count = (size_t)scene->mesh_count + 1;
    *forest = (Forest){.tree_count = count, .flat_instance = scene->instance_count};
    BuildBatch batch = {.effort = effort, .error = error};
    BvhNode *top = NULL;
    bool ok = (forest->trees = memory_new(count, sizeof(Tree), error)) &&
              (batch.builds = memory_new(count, sizeof(TreeBuild), error)) &&
              (batch.runs = memory_new(geometry->part_count, sizeof(Run), error)) &&
              batch_build(&batch, forest, scene, geometry) &&
              (forest->flat_instance != NONE || (top = top_build(forest, scene, error))) &&
              forest_stage(forest, batch.builds, scene, top, arrays, error);
    for (size_t i = 0; batch.builds && i < count; i++)
        bvh_free(&batch.builds[i].bvh);
    free(batch.builds);
    free(batch.runs);
    free(top);
    if (!ok)
        forest_destroy(&forest);
    return forest;
}

uint32_t forest_flat_instance(const Forest *forest) {
    return forest->flat_instance;
}

static bool tree_upload(TreeBuild *build, SceneArrays *arrays, Error *error) {
    const Bvh *bvh = &build->bvh;
    BvhNode *nodes = memory_new(bvh->node_count, sizeof *nodes, error);
    Triangle *leaves = nodes ? memory_new(bvh->item_count, sizeof *leaves, error) : NULL;
    if (leaves)
        tree_write(build, nodes, leaves);
    bool ok = leaves &&
              scene_arrays_write_tree(arrays, build->tree->first_node, nodes, bvh->node_count, error) &&
              scene_arrays_write(arrays, ARRAY_TRIANGLES, sizeof *leaves * build->tree->first_item,
                                 sizeof *leaves * bvh->item_count, leaves, error);
    free(nodes);
    free(leaves);
    return ok;
}

bool forest_update_mesh(Forest *forest, const Scene *scene, const Geometry *geometry, uint32_t mesh,
                        SceneArrays *arrays, Error *error) {
    Run *runs = memory_new(scene->meshes[mesh].primitive_count, sizeof *runs, error), *next = runs;
    if (!runs)
        return false;
    TreeBuild build = {.tree = &forest->trees[mesh]};
    tree_add_mesh(&build, &next, &scene->meshes[mesh], NULL, geometry->mesh_parts[mesh]);
    bool ok = tree_make(&build, BVH_EFFORT_QUICK, error) && tree_upload(&build, arrays, error);
    bvh_free(&build.bvh);
    free(runs);
    return ok;
}

bool forest_update_instances(const Forest *forest, const Scene *scene, const bool *changed,
                             SceneArrays *arrays, Error *error) {
    if (forest->flat_instance != NONE) // only meshes that no instance uses have changed
        return true;
    Entries entries = {forest, scene};
    ItemUpdate instances = {.array = ARRAY_INSTANCES,
                            .count = scene->instance_count,
                            .item_size = sizeof(DeviceInstance),
                            .stale = changed,
                            .make = entry_make,
                            .context = &entries};
    uint32_t count;
    BvhNode *nodes = top_tree_rebuild(&forest->top, entry_bounds, &entries, &count, error);
    bool ok = nodes && scene_arrays_write_tree(arrays, 0, nodes, count, error) &&
              scene_arrays_write_items(arrays, &instances, error);
    free(nodes);
    return ok;
}

// The host keeps no copy of the triangles, so they are read back a chunk at a time.
bool forest_update_materials(const Forest *forest, const Geometry *geometry, SceneArrays *arrays,
                             Error *error) {
    Triangle *triangles = memory_new(MIN(forest->item_count, CHUNK), sizeof *triangles, error);
    bool ok = triangles;
    for (size_t first = 1; ok && first < forest->item_count; first += CHUNK) {
        size_t count = MIN(forest->item_count - first, CHUNK), offset = first * sizeof *triangles;
        ok = buffer_read(&arrays->buffers[ARRAY_TRIANGLES], offset, count * sizeof *triangles, triangles,
                         error);
        bool changed = false;
        for (size_t i = 0; ok && i < count; i++) {
            changed |= triangles[i].material != geometry->part_materials[triangles[i].part];
            triangles[i].material = geometry->part_materials[triangles[i].part];
        }
        if (changed)
            ok = scene_arrays_write(arrays, ARRAY_TRIANGLES, offset, count * sizeof *triangles, triangles,
                                    error);
    }
    free(triangles);
    return ok;
}

void forest_destroy(Forest **forest) {
    if (!*forest)
        return;
    for (size_t i = 0; (*forest)->trees && i < (*forest)->tree_count; i++)
        bvh_topology_destroy(&(*forest)->trees[i].topology);
    top_tree_free(&(*forest)->top);
    free((*forest)->trees);
    free(*forest);
    *forest = NULL;
}
