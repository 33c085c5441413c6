#include "render/device_scene/materials.h"

#include "base/memory.h"
#include "image/color.h"
#include "render/device_scene/paint.h"
#include "shared/features.h"
#include "shared/learning.h"
#include "shared/scattering.h"

#include <stdlib.h>
#include <string.h>

#define CLAY_ALBEDO 0.6f

static bool is_bound(const Material *material, enum TextureSlot slot) {
    return material->textures[slot].image != NONE;
}

static bool is_black(const float color[3]) {
    return color[0] <= 0.0f && color[1] <= 0.0f && color[2] <= 0.0f;
}

// Whether it has both a new paint and a texture to put that on.
static bool is_repainted(const Material *material) {
    return !is_black(material->factors.repaint) && is_bound(material, SLOT_BASE_COLOR) &&
           !(material->factors.flags & MATERIAL_PLAIN);
}

static uint32_t layer_features(const Material *material) {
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
    features |= factors->anisotropy > 0.0f && factors->flags & MATERIAL_BRUSHED ? FEATURE_BRUSHING : 0;
    if (features || factors->metallic > 0.0f || factors->specular > 0.0f ||
        factors->flags & MATERIAL_SPECULAR_GLOSSINESS)
        features |= FEATURE_SPECULAR;
    if (is_bound(material, SLOT_NORMAL) || is_bound(material, SLOT_CLEARCOAT_NORMAL))
        features |= FEATURE_NORMAL_MAPS;
    return features;
}

static uint32_t material_features(const Material *material) {
    uint32_t flags = material->factors.flags;
    uint32_t features = flags & MATERIAL_UNLIT ? FEATURE_EMITTERS : layer_features(material);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        features |= is_bound(material, slot) ? FEATURE_TEXTURES : 0;
    features |= is_repainted(material) ? FEATURE_REPAINT : 0;
    features |= is_black(material->factors.emissive) ? 0 : FEATURE_EMITTERS;
    features |= flags & MATERIAL_DOUBLE_SIDED ? 0 : FEATURE_SINGLE_SIDED;
    features |= flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND) ? FEATURE_ALPHA : 0;
    return features | (flags & MATERIAL_SHADOW_CATCHER ? FEATURE_SHADOW_CATCHER : 0);
}

// The material as it is shown, which may be put in `clay`. Clay keeps its holes, its bumps and its glow, and
// what lets light through loses only its colour, so that a room is still lit.
static const Material *material_shown(const Scene *scene, uint32_t index, Material *clay) {
    const Material *material = &scene->materials[index];
    const MaterialFactors *own = &material->factors;
    if (!scene->clay || own->flags & MATERIAL_SHADOW_CATCHER)
        return material;
    MaterialFactors *factors = &clay->factors;
    if (own->transmission > 0.0f || own->diffuse_transmission > 0.0f) {
        *clay = *material;
        for (int i = 0; i < 3; i++) {
            factors->base_color[i] = own->transmission > 0.0f ? 1.0f : CLAY_ALBEDO;
            factors->diffuse_transmission_color[i] = CLAY_ALBEDO;
            factors->attenuation_color[i] = color_luminance(own->attenuation_color);
            factors->repaint[i] = 0.0f;
        }
        factors->iridescence = factors->dispersion = 0.0f;
        factors->flags |= MATERIAL_PLAIN;
        clay->textures[SLOT_DIFFUSE_TRANSMISSION_COLOR].image = NONE;
        return clay;
    }
    *clay = material_default();
    for (int i = 0; i < 3; i++) {
        factors->base_color[i] = CLAY_ALBEDO;
        factors->emissive[i] = own->flags & MATERIAL_UNLIT ? 0.0f : own->emissive[i];
    }
    factors->base_color[3] = own->base_color[3];
    factors->metallic = factors->specular = 0.0f;
    factors->normal_scale = own->normal_scale;
    factors->alpha_cutoff = own->alpha_cutoff;
    factors->flags =
        MATERIAL_PLAIN | (own->flags & (MATERIAL_DOUBLE_SIDED | MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND));
    static const enum TextureSlot KEPT[] = {SLOT_BASE_COLOR, SLOT_OPACITY, SLOT_NORMAL, SLOT_EMISSIVE};
    for (size_t i = 0; i < COUNT_OF(KEPT); i++)
        clay->textures[KEPT[i]] = material->textures[KEPT[i]];
    return clay;
}

uint32_t primitive_features(const Scene *scene, const Primitive *primitive) {
    Material clay;
    const Material *material = material_shown(scene, primitive->material, &clay);
    bool tinted = primitive->colors || is_bound(material, SLOT_BASE_COLOR);
    return material_features(material) | (primitive->colors ? FEATURE_VERTEX_COLORS : 0) |
           (primitive->thickness > 0 ? FEATURE_COINCIDENT : 0) |
           (tinted && material->factors.flags & MATERIAL_PLAIN ? FEATURE_PLAIN : 0);
}

