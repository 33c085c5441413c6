// The flattened tree, a tree for each instanced mesh and the top tree over them, joined in one array of
// nodes.
#pragma once

#include "bvh/bvh.h"
#include "render/device_scene/geometry.h"

typedef struct Forest Forest;

// Stages the nodes, the triangles and the instances.
Forest *forest_build(const Scene *scene, const Geometry *geometry, BvhEffort effort, SceneArrays *arrays,
                     Error *error);

// SceneInfo.flat_instance.
uint32_t forest_flat_instance(const Forest *forest);

// Refits the tree of a mesh that has been deformed, and uploads it. forest_update_instances must follow.
bool forest_update_mesh(Forest *forest, const Scene *scene, const Geometry *geometry, uint32_t mesh,
                        SceneArrays *arrays, Error *error);

// Uploads the instances that have `changed`, which must be dynamic ones, and a new top tree.
bool forest_update_instances(const Forest *forest, const Scene *scene, const bool *changed,
                             SceneArrays *arrays, Error *error);

// Makes the triangles on the device name Geometry.part_materials.
bool forest_update_materials(const Forest *forest, const Geometry *geometry, SceneArrays *arrays,
                             Error *error);

void forest_destroy(Forest **forest);
