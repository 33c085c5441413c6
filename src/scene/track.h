#pragma once

#include "scene/rig.h"

// Writes the track's `width` numbers at that time, by glTF's rules. Rotations come out unnormalised.
void track_sample(const AnimationTrack *track, float seconds, float *result);
