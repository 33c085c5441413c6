// Stacks glTF's layers into lobe weights. Each layer passes down what its own albedo, seen from the viewer,
// leaves over; so a white material returns exactly the light that it receives.
#ifndef MATERIAL_LAYERS_CL
#define MATERIAL_LAYERS_CL

#include "material/bsdf.cl"

// The reflectance of a thin film, as KHR_materials_iridescence defines it (Belcour and Barla 2017).

// The Fourier transform of the eye's response, from Gaussian fits to the CIE curves, in Rec. 709.
INLINE float3 thin_film_sensitivity(float path_nanometres, float3 shift) {
    float phase = 2e-9f * PI * path_nanometres;
    float4 height = (float4)(5.4856e-13f, 4.4201e-13f, 5.2481e-13f, 9.7470e-14f);
    float4 position = (float4)(1.6810e6f, 1.7953e6f, 2.2084e6f, 2.2399e6f);
    float4 variance = (float4)(4.3278e9f, 9.3046e9f, 6.6121e9f, 4.5282e9f);
    float4 lobes = height * sqrt(2.0f * PI * variance) * native_cos(position * phase + shift.xyzx) *
                   native_exp(-phase * phase * variance);
    float3 xyz = (float3)(lobes.x + lobes.w, lobes.y, lobes.z) / 1.0685e-7f;
    return (float3)(dot(xyz, (float3)(3.2404542f, -1.5371385f, -0.4985314f)),
                    dot(xyz, (float3)(-0.9692660f, 1.8760108f, 0.0415560f)),
                    dot(xyz, (float3)(0.0556434f, -0.2040259f, 1.0572252f)));
}

// A film, in air, over a base whose own reflectance at normal incidence is `base_f0`.
OUT_OF_LINE float3 thin_film_reflectance(float cosine, float film_ior, float nanometres, float3 base_f0) {
    film_ior = mix(1.0f, film_ior, smoothstep(0.0f, 0.03f, nanometres));
    float inner_cosine = root(refracted_cosine_squared(cosine, film_ior));
    float top = mix(fresnel_at_normal(film_ior), 1.0f, schlick_ramp(cosine));

    float3 amplitude = sqrt(clamp(base_f0, 0.0f, 0.9999f));
    float3 base_ior = (1.0f + amplitude) / (1.0f - amplitude);
    amplitude = (base_ior - film_ior) / (base_ior + film_ior);
    float3 bottom = mix(amplitude * amplitude, (float3)(1.0f), schlick_ramp(inner_cosine));

    float path = 2.0f * film_ior * nanometres * inner_cosine;
    float3 shift = PI + (base_ior < film_ior ? (float3)(PI) : (float3)(0.0f));
    float3 round_trip = clamp(top * bottom, 1e-5f, 0.9999f);
    float3 inner = square(1.0f - top) * bottom / (1.0f - round_trip);
    float3 reflectance = top + inner, order_weight = inner - (1.0f - top);
    for (int order = 1; order <= 2; order++) {
        order_weight *= sqrt(round_trip);
        reflectance += 2.0f * order_weight * thin_film_sensitivity(order * path, (float)order * shift);
    }
    return clamp(reflectance, 0.0f, 1.0f);
}

// A material at one point, after its textures.
typedef struct Layers {
    float3 base_color;
    bool matte; // then only that, the roughness and the normal count
    float metallic, roughness;
    bool specular_glossiness; // then specular_color is the reflectance itself
    float specular;
    float3 specular_color;
    float ior;
    float transmission;
    float eta; // of a medium's boundary: the index beyond over the one before. 0 for a thin surface.
    float diffuse_transmission;
    float3 diffuse_transmission_color;
    float coat, coat_roughness;
    float3 sheen_color;
    float sheen_roughness;
    float film, film_ior, film_thickness;
    float anisotropy;
    float3 normal, coat_normal, tangent; // in world space, on the viewer's side
} Layers;

// Tilts a shading normal just enough that the mirror direction stays above the real surface.
INLINE float3 normal_for_reflection(float3 normal, float3 face_normal, float3 out) {
    float3 mirror = reflect(out, normal);
    float missing = fmin(0.9f * dot(out, face_normal), 0.01f) - dot(mirror, face_normal);
    if (missing <= 0.0f)
        return normal;
    return unit_or(out + unit_or(mirror + missing * face_normal, face_normal), face_normal);
}

INLINE float3 view_in(Basis basis, float3 out) {
    float3 local_out = to_local(basis, out);
    return (float3)(local_out.xy, clamp(local_out.z, 1e-5f, 1.0f));
}

// Each layer_ function takes the share of light that reaches it, and returns the share that goes on.

