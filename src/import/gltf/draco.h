// Draco streams, which the worker decodes (platform/worker.h).
#pragma once

#include "base/wire.h"

enum { DRACO_MOST_ATTRIBUTES = 32 };

typedef struct DracoAttribute {
    uint32_t id, width, normalized; // 1 to 4 components
} DracoAttribute;

typedef struct DracoWanted {
    uint32_t count;
    DracoAttribute attributes[DRACO_MOST_ATTRIBUTES];
} DracoWanted;

// The request holds a DracoWanted and a wire_view of the stream for each mesh. For each, the reply holds
// 32-bit numbers: its counts of vertices and of triangles, its indices, and each attribute as floats.
bool draco_serve(Wire *request, FILE *reply, Error *error);