uint32_t material_animated_features(const Material *material) {
    if (!material->animated_factors)
        return 0;
    Material fullest = *material;
    for (size_t place = 0; place < sizeof fullest.factors; place += sizeof(float))
        if (material->animated_factors & factor_bits(place, 1))
            memcpy((char *)&fullest.factors + place, &(float){1.0f}, sizeof(float));
    return material_features(&fullest);
}

// A texture may take a roughness down to 0. Glass is smooth where it touches a solid of its own index, but
// that is too rare to count.
static Casters casters_of(const Material *material) {
    const MaterialFactors *factors = &material->factors;
    uint32_t features = material_features(material);
    if (!(features & FEATURE_SPECULAR))
        return CASTERS_NONE;
    float roughness = is_bound(material, SLOT_METALLIC_ROUGHNESS) ? 0.0f : factors->roughness;
    if (features & FEATURE_CLEARCOAT)
        roughness = MIN(roughness,
                        is_bound(material, SLOT_CLEARCOAT_ROUGHNESS) ? 0.0f : factors->clearcoat_roughness);
    float alpha = roughness * roughness;
    return alpha < 1.001f * SMOOTH_ALPHA ? CASTERS_SMOOTH
           : alpha < NARROW_ALPHA        ? CASTERS_NARROW
                                         : CASTERS_NONE;
}

Casters primitive_casters(const Scene *scene, const Primitive *primitive) {
    Material clay;
    return casters_of(material_shown(scene, primitive->material, &clay));
}

static MaterialFactors factors_for_device(const Material *material) {
    MaterialFactors factors = material->factors;
    factors.ior = factors.ior == 0.0f ? INFINITE_IOR : MIN(factors.ior, INFINITE_IOR);
    float turns = factors.anisotropy_rotation / 6.28318531f;
    factors.anisotropy_rotation = turns - floorf(turns);
    uint32_t features = material_features(material);
    bool may_be_smooth =
        is_bound(material, SLOT_METALLIC_ROUGHNESS) ||
        factors.roughness * factors.roughness * thin_roughening(factors.ior) < 1.001f * SMOOTH_ALPHA;
    factors.flags |= features & FEATURE_THIN_TRANSMISSION && may_be_smooth ? MATERIAL_PANE : 0;
    factors.flags |= features & FEATURE_VOLUME ? MATERIAL_MEDIUM : 0;
    factors.flags |= casters_of(material) ? MATERIAL_CASTS : 0;
    factors.flags |= features & FEATURE_SPECULAR ? 0 : MATERIAL_MATTE;
    return factors;
}

// Where there is no texture with a colour to replace, the new paint stands in for the base colour.
static void paint_choose(const Scene *scene, const Material *material, DeviceMaterial *shown) {
    shown->old_paint =
        is_repainted(material) ? paint_find(&scene->images[material->textures[SLOT_BASE_COLOR].image]) : 0;
    if (!shown->old_paint && !is_black(material->factors.repaint))
        memcpy(shown->factors.base_color, material->factors.repaint, sizeof material->factors.repaint);
}

static TextureBinding binding_of(const TextureRef *texture, const TextureBinding *image_layouts) {
    TextureBinding binding = image_layouts[texture->image];
    memcpy(binding.to_u, texture->transform[0], sizeof binding.to_u);
    memcpy(binding.to_v, texture->transform[1], sizeof binding.to_v);
    binding.uv_set = texture->uv_set;
    binding.wraps = texture->wrap_u | texture->wrap_v << 8;
    binding.flags |= texture->nearest ? TEXTURE_NEAREST : 0;
    return binding;
}

bool materials_build(const Scene *scene, const TextureBinding *image_layouts, SceneArrays *arrays,
                     Error *error) {
    uint32_t bound = 0;
    for (uint32_t m = 0; m < scene->material_count; m++)
        for (int slot = 0; slot < SLOT_COUNT; slot++)
            bound += is_bound(&scene->materials[m], slot);
    DeviceMaterial *materials =
        scene_arrays_stage(arrays, ARRAY_MATERIALS, scene->material_count, sizeof *materials, error);
    TextureBinding *bindings =
        materials ? scene_arrays_stage(arrays, ARRAY_BINDINGS, bound, sizeof *bindings, error) : NULL;
    if (!bindings)
        return false;
    for (uint32_t m = 0, next = 0; m < scene->material_count; m++) {
        Material clay;
        const Material *material = material_shown(scene, m, &clay);
        materials[m].factors = factors_for_device(material);
        materials[m].family = m;
        paint_choose(scene, material, &materials[m]);
        for (int slot = 0; slot < SLOT_COUNT; slot++) {
            materials[m].textures[slot] = is_bound(material, slot) ? next : NONE;
            if (is_bound(material, slot))
                bindings[next++] = binding_of(&material->textures[slot], image_layouts);
        }
    }
    return true;
}
