// Reads a material's factors and textures at a surface point.
#ifndef MATERIAL_MATERIAL_CL
#define MATERIAL_MATERIAL_CL

#include "geometry/surface.cl"
#include "material/brushing.cl"
#include "material/layers.cl"

INLINE float3 mapped_normal(const Scene *scene, const Surface *surface, enum TextureSlot slot, float scale) {
    if (!HAS(NORMAL_MAPS) || !slot_is_bound(surface->material, slot))
        return surface->normal;
    float3 texel = 2.0f * slot_read(scene, surface->material, slot, surface->point, false).xyz - 1.0f;
    float3 tilted = (float3)(scale * texel.xy, fmax(texel.z, 1e-3f));
    return unit_or(to_world(surface_tangent_space(scene, surface, slot), tilted), surface->normal);
}

// A colour is taken for some of the old paint plus some grey, and the paint is exchanged. So shading in the
// texture stays, and so do its blends with black and white. Other hues are left alone.
INLINE float3 repainted(global const DeviceMaterial *material, float3 color) {
    float3 old = srgb_decode(convert_float4(as_uchar4(material->old_paint)).xyz * (1.0f / 255.0f));
    float3 hue = color - average(color), old_hue = old - average(old);
    float along = dot(hue, old_hue), squared = dot(old_hue, old_hue);
    float likeness = smoothstep(0.5f, 0.9f, along * rsqrt(dot(hue, hue) * squared + 1e-30f));
    return clamp(color + likeness * along / squared * (VECTOR(material->factors.repaint) - old), 0.0f, 1.0f);
}

INLINE float3 material_base_color(const Scene *scene, global const DeviceMaterial *material,
                                  MeshPoint point) {
    if (HAS(PLAIN) && material->factors.flags & MATERIAL_PLAIN)
        return VECTOR(material->factors.base_color);
    float3 texel = slot_read(scene, material, SLOT_BASE_COLOR, point, true).xyz;
    if (HAS(REPAINT) && material->old_paint)
        texel = repainted(material, texel);
    return VECTOR(material->factors.base_color) * mesh_color(scene, point).xyz * texel;
}

#define LINEAR(slot) slot_read(scene, surface->material, slot, surface->point, false)
#define SRGB(slot) slot_read(scene, surface->material, slot, surface->point, true)

INLINE void read_base_layers(Layers *layers, const Scene *scene, const Surface *surface) {
    global const MaterialFactors *factors = &surface->material->factors;
    layers->specular_glossiness = factors->flags & MATERIAL_SPECULAR_GLOSSINESS;
    layers->ior = factors->ior;
    layers->specular = factors->specular * LINEAR(SLOT_SPECULAR).w;
    layers->specular_color = VECTOR(factors->specular_color) * SRGB(SLOT_SPECULAR_COLOR).xyz;
    float4 texel = slot_read(scene, surface->material, SLOT_METALLIC_ROUGHNESS, surface->point,
                             layers->specular_glossiness);
    if (layers->specular_glossiness) {
        layers->specular_color = fmin(layers->specular_color * texel.xyz, 1.0f);
        layers->roughness = 1.0f - (1.0f - factors->roughness) * texel.w;
    } else {
        layers->metallic = factors->metallic * texel.z;
        layers->roughness = factors->roughness * texel.y;
    }
    if ((HAS(THIN_TRANSMISSION) || HAS(VOLUME)) && factors->transmission > 0.0f)
        layers->transmission = factors->transmission * LINEAR(SLOT_TRANSMISSION).x;
}

INLINE void read_anisotropy(Layers *layers, const Scene *scene, const Surface *surface) {
    global const MaterialFactors *factors = &surface->material->factors;
    float2 turn = circle_point(factors->anisotropy_rotation); // the upload made it a fraction of a turn
    float4 texel = LINEAR(SLOT_ANISOTROPY);
    float2 along =
        slot_is_bound(surface->material, SLOT_ANISOTROPY) ? 2.0f * texel.xy - 1.0f : (float2)(1.0f, 0.0f);
    float3 turned = (float3)(turn.x * along.x - turn.y * along.y, turn.y * along.x + turn.x * along.y, 0.0f);
    layers->anisotropy = factors->anisotropy * texel.z;
    if (HAS(BRUSHING) && factors->flags & MATERIAL_BRUSHED) {
        Brushing brushing = brushing_at(scene, surface);
        layers->tangent = to_world(brushing.basis, turned);
        layers->base_color = fmin(layers->base_color * (1.2f - 0.4f * brushing.depth), 1.0f);
        layers->roughness = saturate(layers->roughness * (0.7f + 0.6f * brushing.depth));
    } else {
        layers->tangent = to_world(surface_tangent_space(scene, surface, SLOT_NORMAL), turned);
    }
}

