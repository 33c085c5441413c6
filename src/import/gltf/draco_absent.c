// Stands in for draco.cpp in a build without Draco.
#include "import/gltf/draco.h"

#ifndef HAVE_DRACO
static void *absent(Error *error) {
    error_set(
        error,
        "needs the Draco library, which this build lacks; install it (Debian: libdraco-dev) and build again");
    return NULL;
}

DracoMesh *draco_decode(const uint8_t *data, size_t size, Error *error) {
    (void)data, (void)size;
    return absent(error);
}

uint32_t *draco_indices(const DracoMesh *mesh, Error *error) {
    (void)mesh;
    return absent(error);
}

float *draco_attribute(DracoMesh *mesh, uint64_t id, uint32_t width, bool normalized, Error *error) {
    (void)mesh, (void)id, (void)width, (void)normalized;
    return absent(error);
}

void draco_free(DracoMesh *mesh) {
    (void)mesh;
}
#endif
