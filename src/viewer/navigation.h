// Moves a camera as a hand would. Angles are in radians, and `vertical` is the scene's unit up.
#pragma once

#include "scene/camera.h"

float navigation_distance(const Camera *camera);

// Positive angles turn the view to the right and down, stopping short of the poles. The first circles the
// target, and the second turns on the spot.
void navigation_orbit(Camera *camera, const float vertical[3], float yaw, float pitch);
void navigation_look(Camera *camera, const float vertical[3], float yaw, float pitch);

// What is as far away as the target follows the pointer, by these fractions of the view's height.
void navigation_pan(Camera *camera, float right, float down);

// Multiplies the distance to the target, or an orthographic view's height, within what suits the scene.
void navigation_zoom(Camera *camera, float factor, float scene_radius);

// `step` is rightwards, up the vertical and forwards, in scene units.
void navigation_fly(Camera *camera, const float vertical[3], const float step[3]);

// `to`, with its eye, target and height this part of the way from those of `from`.
Camera navigation_blend(const Camera *from, const Camera *to, float part);
