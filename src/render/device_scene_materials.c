// Materials in the device's form, and the kernel features that a scene needs.
#include "render/device_scene_internal.h"

#include "base/memory.h"
#include "shared/features.h"
#include "shared/scattering.h"

#include <stdlib.h>
#include <string.h>

static bool is_bound(const Material *material, enum TextureSlot slot) {
    return material->textures[slot].image != NONE;
}

static bool is_black(const float color[3]) {
    return color[0] <= 0.0f && color[1] <= 0.0f && color[2] <= 0.0f;
}

static uint32_t pass_features(const Material *material) {
    const MaterialFactors *factors = &material->factors;
    bool solid = factors->flags & MATERIAL_SOLID;
    uint32_t features = 0;
    if (factors->transmission > 0.0f)
        features |= solid ? FEATURE_VOLUME : FEATURE_THIN_TRANSMISSION;
    if (factors->diffuse_transmission > 0.0f)
        features |= FEATURE_DIFFUSE_TRANSMISSION | (solid ? FEATURE_VOLUME : 0);
    if (features & FEATURE_VOLUME && factors->dispersion > 0.0f)
        features |= FEATURE_DISPERSION;
    features |= factors->clearcoat > 0.0f ? FEATURE_CLEARCOAT : 0;
    features |= is_black(factors->sheen_color) ? 0 : FEATURE_SHEEN;
    features |= factors->iridescence > 0.0f ? FEATURE_IRIDESCENCE : 0;
    features |= factors->anisotropy > 0.0f ? FEATURE_ANISOTROPY : 0;
    if (features || factors->metallic > 0.0f || factors->specular > 0.0f ||
        factors->flags & MATERIAL_SPECULAR_GLOSSINESS)
        features |= FEATURE_SPECULAR;
    if (is_bound(material, SLOT_NORMAL) || is_bound(material, SLOT_CLEARCOAT_NORMAL))
        features |= FEATURE_NORMAL_MAPS;
    return features;
}

static uint32_t material_features(const Material *material) {
    uint32_t flags = material->factors.flags;
    uint32_t features = flags & MATERIAL_UNLIT ? FEATURE_EMITTERS : pass_features(material);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        features |= is_bound(material, slot) ? FEATURE_TEXTURES : 0;
    features |= is_black(material->factors.emissive) ? 0 : FEATURE_EMITTERS;
    features |= flags & MATERIAL_DOUBLE_SIDED ? 0 : FEATURE_SINGLE_SIDED;
    features |= flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND) ? FEATURE_ALPHA : 0;
    return features | (flags & MATERIAL_SHADOW_CATCHER ? FEATURE_SHADOW_CATCHER : 0);
}

uint32_t device_scene_features(const Scene *scene) {
    Error ignored;
    MeshUse *uses = device_scene_mesh_uses(scene, &ignored);
    if (!uses)
        return FEATURES_ALL; // slower, but right for any scene
    uint32_t features = scene->light_count ? FEATURE_PUNCTUAL : 0;
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        features |= uses[m] == MESH_INSTANCED ? FEATURE_INSTANCES : 0;
        for (uint32_t p = 0; uses[m] != MESH_UNUSED && p < scene->meshes[m].primitive_count; p++) {
            const Primitive *primitive = &scene->meshes[m].primitives[p];
            features |= material_features(&scene->materials[primitive->material]) |
                        (primitive->colors ? FEATURE_VERTEX_COLORS : 0);
        }
    }
    free(uses);
    return features;
}

static MaterialFactors factors_for_device(const Material *material) {
    MaterialFactors factors = material->factors;
    factors.ior = factors.ior == 0.0f ? 1000.0f : MIN(factors.ior, 1000.0f);
    float turns = factors.anisotropy_rotation / 6.28318531f;
    factors.anisotropy_rotation = turns - floorf(turns);
    uint32_t features = material_features(material);
    bool may_be_smooth =
        is_bound(material, SLOT_METALLIC_ROUGHNESS) ||
        factors.roughness * factors.roughness * thin_roughening(factors.ior) < 1.001f * SMOOTH_ALPHA;
    factors.flags |= features & FEATURE_THIN_TRANSMISSION && may_be_smooth ? MATERIAL_PANE : 0;
    factors.flags |= features & FEATURE_VOLUME ? MATERIAL_MEDIUM : 0;
    return factors;
}

static TextureBinding binding_of(const TextureRef *texture, const TextureStore *store) {
    TextureBinding binding = store->layouts[texture->image];
    memcpy(binding.to_u, texture->transform[0], sizeof binding.to_u);
    memcpy(binding.to_v, texture->transform[1], sizeof binding.to_v);
    binding.uv_set = texture->uv_set;
    binding.wraps = texture->wrap_u | texture->wrap_v << 8;
    binding.flags |= texture->nearest ? TEXTURE_NEAREST : 0;
    return binding;
}

bool device_scene_build_materials(DeviceScene *device_scene, const Scene *scene, Error *error) {
    uint32_t bound = 0;
    for (uint32_t m = 0; m < scene->material_count; m++)
        for (int slot = 0; slot < SLOT_COUNT; slot++)
            bound += is_bound(&scene->materials[m], slot);
    DeviceMaterial *materials = device_scene_array_new(device_scene, ARRAY_MATERIALS, scene->material_count,
                                                       sizeof *materials, error);
    TextureBinding *bindings =
        materials ? device_scene_array_new(device_scene, ARRAY_BINDINGS, bound, sizeof *bindings, error)
                  : NULL;
    if (!bindings)
        return false;
    for (uint32_t m = 0, next = 0; m < scene->material_count; m++) {
        const Material *material = &scene->materials[m];
        materials[m].factors = factors_for_device(material);
        for (int slot = 0; slot < SLOT_COUNT; slot++) {
            materials[m].textures[slot] = is_bound(material, slot) ? next : NONE;
            if (is_bound(material, slot))
                bindings[next++] = binding_of(&material->textures[slot], device_scene->textures);
        }
    }
    return true;
}
