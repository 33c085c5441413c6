#include "import/gltf/values.h"

const json_t *gltf_meshopt_find(const json_t *view) {
    const json_t *compression = value_extension(view, "KHR_meshopt_compression");
    return compression ? compression : value_extension(view, "EXT_meshopt_compression");
}

#ifdef HAVE_MESHOPT
#include <meshoptimizer.h>
#include <stdlib.h>

typedef int StreamDecoder(void *result, size_t count, size_t stride, const unsigned char *data, size_t size);
typedef void Filter(void *values, size_t count, size_t stride);

// The library asserts these rules, so they are checked here. NULL for a break of them.
static StreamDecoder *decoder_choose(const json_t *compression, uint64_t count, uint64_t stride) {
    if (value_is(compression, "mode", "ATTRIBUTES"))
        return stride && stride <= 256 && stride % 4 == 0 ? meshopt_decodeVertexBuffer : NULL;
    if (stride != 2 && stride != 4)
        return NULL;
    if (value_is(compression, "mode", "TRIANGLES"))
        return count % 3 == 0 ? meshopt_decodeIndexBuffer : NULL;
    return value_is(compression, "mode", "INDICES") ? meshopt_decodeIndexSequence : NULL;
}

static Filter *filter_choose(const json_t *compression, uint64_t stride) {
    if (value_is(compression, "filter", "OCTAHEDRAL") && (stride == 4 || stride == 8))
        return meshopt_decodeFilterOct;
    if (value_is(compression, "filter", "QUATERNION") && stride == 8)
        return meshopt_decodeFilterQuat;
#if MESHOPTIMIZER_VERSION >= 250
    if (value_is(compression, "filter", "COLOR") && (stride == 4 || stride == 8))
        return meshopt_decodeFilterColor;
#endif
    return value_is(compression, "filter", "EXPONENTIAL") && stride % 4 == 0 ? meshopt_decodeFilterExp : NULL;
}

bool gltf_meshopt_decode(Gltf *gltf, const json_t *compression, const Source *stored, Source *decoded) {
    uint64_t count = value_size(compression, "count", 0), stride = value_size(compression, "byteStride", 0);
    StreamDecoder *decode = decoder_choose(compression, count, stride);
    if (!decode || !count || count > UINT32_MAX)
        return FAIL(gltf->error, "the mode, count and byteStride do not fit together");
    Filter *filter = filter_choose(compression, stride);
    if (!filter && *value_text(compression, "filter") && !value_is(compression, "filter", "NONE"))
        return FAIL(gltf->error, "this meshoptimizer has no filter %.30s for this stride",
                    value_text(compression, "filter"));
    Bytes bytes;
    uint8_t *result = importer_scratch(gltf->importer, count, stride);
    if (!result || !source_load(stored, &bytes, gltf->error))
        return false;
    int status = decode(result, count, stride, bytes.data, bytes.size);
    free(bytes.data);
    if (status != 0)
        return FAIL(gltf->error,
                    "the stream is broken, or too new for meshoptimizer %d.%d; build with a newer one, "
                    "or export without compression",
                    MESHOPTIMIZER_VERSION / 1000, MESHOPTIMIZER_VERSION % 1000 / 10);
    if (filter)
        filter(result, count, stride);
    *decoded = (Source){.data = result, .size = count * stride};
    return true;
}
#else
bool gltf_meshopt_decode(Gltf *gltf, const json_t *compression, const Source *stored, Source *decoded) {
    (void)compression, (void)stored, (void)decoded;
    return FAIL(gltf->error, "needs the meshoptimizer library, which this build lacks; "
                             "install it (Debian: libmeshoptimizer-dev) and build again");
}
#endif
