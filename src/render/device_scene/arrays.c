#include "render/device_scene/arrays.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GAP_BYTES = 16 << 10 }; // copying this much costs far less than another call to the driver

static const char *const PURPOSES[SCENE_ARRAY_COUNT] = {"the BVH",
                                                        "the triangles",
                                                        "the instances",
                                                        "the mesh parts",
                                                        "the vertex attributes",
                                                        "the materials",
                                                        "the pieces of solids",
                                                        "the texture bindings",
                                                        "the textures",
                                                        "the lights",
                                                        "the area lights",
                                                        "the emissive triangles",
                                                        "the light tree",
                                                        "the light tree"};

static void host_array_free(HostArray *array) {
    free(array->items);
    *array = (HostArray){0};
}

void *scene_arrays_stage(SceneArrays *arrays, SceneArray array, size_t count, size_t item_size,
                         Error *error) {
    host_array_free(&arrays->staged[array]);
    arrays->staged[array] = (HostArray){memory_new(count, item_size, error), count, item_size};
    return arrays->staged[array].items;
}

uint32_t *scene_arrays_stage_roots(SceneArrays *arrays, size_t count, Error *error) {
    host_array_free(&arrays->roots);
    arrays->roots = (HostArray){memory_new(count, sizeof(uint32_t), error), count, sizeof(uint32_t)};
    return arrays->roots.items;
}

bool scene_arrays_write(SceneArrays *arrays, SceneArray array, size_t offset, size_t size, const void *data,
                        Error *error) {
    arrays->uploaded_bytes += size;
    if (buffer_write(&arrays->buffers[array], offset, size, data, error))
        return true;
    error_prefix(error, "%s", PURPOSES[array]);
    return false;
}

// `nodes` begin with the first of `roots`, and end before the index `end`. A wide tree starts where its
// narrow one does, but is shorter; memory that is never written costs a CPU nothing.
static bool wide_trees_write(SceneArrays *arrays, const BvhNode *nodes, const uint32_t *roots,
                             size_t root_count, uint32_t end, Error *error) {
    WideNode *wide = memory_new(end - *roots, sizeof *wide, error);
    bool ok = wide;
    for (uint32_t i = 0, unwritten = *roots; ok && i < root_count; i++) {
        uint32_t next = i + 1 < root_count ? roots[i + 1] : end, place = roots[i] - *roots;
        uint32_t used = roots[i] + bvh_widen(nodes + place, roots[i], next - roots[i], wide + place);
        if (next < end && (next - used) * sizeof *wide <= MOST_GAP_BYTES)
            continue;
        ok = scene_arrays_write(arrays, ARRAY_NODES, unwritten * sizeof *wide,
                                (used - unwritten) * sizeof *wide, wide + (unwritten - *roots), error);
        unwritten = next;
    }
    free(wide);
    return ok;
}

bool scene_arrays_write_tree(SceneArrays *arrays, uint32_t first, const BvhNode *nodes, uint32_t count,
                             Error *error) {
    return arrays->compute->device.has_wide_nodes
               ? wide_trees_write(arrays, nodes, &first, 1, first + count, error)
               : scene_arrays_write(arrays, ARRAY_NODES, first * sizeof *nodes, count * sizeof *nodes, nodes,
                                    error);
}

static bool run_write(SceneArrays *arrays, const ItemUpdate *update, size_t first, size_t count,
                      Error *error) {
    char *items = memory_new(count, update->item_size, error);
    for (size_t i = 0; items && i < count; i++)
        update->make(update->context, first + i, items + i * update->item_size);
    bool ok = items && scene_arrays_write(arrays, update->array, update->offset + first * update->item_size,
                                          count * update->item_size, items, error);
    free(items);
    return ok;
}

bool scene_arrays_write_items(SceneArrays *arrays, const ItemUpdate *update, Error *error) {
    for (size_t first = 0; first < update->count; first++) {
        if (!update->stale[first])
            continue;
        size_t last = first;
        for (size_t i = first + 1; i < update->count && (i - last) * update->item_size <= MOST_GAP_BYTES; i++)
            last = update->stale[i] ? i : last;
        if (!run_write(arrays, update, first, last + 1 - first, error))
            return false;
        first = last;
    }
    return true;
}

static void item_copy(const void *context, size_t index, void *item) {
    const HostArray *array = context;
    memcpy(item, (const char *)array->items + index * array->item_size, array->item_size);
}

static bool differences_write(SceneArrays *arrays, SceneArray array, Error *error) {
    const HostArray *staged = &arrays->staged[array];
    const char *wanted = staged->items, *held = arrays->mirrored[array].items;
    size_t size = staged->item_size;
    bool *stale = memory_new(staged->count, sizeof *stale, error);
    for (size_t i = 0; stale && i < staged->count; i++)
        stale[i] = memcmp(wanted + i * size, held + i * size, size) != 0;
    bool ok =
        stale && scene_arrays_write_items(
                     arrays, &(ItemUpdate){array, 0, staged->count, size, stale, item_copy, staged}, error);
    free(stale);
    return ok;
}

static bool staged_upload(SceneArrays *arrays, SceneArray array, Error *error) {
    const HostArray *staged = &arrays->staged[array], *mirrored = &arrays->mirrored[array];
    Buffer *buffer = &arrays->buffers[array];
    size_t size = staged->count * staged->item_size;
    if (array == ARRAY_NODES && arrays->compute->device.has_wide_nodes)
        return buffer_reserve(buffer, arrays->compute, staged->count * sizeof(WideNode), PURPOSES[array],
                              error) &&
               wide_trees_write(arrays, staged->items, arrays->roots.items, arrays->roots.count,
                                (uint32_t)staged->count, error);
    if (mirrored->items && mirrored->count == staged->count)
        return differences_write(arrays, array, error);
    if (buffer->memory && buffer->size >= size)
        return scene_arrays_write(arrays, array, 0, size, staged->items, error);
    arrays->uploaded_bytes += size;
    return buffer_create(buffer, arrays->compute, size, staged->items, PURPOSES[array], error);
}

bool scene_arrays_upload(SceneArrays *arrays, Error *error) {
    for (int array = 0; array < SCENE_ARRAY_COUNT; array++) {
        HostArray *staged = &arrays->staged[array];
        if (!staged->items)
            continue;
        if (!staged_upload(arrays, array, error))
            return false;
        if (array == ARRAY_MATERIALS || array == ARRAY_PIECES || array == ARRAY_BINDINGS ||
            array == ARRAY_AREA_LIGHTS) {
            free(arrays->mirrored[array].items);
            arrays->mirrored[array] = *staged;
            staged->items = NULL;
        }
        host_array_free(staged);
    }
    return true;
}

void scene_arrays_free(SceneArrays *arrays) {
    for (int array = 0; array < SCENE_ARRAY_COUNT; array++) {
        host_array_free(&arrays->staged[array]);
        host_array_free(&arrays->mirrored[array]);
        buffer_free(&arrays->buffers[array]);
    }
    host_array_free(&arrays->roots);
}
