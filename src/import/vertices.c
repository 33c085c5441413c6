#include "import/vertices.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct Attribute {
    float **values;
    size_t width;
} Attribute;

enum { MOST_ATTRIBUTES = 4 + MAX_UV_SETS };

// Lists those that the primitive has.
static int attributes_list(Primitive *primitive, Attribute list[MOST_ATTRIBUTES]) {
    Attribute all[MOST_ATTRIBUTES] = {{&primitive->positions, 3},
                                      {&primitive->normals, 3},
                                      {&primitive->tangents, 4},
                                      {&primitive->colors, 4}};
    for (int set = 0; set < MAX_UV_SETS; set++)
        all[4 + set] = (Attribute){&primitive->uvs[set], 2};
    int count = 0;
    for (int i = 0; i < MOST_ATTRIBUTES; i++)
        if (*all[i].values)
            list[count++] = all[i];
    return count;
}

static uint64_t vertex_hash(const Attribute *attributes, int count, size_t vertex) {
    uint64_t hash = 0;
    for (const Attribute *a = attributes; a < attributes + count; a++)
        for (size_t i = 0; i < a->width; i++) {
            uint32_t bits;
            memcpy(&bits, *a->values + vertex * a->width + i, sizeof bits);
            hash = (hash ^ bits) * UINT64_C(0x9e3779b97f4a7c15);
            hash ^= hash >> 32;
        }
    return hash;
}

static bool vertices_equal(const Attribute *attributes, int count, size_t first, size_t second) {
    for (const Attribute *a = attributes; a < attributes + count; a++)
        if (memcmp(*a->values + first * a->width, *a->values + second * a->width, a->width * sizeof(float)) !=
            0)
            return false;
    return true;
}

uint32_t *vertices_find_twins(const Primitive *primitive, Error *error) {
    enum { MOST_PROBES = 64 }; // past this a vertex stays single, so that no input takes quadratic time
    Primitive copy = *primitive;
    Attribute attributes[MOST_ATTRIBUTES];
    int count = attributes_list(&copy, attributes);
    size_t capacity = 2 * (size_t)primitive->vertex_count + 1;
    uint32_t *table = memory_new(capacity, sizeof *table, error); // vertices, counted from 1
    uint32_t *twins = table ? memory_new(primitive->vertex_count, sizeof *twins, error) : NULL;
    for (uint32_t v = 0; twins && v < primitive->vertex_count; v++) {
        size_t slot = vertex_hash(attributes, count, v) % capacity;
        twins[v] = v;
        for (int probe = 0; probe < MOST_PROBES; probe++, slot = (slot + 1) % capacity) {
            if (!table[slot])
                table[slot] = v + 1;
            if (vertices_equal(attributes, count, table[slot] - 1, v)) {
                twins[v] = table[slot] - 1;
                break;
            }
        }
    }
    free(table);
    return twins;
}

static bool attribute_gather(Attribute attribute, const uint32_t *sources, uint32_t count, Error *error) {
    if (!*attribute.values)
        return true;
    size_t width = attribute.width;
    float *gathered = memory_new(count, width * sizeof(float), error);
    if (!gathered)
        return false;
    for (size_t i = 0; i < count; i++)
        memcpy(gathered + i * width, *attribute.values + sources[i] * width, width * sizeof(float));
    free(*attribute.values);
    *attribute.values = gathered;
    return true;
}

bool vertices_gather(Primitive *primitive, Deformer *deformer, const uint32_t *sources, uint32_t count,
                     Error *error) {
    Attribute attributes[MOST_ATTRIBUTES];
    for (int i = attributes_list(primitive, attributes); i-- > 0;)
        if (!attribute_gather(attributes[i], sources, count, error))
            return false;
    primitive->vertex_count = count;
    if (!deformer)
        return true;
    for (uint32_t t = 0; t < deformer->target_count; t++)
        for (int a = 0; a < DEFORM_COUNT; a++)
            if (!attribute_gather((Attribute){&deformer->targets[t].offsets[a], 3}, sources, count, error))
                return false;
    return attribute_gather((Attribute){&deformer->influences, 2 * (size_t)deformer->influence_count},
                            sources, count, error);
}

bool vertices_weld(Primitive *primitive, Error *error) {
    uint32_t *twins = vertices_find_twins(primitive, error);
    uint32_t *numbers = twins ? memory_new(primitive->vertex_count, 2 * sizeof *numbers, error) : NULL;
    bool ok = numbers != NULL;
    if (ok) {
        uint32_t *sources = numbers + primitive->vertex_count, count = 0;
        for (size_t i = 0; i < 3 * (size_t)primitive->triangle_count; i++) {
            uint32_t twin = twins[primitive->indices[i]];
            if (!numbers[twin]) { // counted from 1
                sources[count++] = twin;
                numbers[twin] = count;
            }
            primitive->indices[i] = numbers[twin] - 1;
        }
        ok = vertices_gather(primitive, NULL, sources, count, error);
    }
    free(numbers);
    free(twins);
    return ok;
}
