#include "base/memory.h"
#include "import/gltf/accessor.h"
#include "import/gltf/values.h"
#include "platform/input_limits.h"

#include <stdlib.h>

enum { MOST_JOINT_SETS = 8 };

typedef struct Reader {
    Gltf *gltf;
    const json_t *json, *attributes;
    Selection vertices;
    Primitive *primitive;
} Reader;

// Turns corners of any mode, where NULL means 0, 1, 2 and so on, into a list of triangles.
static uint32_t *triangles_assemble(const uint32_t *corners, uint64_t mode, uint32_t count, Error *error) {
    uint32_t *indices = memory_new(count, 3 * sizeof *indices, error);
    for (uint32_t t = 0; indices && t < count; t++) {
        uint32_t list[] = {3 * t, 3 * t + 1, 3 * t + 2}, strip[] = {t, t + 1 + t % 2, t + 2 - t % 2},
                 fan[] = {t + 1, t + 2, 0};
        const uint32_t *at = mode == MODE_STRIP ? strip : mode == MODE_FAN ? fan : list;
        for (size_t i = 0; i < 3; i++)
            indices[3 * (size_t)t + i] = corners ? corners[at[i]] : at[i];
    }
    return indices;
}

// Sets the indices, and counts all vertices in `vertices`.
static bool triangles_read(Reader *reader) {
    Gltf *gltf = reader->gltf;
    Primitive *primitive = reader->primitive;
    uint32_t count = accessor_count(gltf, json_object_get(reader->attributes, "POSITION")), *corners = NULL;
    reader->vertices.count = count;
    const json_t *reference = json_object_get(reader->json, "indices");
    if (count == NONE || (reference && !(corners = accessor_read_indices(gltf, reference, &count))))
        return false;
    uint64_t mode = value_size(reader->json, "mode", MODE_TRIANGLES);
    primitive->triangle_count = mode == MODE_TRIANGLES ? count / 3 : MAX(count, 2) - 2;
    if (corners && mode == MODE_TRIANGLES) {
        primitive->indices = corners;
        return true;
    }
    primitive->indices = triangles_assemble(corners, mode, primitive->triangle_count, gltf->error);
    free(corners);
    return primitive->indices != NULL;
}

