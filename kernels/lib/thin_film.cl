// The reflectance of a thin film, as KHR_materials_iridescence defines it (Belcour and Barla 2017).
#ifndef LIB_THIN_FILM_CL
#define LIB_THIN_FILM_CL

#include "lib/math.cl"
#include "shared/scattering.h"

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

#endif
