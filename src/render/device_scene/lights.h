// Collects punctual lights and emissive triangles for the light tree. Triangles that the tree leaves out
// still shine: scattered rays find them.
#pragma once

#include "render/device_scene/geometry.h"
#include "shared/frame.h"

// Stages the four light arrays, and sets what `info` says of lights.
bool lights_build(const Scene *scene, const Geometry *geometry, SceneArrays *arrays, SceneInfo *info,
                  Error *error);

// Of all that lights_build takes from the scene's lights and materials.
uint64_t lights_hash(const Scene *scene);

bool mesh_glows(const Scene *scene, const Mesh *mesh);
