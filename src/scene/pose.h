#pragma once

#include "scene/scene.h"

// Sets instances, lights, cameras, and skinned and morphed vertices to a moment of an animation, or to rest
// for NONE. Times outside the animation hold its ends. The result does not depend on earlier poses.
// instance_count may change, as a scale of 0 hides an instance. Build the device scene anew afterwards.
void scene_pose(Scene *scene, uint32_t animation, float seconds);

// Makes every later scene_pose leave the pose before it in last_transforms and last_positions.
bool scene_track_motion(Scene *scene, Error *error);
