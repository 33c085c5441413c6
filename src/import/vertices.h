// Merging and copying the vertices of a primitive.
#pragma once

#include "scene/rig.h"

// For each vertex, the first whose attributes all have the same bits. Release with free().
uint32_t *vertices_find_twins(const Primitive *primitive, Error *error);

// Makes vertex i a copy of the former vertex sources[i], in the primitive and in its deformer, which may be
// NULL. Leaves the indices alone.
bool vertices_gather(Primitive *primitive, Deformer *deformer, const uint32_t *sources, uint32_t count,
                     Error *error);

// Merges equal vertices, and drops those that no triangle uses.
bool vertices_weld(Primitive *primitive, Error *error);
