// Writing glTF. An allocation that fails inside Jansson ends the child, so these cannot fail.
#include "import/assimp/convert.h"

#include "base/log.h"
#include "import/gltf/accessor.h"

#include <float.h>
#include <math.h>

json_int_t output_add(Converter *converter, const char *array, json_t *item) {
    if (!json_object_get(converter->root, array))
        json_object_set_new(converter->root, array, json_array());
    json_t *items = json_object_get(converter->root, array);
    json_array_append_new(items, item);
    return (json_int_t)json_array_size(items) - 1;
}

json_int_t output_view(Converter *converter, const void *data, size_t size) {
    json_int_t offset = ftello(converter->binary);
    fwrite(data, 1, size, converter->binary);
    return output_add(
        converter, "bufferViews",
        json_pack("{si sI sI}", "buffer", 0, "byteOffset", offset, "byteLength", (json_int_t)size));
}

json_t *output_accessor(Converter *converter, const void *values, size_t count, unsigned width) {
    json_int_t view = output_view(converter, values, count * (width ? width : 1) * 4);
    return json_integer(output_add(converter, "accessors", accessor_create((uint64_t)view, 0, count, width)));
}

json_t *output_floats(const float *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_real(isfinite(values[i]) ? values[i] : FLT_MAX));
    return array;
}

json_t *output_name(const char *name) {
    char printable[256];
    snprintf(printable, sizeof printable, "%.255s", name);
    text_make_printable(printable);
    return json_string(printable);
}
