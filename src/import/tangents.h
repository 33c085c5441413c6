#pragma once

#include "scene/rig.h"

// The UV set whose directions the material's normal maps or anisotropy follow, or NONE if it has neither.
uint32_t tangents_uv_set(const Material *material);

// Adds smooth tangents to a primitive that has normals and that UV set. Vertices on a mirrored seam are
// split, in the deformer too, which may be NULL.
bool tangents_generate(Primitive *primitive, Deformer *deformer, uint32_t uv_set, Error *error);
