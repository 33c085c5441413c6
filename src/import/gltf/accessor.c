#include "import/gltf/accessor.h"

#include "base/memory.h"
#include "import/gltf/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "buffers are read in glTF's byte order");

enum { INT8 = 5120, UINT8, INT16, UINT16, UINT32 = 5125, FLOAT32 };
enum { CHUNK_BYTES = 1 << 16, LONGEST_STRIDE = 4096 };

// Elements as they are stored.
typedef struct Layout {
    Source source; // empty for all zeros
    uint64_t type;
    size_t width, stride;
    bool normalized;
} Layout;

// Elements as they are wanted: 32-bit floats or integers.
typedef struct Output {
    uint8_t *values;
    size_t width;
    bool integers;
} Output;

static size_t component_size(uint64_t type) {
    return type == INT8 || type == UINT8       ? 1
           : type == INT16 || type == UINT16   ? 2
           : type == UINT32 || type == FLOAT32 ? 4
                                               : 0;
}

static const char *const TYPES_BY_WIDTH[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};

size_t accessor_width(const json_t *accessor) {
    for (size_t width = 1; width < COUNT_OF(TYPES_BY_WIDTH); width++)
        if (TYPES_BY_WIDTH[width] && value_is(accessor, "type", TYPES_BY_WIDTH[width]))
            return width;
    return 0;
}

json_t *accessor_create(uint64_t view, uint64_t offset, uint64_t count, unsigned width) {
    return json_pack("{sI sI si sI ss}", "bufferView", (json_int_t)view, "byteOffset", (json_int_t)offset,
                     "componentType", width ? FLOAT32 : UINT32, "count", (json_int_t)count, "type",
                     TYPES_BY_WIDTH[MAX(width, 1)]);
}

static uint32_t integer_at(const uint8_t *bytes, uint64_t type) {
    uint32_t value = bytes[0];
    if (type == UINT32)
        memcpy(&value, bytes, sizeof value);
    else if (type == UINT16 || type == INT16)
        value |= (uint32_t)bytes[1] << 8;
    return value;
}

static float float_at(const uint8_t *bytes, const Layout *layout) {
    uint32_t bits = integer_at(bytes, layout->type);
    switch (layout->type) {
    case INT8:
        return layout->normalized ? fmaxf((int8_t)bits / 127.0f, -1) : (int8_t)bits;
    case INT16:
        return layout->normalized ? fmaxf((int16_t)bits / 32767.0f, -1) : (int16_t)bits;
    default:
        return !layout->normalized ? (float)bits : (float)bits / (layout->type == UINT8 ? 255.0f : 65535.0f);
    }
}

static void element_convert(const uint8_t *bytes, const Layout *layout, const Output *output, size_t index) {
    uint8_t *result = output->values + index * output->width * 4;
    size_t size = component_size(layout->type);
    for (size_t i = 0; i < layout->width; i++, bytes += size, result += 4) {
        if (layout->type == FLOAT32)
            memcpy(result, bytes, 4);
        else if (output->integers)
            memcpy(result, &(uint32_t){integer_at(bytes, layout->type)}, 4);
        else
            memcpy(result, &(float){float_at(bytes, layout)}, 4);
    }
}

static uint64_t element_at(const Selection *selection, size_t index) {
    return selection->elements ? selection->elements[index] : selection->first + index;
}

static bool elements_read(const Layout *layout, const Selection *selection, const Output *output,
                          Error *error) {
    size_t size = layout->width * component_size(layout->type), stride = layout->stride;
    if (!layout->source.size)
        return true;
    if (layout->type == (output->integers ? UINT32 : FLOAT32) && !selection->elements && stride == size &&
        output->width == layout->width)
        return source_read(&layout->source, selection->first * stride, selection->count * size,
                           output->values, error);
    uint8_t chunk[CHUNK_BYTES];
    size_t reach = (CHUNK_BYTES - size) / stride;
    for (size_t i = 0; i < selection->count;) {
        uint64_t first = element_at(selection, i);
        size_t end = i + 1;
        while (end < selection->count && element_at(selection, end) - first <= reach)
            end++;
        if (!source_read(&layout->source, first * stride,
                         (element_at(selection, end - 1) - first) * stride + size, chunk, error))
            return false;
        for (; i < end; i++)
            element_convert(chunk + (element_at(selection, i) - first) * stride, layout, output, i);
    }
    return true;
}

// Finds `count` elements by the bufferView and byteOffset of `json`.
static bool layout_locate(Gltf *gltf, const json_t *json, uint64_t count, Layout *layout) {
    const json_t *reference = json_object_get(json, "bufferView");
    if (!gltf_view_open(gltf, reference, &layout->source))
        return false;
    size_t size = layout->width * component_size(layout->type);
    uint64_t stride = value_size(gltf_peek(gltf, "bufferViews", reference), "byteStride", 0);
    if (stride && (stride < size || stride > LONGEST_STRIDE))
        return FAIL(gltf->error, "the byteStride of its view does not suit elements of %zu bytes", size);
    layout->stride = stride ? stride : size;
    return source_narrow(&layout->source, value_size(json, "byteOffset", 0),
                         count ? (count - 1) * layout->stride + size : 0) ||
           FAIL(gltf->error, "its elements do not lie within their bufferView");
}

