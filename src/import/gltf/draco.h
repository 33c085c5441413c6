// KHR_draco_mesh_compression. Results are released with free(); NULL means failure.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct DracoMesh {
    uint32_t vertex_count, triangle_count;
} DracoMesh;

DracoMesh *draco_decode(const uint8_t *data, size_t size, Error *error);

// Three a triangle, unchecked.
uint32_t *draco_indices(const DracoMesh *mesh, Error *error);

// `width` floats a vertex; a fourth that the attribute lacks is 1.
float *draco_attribute(DracoMesh *mesh, uint64_t id, uint32_t width, bool normalized, Error *error);

// Safe on NULL.
void draco_free(DracoMesh *mesh);
