#pragma once

#include "scene/scene.h"

// Adds a wide, light grey, shadow-catching floor just under the present pose. Later poses leave it in place.
// Does nothing if there is one.
bool scene_add_ground(Scene *scene, Error *error);
