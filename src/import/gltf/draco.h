#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct DracoAttribute {
    uint32_t id, width; // 1 to 4 components
    bool normalized;
} DracoAttribute;

// Decodes a mesh and writes it as 32-bit numbers: its counts of vertices and of triangles, its indices, and
// each attribute as floats.
bool draco_decode(const uint8_t *data, size_t size, const DracoAttribute *attributes, size_t attribute_count,
                  FILE *output, Error *error);