static int index_compare(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

// Checks the indices, and narrows `vertices` to what they use: many primitives may share one large accessor.
static bool vertices_select(Reader *reader) {
    uint32_t *indices = reader->primitive->indices, low = NONE, high = 0;
    size_t count = 3 * (size_t)reader->primitive->triangle_count;
    Selection *vertices = &reader->vertices;
    for (size_t i = 0; i < count; i++)
        low = MIN(low, indices[i]), high = MAX(high, indices[i]);
    if (high >= vertices->count)
        return FAIL(reader->gltf->error, "index %u is past its %u vertices", high, vertices->count);
    if (high - low < count) {
        *vertices = (Selection){.first = low, .count = high - low + 1};
        for (size_t i = 0; low && i < count; i++)
            indices[i] -= low;
        return true;
    }
    uint32_t *used = memory_copy(indices, count, sizeof *used, reader->gltf->error);
    if (!used)
        return false;
    qsort(used, count, sizeof *used, index_compare);
    *vertices = (Selection){.count = 1, .elements = used};
    for (size_t i = 1; i < count; i++)
        if (used[i] != used[vertices->count - 1])
            used[vertices->count++] = used[i];
    for (size_t i = 0; i < count; i++)
        indices[i] = sorted_find(used, vertices->count, indices[i]);
    return true;
}

// Leaves *values NULL if `attributes` has none of that name.
static bool attribute_read(const Reader *reader, const json_t *attributes, const char *name, uint32_t width,
                           float **values) {
    Gltf *gltf = reader->gltf;
    const json_t *reference = json_object_get(attributes, name);
    if (!reference)
        return true;
    *values = accessor_read_floats(gltf, reference, width, &reader->vertices);
    if (!*values)
        error_prefix(gltf->error, "%s", name);
    return *values != NULL;
}

static bool numbered_read(const Reader *reader, const char *stem, unsigned set, uint32_t width,
                          float **values) {
    char name[32];
    snprintf(name, sizeof name, "%s_%u", stem, set);
    return attribute_read(reader, reader->attributes, name, width, values);
}

static bool attributes_read(const Reader *reader, unsigned uv_sets) {
    Primitive *primitive = reader->primitive;
    primitive->vertex_count = reader->vertices.count;
    for (unsigned set = 0; set < MAX_UV_SETS; set++)
        if (uv_sets >> set & 1 && !numbered_read(reader, "TEXCOORD", set, 2, &primitive->uvs[set]))
            return false;
    return attribute_read(reader, reader->attributes, "POSITION", 3, &primitive->positions) &&
           attribute_read(reader, reader->attributes, "NORMAL", 3, &primitive->normals) &&
           (!primitive->normals ||
            attribute_read(reader, reader->attributes, "TANGENT", 4, &primitive->tangents)) &&
           numbered_read(reader, "COLOR", 0, 4, &primitive->colors);
}

static bool targets_read(const Reader *reader, Deformer *deformer) {
    static const char *const names[DEFORM_COUNT] = {"POSITION", "NORMAL", "TANGENT"};
    const json_t *targets = json_object_get(reader->json, "targets"), *target;
    if (!(deformer->targets = memory_new(json_array_size(targets), sizeof(MorphTarget), reader->gltf->error)))
        return false;
    deformer->target_count = (uint32_t)json_array_size(targets);
    foreach (target, t, targets)
        for (int a = 0; a < DEFORM_COUNT; a++)
            if (!attribute_read(reader, target, names[a], 3, &deformer->targets[t].offsets[a]))
                return gltf_blame(reader->gltf, "targets", t);
    return true;
}

static bool influences_read(const Reader *reader, Deformer *deformer) {
    float *joints[MOST_JOINT_SETS] = {0}, *weights[MOST_JOINT_SETS] = {0};
    unsigned sets = 0;
    bool ok = true;
    while (sets < MOST_JOINT_SETS &&
           (ok = numbered_read(reader, "JOINTS", sets, 4, &joints[sets]) &&
                 numbered_read(reader, "WEIGHTS", sets, 4, &weights[sets])) &&
           joints[sets] && weights[sets])
        sets++;
    if (ok && sets) {
        float *pair =
            memory_new(reader->vertices.count, (size_t)sets * 8 * sizeof(float), reader->gltf->error);
        ok = (deformer->influences = pair) != NULL;
        deformer->influence_count = 4 * sets;
        for (size_t v = 0; ok && v < reader->vertices.count; v++)
            for (size_t i = 0; i < deformer->influence_count; i++, pair += 2)
                pair[0] = joints[i / 4][4 * v + i % 4], pair[1] = weights[i / 4][4 * v + i % 4];
    }
    for (int set = 0; set < MOST_JOINT_SETS; set++)
        free(joints[set]), free(weights[set]);
    return ok;
}

bool gltf_primitive_read(Gltf *gltf, const json_t *json, unsigned uv_sets, Primitive *primitive,
                         Deformer *deformer) {
    Reader reader = {.gltf = gltf,
                     .json = json,
                     .attributes = json_object_get(json, "attributes"),
                     .primitive = primitive};
    // Counted again, because a Draco stream may hold more than its accessors claim.
    bool ok = triangles_read(&reader) && limit_check(gltf->size.triangles += primitive->triangle_count,
                                                     LIMIT_TRIANGLES, "triangles", gltf->error);
    if (ok && primitive->triangle_count)
        ok = vertices_select(&reader) && attributes_read(&reader, uv_sets) &&
             (!deformer || (targets_read(&reader, deformer) &&
                            (deformer->skin == NONE || influences_read(&reader, deformer))));
    free(reader.vertices.elements);
    return ok;
}
