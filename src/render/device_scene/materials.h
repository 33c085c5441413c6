// Materials and textures in the device's form.
#pragma once

#include "render/device_scene/arrays.h"
#include "scene/scene.h"
#include "shared/shading.h"

// All of a scene's images in one buffer, which several device scenes may share.
typedef struct TextureStore {
    _Atomic unsigned users;
    Buffer texels;
    TextureBinding *layouts; // of each image: its size, first word and TEXTURE_16_BIT
} TextureStore;

// Halves the largest images until all fit the device.
TextureStore *texture_store_create(Compute *compute, const Scene *scene, Error *error);
void texture_store_release(TextureStore **store);

// The Feature bits that kernels need to shade it.
uint32_t material_features(const Material *material);

// Stages the materials and their bindings.
bool materials_build(const Scene *scene, const TextureStore *textures, SceneArrays *arrays, Error *error);
