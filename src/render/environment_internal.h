#pragma once

#include "compute/buffer.h"
#include "image/image.h"
#include "render/environment.h"

// As kernels/lib/environment.cl reads it.
struct Environment {
    Image map;        // its pixels are freed by the upload
    uint32_t *tables; // likewise. One table for the rows, then one for each row.
    size_t table_words;
    float irradiance; // as in EnvironmentInfo, at strength 1
    Buffer texel_buffer, table_buffer;
};

// Radiance from a unit direction.
typedef void EnvironmentFunction(const float direction[3], float radiance[3]);

EnvironmentFunction environment_sky, environment_studio;