static bool type_is_index(uint64_t type) {
    return type == UINT8 || type == UINT16 || type == UINT32;
}

uint32_t sorted_find(const uint32_t *list, uint32_t count, uint32_t value) {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (list[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && list[low] == value ? low : NONE;
}

static bool sparse_apply(Gltf *gltf, const json_t *accessor, Layout layout, const Selection *selection,
                         const Output *output) {
    const json_t *sparse = json_object_get(accessor, "sparse"), *json = json_object_get(sparse, "indices");
    uint64_t count = value_size(sparse, "count", 0), total = value_size(accessor, "count", 0);
    if (!count)
        return true;
    Layout index_layout = {.type = value_size(json, "componentType", 0), .width = 1};
    if (count > total || !type_is_index(index_layout.type))
        return FAIL(gltf->error, "its sparse count or index type is not valid");
    if (!layout_locate(gltf, json, count, &index_layout) ||
        !layout_locate(gltf, json_object_get(sparse, "values"), count, &layout))
        return false;
    size_t size = output->width * 4;
    uint32_t *indices = memory_new(count, sizeof *indices + size, gltf->error);
    if (!indices)
        return false;
    Selection all = {.count = (uint32_t)count};
    Output values = {(uint8_t *)(indices + count), output->width, output->integers};
    bool ok = elements_read(&index_layout, &all, &(Output){(uint8_t *)indices, 1, true}, gltf->error) &&
              elements_read(&layout, &all, &values, gltf->error);
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t at = selection->elements ? sorted_find(selection->elements, selection->count, indices[i])
                                          : indices[i] - selection->first;
        if (indices[i] >= total)
            ok = FAIL(gltf->error, "sparse index %u is past its last element", indices[i]);
        else if (at < selection->count)
            memcpy(output->values + at * size, values.values + i * size, size);
    }
    free(indices);
    return ok;
}

static bool accessor_fill(Gltf *gltf, const json_t *json, const Selection *selection, Output *output) {
    Layout layout = {.type = value_size(json, "componentType", 0),
                     .width = accessor_width(json),
                     .normalized = json_is_true(json_object_get(json, "normalized"))};
    bool padded = layout.width == 3 && output->width == 4;
    if (!(output->integers ? type_is_index(layout.type) : component_size(layout.type)) ||
        (layout.width != output->width && !padded))
        return FAIL(gltf->error, "its type or componentType does not suit its use");
    uint64_t count = value_size(json, "count", 0);
    if (selection->count && element_at(selection, selection->count - 1) >= count)
        return FAIL(gltf->error, "has %u elements, fewer than are used", (unsigned)count);
    if ((json_object_get(json, "bufferView") && !layout_locate(gltf, json, count, &layout)) ||
        !(output->values = memory_new(selection->count, output->width * 4, gltf->error)) ||
        !elements_read(&layout, selection, output, gltf->error) ||
        !sparse_apply(gltf, json, layout, selection, output))
        return false;
    for (size_t i = 0; padded && i < selection->count; i++)
        memcpy(output->values + 16 * i + 12, &(float){1}, 4);
    return true;
}

static void *accessor_read(Gltf *gltf, const json_t *reference, const Selection *selection, Output output) {
    if (accessor_count(gltf, reference) == NONE)
        return NULL;
    if (accessor_fill(gltf, gltf_peek(gltf, "accessors", reference), selection, &output))
        return output.values;
    free(output.values);
    gltf_blame(gltf, "accessors", value_whole(reference));
    return NULL;
}

uint64_t accessor_claimed_count(const Gltf *gltf, const json_t *reference) {
    uint64_t count = value_size(gltf_peek(gltf, "accessors", reference), "count", 0);
    return count == INVALID_SIZE ? 0 : count;
}

double accessor_claimed_bytes(const Gltf *gltf, const json_t *reference, uint64_t most) {
    const json_t *json = gltf_peek(gltf, "accessors", reference);
    uint64_t count = accessor_claimed_count(gltf, reference);
    uint64_t sparse = value_size(json_object_get(json, "sparse"), "count", 0);
    return (double)(MIN(count, most) + 2 * MIN(count, sparse)) * (double)accessor_width(json) * sizeof(float);
}

uint32_t accessor_count(Gltf *gltf, const json_t *reference) {
    const json_t *json = gltf_item(gltf, "accessors", reference);
    uint64_t count = value_size(json, "count", INVALID_SIZE);
    if (json && count >= NONE) {
        error_set(gltf->error, "its count is not valid");
        gltf_blame(gltf, "accessors", value_whole(reference));
    }
    return (uint32_t)MIN(count, NONE);
}

float *accessor_read_floats(Gltf *gltf, const json_t *reference, uint32_t width, const Selection *selection) {
    return accessor_read(gltf, reference, selection, (Output){.width = width});
}

uint32_t *accessor_read_indices(Gltf *gltf, const json_t *reference, uint32_t *count) {
    *count = accessor_count(gltf, reference);
    return accessor_read(gltf, reference, &(Selection){.count = *count},
                         (Output){.width = 1, .integers = true});
}
