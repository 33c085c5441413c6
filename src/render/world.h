// A scene as the kernels read it: BVHs, vertex attributes, materials, textures and the light tree.
// Building and uploading never use the device's queue, so they can run on a thread beside a renderer.
#pragma once

#include "bvh/bvh.h"
#include "compute/compute.h"
#include "scene/scene.h"

typedef struct World World;

// The Feature bits (shared/features.h) that kernels need for this scene. Cheap, so that compiling can start
// before the world is built.
uint32_t world_features(const Scene *scene);

// Fails, with what is needed and what is there, if such a scene cannot fit the device. With a NULL device:
// whether it fits every OpenCL device.
bool world_check_fit(SceneSize size, const Device *device, Error *error);

// Builds on the host; it needs no device yet. `effort` is an upper limit: huge meshes get less.
World *world_build(const Scene *scene, BvhEffort effort, Error *error);

// Moves a built world to the device, once, and frees its host arrays. Textures that do not fit are reduced,
// with a warning. `same_images` is NULL, or an uploaded world of the same scene in another pose or variant,
// whose texels are then shared; the two can be destroyed in any order.
bool world_upload(World *world, const Scene *scene, Compute *compute, const World *same_images, Error *error);

// Takes over changed material factors, and rebuilds the light tree if emission changed. This one uses the
// queue. Afterwards compare world_features with the tracer's, and restart the renderer.
bool world_update_materials(World *world, const Scene *scene, Error *error);

void world_destroy(World **world);
