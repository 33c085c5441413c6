// glTF's rules for key frames, morph targets and skins.
#pragma once

#include "scene/rig.h"

// Writes the track's `width` numbers at that time. Rotations come out unnormalised.
void track_sample(const AnimationTrack *track, float seconds, float *result);

// Morphs, then skins, the deformer's primitive by the rig's present values and world matrices.
void deformer_apply(const Deformer *deformer, Scene *scene);
