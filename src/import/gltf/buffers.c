#include "import/gltf/values.h"
#include "import/locate.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

// -1 for what is not a digit of either base64 alphabet.
static int base64_digit(int letter) {
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A';
    if (letter >= 'a' && letter <= 'z')
        return letter - 'a' + 26;
    if (letter >= '0' && letter <= '9')
        return letter - '0' + 52;
    return letter == '+' || letter == '-' ? 62 : letter == '/' || letter == '_' ? 63 : -1;
}

static bool data_uri_decode(Gltf *gltf, const char *uri, Source *source, Error *error) {
    const char *text = strstr(uri, "base64,");
    if (!text)
        return FAIL(error, "a data URI is not in base64");
    text += strlen("base64,");
    uint8_t *bytes = importer_scratch(gltf->importer, strlen(text) / 4 + 1, 3);
    if (!bytes)
        return FAIL(error, "%s", gltf->error->message);
    int digits[256];
    for (int i = 0; i < 256; i++)
        digits[i] = base64_digit(i);
    size_t size = 0;
    for (unsigned bits = 0, bit_count = 0; *text && *text != '='; text++) {
        int digit = digits[(unsigned char)*text];
        if (digit < 0 && !strchr(" \r\n", *text))
            return FAIL(error, "a data URI has a character that is not base64");
        if (digit < 0)
            continue;
        bits = bits << 6 | (unsigned)digit;
        if ((bit_count += 6) >= 8)
            bytes[size++] = (uint8_t)(bits >> (bit_count -= 8));
    }
    *source = (Source){.data = bytes, .size = size};
    return true;
}

bool gltf_uri_open(Gltf *gltf, const char *uri, bool search, Source *source, Error *error) {
    return strncasecmp(uri, "data:", 5) == 0 ? data_uri_decode(gltf, uri, source, error)
                                             : locate_file(gltf->importer, uri, search, source, error);
}

static bool source_is_set(const Source *source) {
    return source->path || source->data;
}

// The bytes that an object's buffer, byteOffset and byteLength mean.
static bool range_open(Gltf *gltf, const json_t *range, Source *source) {
    const json_t *reference = json_object_get(range, "buffer"), *json = gltf_item(gltf, "buffers", reference);
    if (!json)
        return false;
    uint64_t index = value_whole(reference);
    Source *buffer = &gltf->buffers[index];
    if (!source_is_set(buffer)) {
        const char *uri = value_text(json, "uri");
        if (!*uri && index == 0 && source_is_set(&gltf->binary) && !gltf_meshopt_find(json))
            *buffer = gltf->binary;
        else if (!(*uri ? gltf_uri_open(gltf, uri, false, buffer, gltf->error)
                        : FAIL(gltf->error, "has no data"))) {
            *buffer = (Source){0};
            return gltf_blame(gltf, "buffers", index);
        }
    }
    Source part = *buffer;
    if (!source_narrow(&part, value_size(range, "byteOffset", 0),
                       value_size(range, "byteLength", INVALID_SIZE)))
        return FAIL(gltf->error, "does not lie within the %" PRIu64 " bytes of %s", buffer->size,
                    buffer->path ? buffer->path : "its buffer");
    *source = part;
    return true;
}

static bool view_read(Gltf *gltf, const json_t *json, Source *view) {
    const json_t *compression = gltf_meshopt_find(json);
    if (!compression)
        return range_open(gltf, json, view);
    Source stored;
    if (range_open(gltf, compression, &stored) && gltf_meshopt_decode(gltf, compression, &stored, view))
        return true;
    Error reason = *gltf->error;
    if (range_open(gltf, json, view)) // the file's uncompressed fallback
        return true;
    bool is_khr = value_extension(json, "KHR_meshopt_compression");
    return FAIL(gltf->error, "%s_meshopt_compression: %s", is_khr ? "KHR" : "EXT", reason.message);
}

bool gltf_view_open(Gltf *gltf, const json_t *reference, Source *view) {
    const json_t *json = gltf_item(gltf, "bufferViews", reference);
    if (!json)
        return false;
    Source *cached = &gltf->views[value_whole(reference)];
    if (!source_is_set(cached) && !view_read(gltf, json, cached))
        return gltf_blame(gltf, "bufferViews", value_whole(reference));
    *view = *cached;
    return true;
}