INLINE float layer_coat(Bsdf *bsdf, global const float4 *tables, const Layers *layers, float3 face_normal,
                        float3 out) {
    bsdf->coat_basis = basis_around(normal_for_reflection(layers->coat_normal, face_normal, out));
    bsdf->tilted |= any(bsdf->coat_basis.z != layers->coat_normal);
    bsdf->coat_out = view_in(bsdf->coat_basis, out);
    bsdf->coat = layers->coat;
    bsdf->coat_alpha = square(layers->coat_roughness);
    float3 albedos = ggx_albedos(tables, bsdf->coat_out, bsdf->coat_alpha, COAT_IOR);
    float albedo = layers->coat * mix(albedos.z, albedos.x, fresnel_at_normal(COAT_IOR));
    bsdf->chances[LOBE_COAT] = albedo;
    bsdf->albedo += albedo;
    return 1.0f - albedo;
}

INLINE float layer_sheen(Bsdf *bsdf, global const float4 *tables, const Layers *layers, float share) {
    float roughness = fmax(layers->sheen_roughness, SHEEN_MIN_ROUGHNESS);
    float albedo = albedo_lookup(tables + TABLE_REFLECTION, bsdf->out.z, roughness, 0.0f).w;
    float3 color = layers->sheen_color / fmax(albedo, 1.0f); // the model gains energy at grazing angles
    bsdf->sheen = share * color;
    bsdf->sheen_alpha = square(roughness);
    bsdf->chances[LOBE_SHEEN] = average(bsdf->sheen) * albedo;
    bsdf->albedo += bsdf->sheen * albedo;
    return share * (1.0f - largest(color) * albedo);
}

// The reflectance at normal incidence that makes a plain Fresnel curve meet the film's at this view.
INLINE float3 f0_under_film(const Layers *layers, float cosine, float3 f0, float ramp, float f90) {
    float3 wanted = thin_film_reflectance(cosine, layers->film_ior, layers->film_thickness, f0);
    return mix(f0, clamp((wanted - f90 * ramp) / fmax(1.0f - ramp, 1e-3f), 0.0f, 1.0f), layers->film);
}

INLINE float layer_metal(Bsdf *bsdf, const Layers *layers, float3 albedos, float share) {
    float metallic = layers->specular_glossiness ? 1.0f : layers->metallic;
    float3 f0 = layers->specular_glossiness ? layers->specular_color : layers->base_color;
    if (HAS(IRIDESCENCE) && layers->film > 0.0f && metallic > 0.0f)
        f0 = f0_under_film(layers, bsdf->out.z, f0, schlick_ramp(bsdf->out.z), 1.0f);
    // Light that meets several facets is put back by scaling the lobe (Turquin 2019).
    float3 scale = 1.0f + f0 * (1.0f / albedos.x - 1.0f);
    float3 albedo = scale * (f0 * (albedos.x - albedos.y) + albedos.y);
    bsdf->metal_f0 = f0;
    bsdf->metal = share * metallic * scale;
    bsdf->chances[LOBE_SPECULAR] = share * metallic * average(albedo);
    bsdf->albedo += share * metallic * albedo;
    return share * saturate(1.0f - (layers->specular_glossiness ? largest(albedo) : metallic));
}

INLINE void set_dielectric_fresnel(Bsdf *bsdf, const Layers *layers) {
    float eta = layers->eta > 0.0f ? layers->eta : layers->ior;
    bsdf->ior = eta < 1.0f ? 1.0f / eta : eta;
    bsdf->dielectric_f90 = layers->specular_glossiness ? 0.0f : layers->specular;
    bsdf->dielectric_f0 = fmin(fresnel_at_normal(eta) * layers->specular_color, 1.0f) * bsdf->dielectric_f90;
    if (HAS(IRIDESCENCE) && layers->film > 0.0f) {
        float ramp = fresnel_ramp(bsdf->out.z, bsdf->ior);
        bsdf->dielectric_f0 = f0_under_film(layers, bsdf->out.z, bsdf->dielectric_f0, ramp, 1.0f);
        bsdf->dielectric_f90 = mix(bsdf->dielectric_f90, 1.0f, layers->film);
    }
}

INLINE float layer_glass(Bsdf *bsdf, global const float4 *tables, const Layers *layers, float share) {
    bsdf->glass = share * layers->transmission;
    bsdf->glass_eta = layers->eta;
    bsdf->glass_tint = layers->base_color;
    bsdf->chances[LOBE_GLASS] = bsdf->glass * fmax(average(layers->base_color), 0.25f);
    bsdf->albedo += bsdf->glass * layers->base_color;
    if (!glass_is_smooth(bsdf)) {
        float4 kept = albedo_lookup(tables + TABLE_GLASS, bsdf->out.z, ggx_roughness(bsdf->alpha),
                                    table_index_coordinate(layers->eta));
        float2 side = layers->eta > 1.0f ? kept.xy : kept.zw;
        bsdf->glass /= mix(side.y, side.x, bsdf->dielectric_f90);
    }
    return share * (1.0f - layers->transmission);
}

