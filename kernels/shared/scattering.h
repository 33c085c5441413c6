// Scalar scattering formulas, for the kernels and for the program that tabulates their albedos.
#ifndef SHARED_SCATTERING_H
#define SHARED_SCATTERING_H

#include "shared/types.h"

#ifndef __OPENCL_C_VERSION__
#include <tgmath.h>
#endif

// The tables are float4 arrays, one after the other, with the first axis running fastest.
//   reflection  cosine, roughness, index:  GGX albedo with a Fresnel factor of 1, of schlick_ramp and of
//               dielectric_ramp; and the albedo of the sheen
//   glass       the same axes: reflected plus refracted energy on entering with specularFactor 1 and 0,
//               and on leaving likewise
//   anisotropic cosine, roughness along the tangent, and across it: GGX albedo at four azimuths from the
//               tangent to the bitangent, evenly spaced in their squared sine
// Cosines are spaced by their root, and indices by table_index_coordinate.
enum {
    TABLE_COSINES = 32,
    TABLE_ROUGHNESSES = 32,
    TABLE_LAYERS = 24,
    TABLE_SIZE = TABLE_COSINES * TABLE_ROUGHNESSES * TABLE_LAYERS,
    TABLE_REFLECTION = 0,
    TABLE_GLASS = TABLE_SIZE,
    TABLE_ANISOTROPIC = 2 * TABLE_SIZE,
    TABLES_SIZE = 3 * TABLE_SIZE,
};

// A GGX width below this counts as perfectly smooth.
#define SMOOTH_ALPHA 1e-3f

// Scales the width of thin transmission: a sheet with the index of air blurs nothing, however rough.
static inline float thin_roughening(float ior) {
    return ior < 1.5f ? 2.0f * (ior - 1.0f) : 1.0f;
}

// 0 to 1; the same for an index and its reciprocal.
static inline float table_index_coordinate(float eta) {
    return sqrt(fabs(eta - 1.0f) / (eta + 1.0f));
}

static inline float fresnel_at_normal(float eta) {
    float amplitude = (eta - 1.0f) / (eta + 1.0f);
    return amplitude * amplitude;
}

// The squared cosine of the refracted ray; not positive under total reflection. eta is beyond over before.
static inline float refracted_cosine_squared(float cosine, float eta) {
    return 1.0f - (1.0f - cosine * cosine) / (eta * eta);
}

// How far the exact Fresnel reflectance has risen from its value at normal incidence towards 1.
static inline float dielectric_ramp(float cosine, float eta) {
    float squared = refracted_cosine_squared(cosine, eta);
    if (squared <= 0.0f)
        return 1.0f;
    float refracted = sqrt(squared);
    float s = (cosine - eta * refracted) / (cosine + eta * refracted);
    float p = (eta * cosine - refracted) / (eta * cosine + refracted);
    float f0 = fresnel_at_normal(eta);
    float ramp = (0.5f * (s * s + p * p) - f0) / (1.0f - f0);
    return ramp > 0.0f ? ramp : 0.0f;
}

static inline float schlick_ramp(float cosine) {
    float m = 1.0f - cosine;
    return m * m * m * m * m;
}

// |z| (1 + 2 Lambda) of Smith's masking, for a direction whose x and y are already scaled by the widths.
static inline float ggx_stretched_length(float x, float y, float z) {
    return sqrt(x * x + y * y + z * z);
}

static inline float sheen_shadow_fit(float cosine, float alpha) {
    float t = (1.0f - alpha) * (1.0f - alpha);
    float a = 21.5473f + t * (25.3245f - 21.5473f), b = 3.82987f + t * (3.32435f - 3.82987f);
    float c = 0.19823f + t * (0.16801f - 0.19823f), d = -1.97760f + t * (-1.27393f + 1.97760f);
    float e = -4.32054f + t * (-4.85967f + 4.32054f);
    return a / (1.0f + b * exp2(c * log2(cosine + 1e-9f))) + d * cosine + e;
}

static inline float sheen_lambda(float cosine, float alpha) {
    float fit = sheen_shadow_fit(cosine < 0.5f ? cosine : 1.0f - cosine, alpha);
    return exp(cosine < 0.5f ? fit : 2.0f * sheen_shadow_fit(0.5f, alpha) - fit);
}

// Below this the sheen is a line too thin to sample or tabulate.
#define SHEEN_MIN_ROUGHNESS (4.0f / (TABLE_ROUGHNESSES - 1))

// The "Charlie" sheen times the cosine to the light (Conty Estevez and Kulla 2017).
static inline float sheen_reflectance(float cos_out, float cos_in, float cos_half, float alpha) {
    float sin_squared = 1.0f - cos_half * cos_half;
    if (sin_squared <= 0.0f)
        return 0.0f;
    float density = (2.0f + 1.0f / alpha) * exp2(0.5f / alpha * log2(sin_squared)) * 0.159154943f;
    return density / ((1.0f + sheen_lambda(cos_out, alpha) + sheen_lambda(cos_in, alpha)) * 4.0f * cos_out);
}

#endif
