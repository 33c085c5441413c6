// The GGX distribution with height-correlated masking, in a frame whose z is the normal. `out` points to the
// viewer and has z > 0; `in` points to the light. Values include the cosine to the light and no Fresnel
// factor.
#ifndef MATERIAL_MICROFACET_CL
#define MATERIAL_MICROFACET_CL

#include "integrator/sampler.cl"
#include "shared/scattering.h"

typedef struct Microfacet {
    float value, pdf;
    float cosine; // between the viewer and the facet
} Microfacet;

INLINE bool ggx_is_smooth(float2 alpha) {
    return alpha.x < SMOOTH_ALPHA; // x is the wider axis
}

INLINE float ggx_density(float3 facet, float2 alpha) {
    float2 slope = facet.xy / alpha;
    return 1.0f / (PI * alpha.x * alpha.y * square(dot(slope, slope) + facet.z * facet.z));
}

// A facet that the viewer sees (Dupuy and Benyoub 2023).
INLINE float3 ggx_sample_facet(float3 out, float2 alpha, float2 u) {
    float3 view = unit((float3)(out.xy * alpha, out.z));
    float3 facet = view + sample_spherical_cap(u, -view.z);
    return unit((float3)(facet.xy * alpha, GREATER(facet.z, 1e-7f)));
}

// `jacobian` is the facet's solid angle for each unit of the light's.
INLINE Microfacet ggx_through_facet(float3 out, float3 in, float3 facet, float2 alpha, float jacobian) {
    float cosine = dot(out, facet), in_z = fabs(in.z);
    float out_length = ggx_stretched_length(out.x * alpha.x, out.y * alpha.y, out.z);
    float in_length = ggx_stretched_length(in.x * alpha.x, in.y * alpha.y, in.z);
    float visible = 2.0f * ggx_density(facet, alpha) * cosine * jacobian;
    return (Microfacet){visible * in_z / (out_length * in_z + in_length * out.z),
                        visible / (out_length + out.z), cosine};
}

INLINE Microfacet ggx_reflection(float3 out, float3 in, float2 alpha) {
    if (in.z <= 0.0f)
        return (Microfacet){0.0f, 0.0f, 1.0f};
    float3 sum = out + in;
    float inverse_length = rsqrt(dot(sum, sum));
    return ggx_through_facet(out, in, sum * inverse_length, alpha, 0.5f * inverse_length);
}

// Walter et al. 2007. eta is the index beyond the surface over the one before it.
INLINE Microfacet ggx_refraction(float3 out, float3 in, float2 alpha, float eta) {
    float3 sum = out + eta * in;
    float squared = dot(sum, sum);
    float3 facet = sum * copysign(rsqrt(squared), sum.z);
    if (!(in.z < 0.0f && dot(out, facet) > 0.0f && dot(in, facet) < 0.0f))
        return (Microfacet){0.0f, 0.0f, 1.0f};
    return ggx_through_facet(out, in, facet, alpha, -eta * eta * dot(in, facet) / squared);
}

// There must be no total reflection.
INLINE float3 refract(float3 out, float3 facet, float eta) {
    float cosine = dot(out, facet);
    return (cosine / eta - root(refracted_cosine_squared(cosine, eta))) * facet - out / eta;
}

// One of the tables of shared/scattering.h. `layer` runs from 0 to 1.
OUT_OF_LINE float4 albedo_lookup(global const float4 *table, float cosine, float roughness, float layer) {
    float3 last = (float3)(TABLE_COSINES - 1, TABLE_ROUGHNESSES - 1, TABLE_LAYERS - 1);
    float3 position =
        (float3)(sqrt(saturate(cosine)), saturate(roughness), saturate(layer)) * last * BELOW_ONE;
    int3 cell =
        min(convert_int3(position), (int3)(TABLE_COSINES - 2, TABLE_ROUGHNESSES - 2, TABLE_LAYERS - 2));
    float3 t = position - convert_float3(cell);
    global const float4 *low = table + (cell.z * TABLE_ROUGHNESSES + cell.y) * TABLE_COSINES + cell.x;
    global const float4 *high = low + TABLE_ROUGHNESSES * TABLE_COSINES;
    return mix(mix(mix(low[0], low[1], t.x), mix(low[TABLE_COSINES], low[TABLE_COSINES + 1], t.x), t.y),
               mix(mix(high[0], high[1], t.x), mix(high[TABLE_COSINES], high[TABLE_COSINES + 1], t.x), t.y),
               t.z);
}

// The roughness whose isotropic tables stand in for these widths.
INLINE float ggx_roughness(float2 alpha) {
    return sqrt(sqrt(0.5f * dot(alpha, alpha)));
}

// What GGX reflects in all, with a Fresnel factor of 1 (x), of schlick_ramp (y) and of dielectric_ramp (z).
INLINE float3 ggx_albedos(global const float4 *tables, float3 out, float2 alpha, float eta) {
    if (ggx_is_smooth(alpha))
        return (float3)(1.0f, schlick_ramp(out.z), dielectric_ramp(out.z, eta));
    float3 albedos =
        albedo_lookup(tables + TABLE_REFLECTION, out.z, ggx_roughness(alpha), table_index_coordinate(eta))
            .xyz;
    if (HAS(ANISOTROPY) && alpha.x != alpha.y) {
        float4 at = albedo_lookup(tables + TABLE_ANISOTROPIC, out.z, sqrt(alpha.x), sqrt(alpha.y));
        float azimuth = 3.0f * out.y * out.y / (dot(out.xy, out.xy) + 1e-20f);
        albedos *= dot(at, fmax(1.0f - fabs(azimuth - (float4)(0.0f, 1.0f, 2.0f, 3.0f)), 0.0f)) / albedos.x;
    }
    return albedos;
}

#endif
