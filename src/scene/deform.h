#pragma once

#include "scene/rig.h"

// Morphs, then skins, the deformer's primitive by the rig's present values and world matrices.
void deformer_apply(const Deformer *deformer, Scene *scene);