INLINE void read_extra_layers(Layers *layers, const Scene *scene, const Surface *surface) {
    global const MaterialFactors *factors = &surface->material->factors;
    if (HAS(DIFFUSE_TRANSMISSION) && factors->diffuse_transmission > 0.0f) {
        layers->diffuse_transmission = factors->diffuse_transmission * LINEAR(SLOT_DIFFUSE_TRANSMISSION).w;
        layers->diffuse_transmission_color =
            VECTOR(factors->diffuse_transmission_color) * SRGB(SLOT_DIFFUSE_TRANSMISSION_COLOR).xyz;
    }
    if (HAS(CLEARCOAT) && factors->clearcoat > 0.0f) {
        layers->coat = factors->clearcoat * LINEAR(SLOT_CLEARCOAT).x;
        layers->coat_roughness = factors->clearcoat_roughness * LINEAR(SLOT_CLEARCOAT_ROUGHNESS).y;
        layers->coat_normal =
            mapped_normal(scene, surface, SLOT_CLEARCOAT_NORMAL, factors->clearcoat_normal_scale);
    }
    if (HAS(SHEEN) && largest(VECTOR(factors->sheen_color)) > 0.0f) {
        layers->sheen_color = VECTOR(factors->sheen_color) * SRGB(SLOT_SHEEN_COLOR).xyz;
        layers->sheen_roughness = factors->sheen_roughness * LINEAR(SLOT_SHEEN_ROUGHNESS).w;
    }
    if (HAS(IRIDESCENCE) && factors->iridescence > 0.0f) {
        layers->film_ior = factors->iridescence_ior;
        layers->film_thickness = mix(factors->iridescence_thickness_min, factors->iridescence_thickness_max,
                                     LINEAR(SLOT_IRIDESCENCE_THICKNESS).y);
        layers->film =
            layers->film_thickness > 0.0f ? factors->iridescence * LINEAR(SLOT_IRIDESCENCE).x : 0.0f;
    }
    if (HAS(ANISOTROPY) && factors->anisotropy > 0.0f)
        read_anisotropy(layers, scene, surface);
}

#undef LINEAR
#undef SRGB

// `eta` is as in Layers.
INLINE Layers material_layers(const Scene *scene, const Surface *surface, float eta) {
    Layers layers = {material_base_color(scene, surface->material, surface->point)};
    layers.normal = mapped_normal(scene, surface, SLOT_NORMAL, surface->material->factors.normal_scale);
    layers.eta = eta;
    layers.matte = surface->material->factors.flags & MATERIAL_MATTE;
    layers.roughness = surface->material->factors.roughness;
    if (HAS(SPECULAR) && !layers.matte) {
        read_base_layers(&layers, scene, surface);
        read_extra_layers(&layers, scene, surface);
    }
    return layers;
}

// `out` points to the viewer.
INLINE void material_bsdf(Bsdf *bsdf, const Scene *scene, const Surface *surface, float3 out, float eta) {
    Layers layers = material_layers(scene, surface, eta);
    bsdf_from_layers(bsdf, scene->albedo_tables, &layers, surface->face_normal, out);
}

INLINE bool material_is_unlit(global const DeviceMaterial *material) {
    return HAS(EMITTERS) && material->factors.flags & MATERIAL_UNLIT;
}

// Radiance at an angle to the face normal whose cosine is negative behind the surface.
// An unlit material glows in its base colour.
INLINE float3 material_emission(const Scene *scene, global const DeviceMaterial *material, MeshPoint point,
                                float cosine) {
    global const MaterialFactors *factors = &material->factors;
    if (!HAS(EMITTERS) || (cosine <= 0.0f && !(factors->flags & MATERIAL_DOUBLE_SIDED)))
        return 0.0f;
    if (material_is_unlit(material))
        return material_base_color(scene, material, point);
    float3 emission = VECTOR(factors->emissive);
    if (largest(emission) <= 0.0f)
        return 0.0f;
    if (HAS(CLEARCOAT) && factors->clearcoat > 0.0f)
        emission *= 1.0f - factors->clearcoat * slot_read(scene, material, SLOT_CLEARCOAT, point, false).x *
                               coat_fresnel(fabs(cosine));
    return emission * slot_read(scene, material, SLOT_EMISSIVE, point, true).xyz;
}

#endif
