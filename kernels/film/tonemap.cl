// From linear radiance to what a display shows. Each tone mapper gives linear Rec. 709 from 0 to 1.
#ifndef FILM_TONEMAP_CL
#define FILM_TONEMAP_CL

#include "geometry/math.cl"
#include "shared/look.h"

INLINE float3 by_rows(float3 v, float3 first, float3 second, float3 third) {
    return (float3)(dot(first, v), dot(second, v), dot(third, v));
}

// Khronos PBR Neutral.
INLINE float3 tonemap_neutral(float3 color) {
    float darkest = -largest(-color), knee = 0.76f;
    color -= darkest < 0.08f ? darkest - 6.25f * darkest * darkest : 0.04f;
    float peak = largest(color);
    if (peak < knee)
        return color;
    float compressed = 1.0f - square(1.0f - knee) / (peak + 1.0f - 2.0f * knee);
    return mix((float3)(compressed), color * (compressed / peak),
               1.0f / (0.15f * (peak - compressed) + 1.0f));
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve.
INLINE float3 tonemap_agx(float3 color) {
    color = by_rows(color, (float3)(0.842479f, 0.078434f, 0.079224f),
                    (float3)(0.042328f, 0.878469f, 0.079166f), (float3)(0.042376f, 0.078434f, 0.879143f));
    float3 x = clamp((log2(fmax(color, 1e-10f)) + 12.47393f) / 16.5f, 0.0f, 1.0f);
    x = -0.00232f + x * (0.1191f + x * (0.4298f + x * (-6.868f + x * (31.96f + x * (-40.14f + x * 15.5f)))));
    x = by_rows(x, (float3)(1.196879f, -0.098021f, -0.099030f), (float3)(-0.052897f, 1.151903f, -0.098961f),
                (float3)(-0.052972f, -0.098043f, 1.151074f));
    return powr(fmax(x, 1e-10f), 2.2f);
}

// Stephen Hill's fit of the ACES rendering and output transforms, brightened by 1 / 0.6 as glTF viewers do.
INLINE float3 tonemap_aces(float3 color) {
    float3 x = by_rows(color / 0.6f, (float3)(0.59719f, 0.35458f, 0.04823f),
                       (float3)(0.07600f, 0.90834f, 0.01566f), (float3)(0.02840f, 0.13383f, 0.83777f));
    x = (x * (x + 0.0245786f) - 0.000090537f) / (x * (0.983729f * x + 0.4329510f) + 0.238081f);
    return by_rows(x, (float3)(1.60475f, -0.53108f, -0.07367f), (float3)(-0.10208f, 1.10813f, -0.00605f),
                   (float3)(-0.00327f, -0.07276f, 1.07602f));
}

INLINE float3 tonemap(float3 color, uint mapper) {
    color = GREATER(color, (float3)(0.0f));
    color = LESSER(color, (float3)(1e12f));
    if (mapper == TONEMAP_NEUTRAL)
        color = tonemap_neutral(color);
    else if (mapper == TONEMAP_AGX)
        color = tonemap_agx(color);
    else if (mapper == TONEMAP_ACES)
        color = tonemap_aces(color);
    return (float3)(saturate(color.x), saturate(color.y), saturate(color.z));
}

// Within 0.02 of an 8-bit step of the standard's curve, without its power, which is slow on CPUs.
INLINE float3 srgb_encode(float3 linear) {
    float3 second = sqrt(linear), fourth = sqrt(second);
    float3 curve =
        -0.0655181f + 0.2029643f * fourth + second * (1.1047666f - 0.3158485f * fourth) + 0.0736359f * linear;
    return linear <= 0.0031308f ? 12.92f * linear : curve;
}

#endif