INLINE float layer_dielectric(Bsdf *bsdf, float3 albedos, float share) {
    float ramped = bsdf->ior >= INFINITE_IOR ? albedos.y : albedos.z;
    float3 albedo = bsdf->dielectric_f0 * (albedos.x - ramped) + bsdf->dielectric_f90 * ramped;
    bsdf->dielectric = share;
    bsdf->chances[LOBE_SPECULAR] += share * average(albedo);
    bsdf->albedo += share * albedo;
    return share * saturate(1.0f - largest(albedo));
}

INLINE float layer_thin(Bsdf *bsdf, global const float4 *tables, const Layers *layers, float share) {
    float3 color = share * layers->transmission * layers->base_color;
    bsdf->thin_alpha = bsdf->alpha * thin_roughening(layers->ior);
    bsdf->thin = color / ggx_albedos(tables, bsdf->out, bsdf->thin_alpha, 1.0f).x;
    bsdf->chances[LOBE_THIN] = average(color);
    bsdf->albedo += color;
    return share * (1.0f - layers->transmission);
}

INLINE void layer_diffuse(Bsdf *bsdf, const Layers *layers, float share) {
    if (HAS(DIFFUSE_TRANSMISSION)) {
        bsdf->translucent = share * layers->diffuse_transmission * layers->diffuse_transmission_color;
        bsdf->chances[LOBE_TRANSLUCENT] = average(bsdf->translucent);
        bsdf->albedo += bsdf->translucent;
        share *= 1.0f - layers->diffuse_transmission;
    }
    bsdf->diffuse = share * layers->base_color;
    bsdf->chances[LOBE_DIFFUSE] = average(bsdf->diffuse);
    bsdf->albedo += bsdf->diffuse;
}

INLINE void set_facets(Bsdf *bsdf, const Layers *layers, float3 face_normal, float3 out) {
    float3 normal = normal_for_reflection(layers->normal, face_normal, out);
    bsdf->basis = basis_around(normal);
    bsdf->tilted = any(normal != layers->normal);
    bsdf->alpha = square(layers->roughness);
    if (HAS(ANISOTROPY) && layers->anisotropy > 0.0f) {
        bsdf->basis.x = unit_or(layers->tangent - dot(layers->tangent, normal) * normal, bsdf->basis.x);
        bsdf->basis.y = cross(normal, bsdf->basis.x);
        bsdf->alpha.x = mix(bsdf->alpha.x, 1.0f, square(layers->anisotropy));
        bsdf->alpha.y = fmax(bsdf->alpha.y, SMOOTH_ALPHA);
    }
    bsdf->out = view_in(bsdf->basis, out);
}

// `out` points to the viewer, on the side of `face_normal`.
INLINE void bsdf_from_layers(Bsdf *bsdf, global const float4 *tables, const Layers *layers,
                             float3 face_normal, float3 out) {
    *bsdf = (Bsdf){layers->normal};
    float share = 1.0f;
    if (HAS(SPECULAR) && layers->matte) {
        bsdf->alpha = square(layers->roughness); // for denoisers
    } else if (HAS(SPECULAR)) {
        set_facets(bsdf, layers, face_normal, out);
        set_dielectric_fresnel(bsdf, layers);
        if (HAS(CLEARCOAT) && layers->coat > 0.0f)
            share = layer_coat(bsdf, tables, layers, face_normal, out);
        if (HAS(SHEEN) && largest(layers->sheen_color) > 0.0f)
            share = layer_sheen(bsdf, tables, layers, share);
        float3 albedos = ggx_albedos(tables, bsdf->out, bsdf->alpha, bsdf->ior);
        share = layer_metal(bsdf, layers, albedos, share);
        if (HAS(VOLUME) && layers->transmission > 0.0f && layers->eta > 0.0f)
            share = layer_glass(bsdf, tables, layers, share);
        share = layer_dielectric(bsdf, albedos, share);
        if (HAS(THIN_TRANSMISSION) && layers->transmission > 0.0f && layers->eta == 0.0f)
            share = layer_thin(bsdf, tables, layers, share);
    }
    layer_diffuse(bsdf, layers, share);

    // Highlights are few but bright, so they get more samples than their albedo alone would earn. Not on a
    // thin sheet: a path that crosses it must not weigh more than 1, or a pixel's alpha could fall below 0.
    float total = 0.0f;
#pragma unroll
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++) {
        if ((lobe == LOBE_SPECULAR || lobe == LOBE_COAT) && !bsdf_has(bsdf, LOBE_THIN))
            bsdf->chances[lobe] *= 2.0f;
        total += bsdf->chances[lobe];
    }
#pragma unroll
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        bsdf->chances[lobe] *= total > 1e-20f ? 1.0f / total : 0.0f;
    if (bsdf_transmits(bsdf))
        bsdf->diffuse_normal = bsdf->basis.z; // one plane must part reflection from transmission
}

#endif
