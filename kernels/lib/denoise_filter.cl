// The denoiser's edge-aware wavelet (Dammertz et al. 2010), guided by variance.
#ifndef LIB_DENOISE_FILTER_CL
#define LIB_DENOISE_FILTER_CL

#include "lib/denoise_pixel.cl"

// How fast a weight decays with a difference in brightness, in standard deviations, and with shape_bend.
#define CONTRAST_STRICTNESS 0.3f
#define BEND_STRICTNESS 12.0f

// exp(-x), near enough, and 0 from x = 8 on.
INLINE float decay(float x) {
    return square(square(square(saturate(1.0f - 0.125f * x))));
}

// One level, with taps `spacing` pixels apart; w holds the variance of the luminance. Both pixels' variances
// widen a weight alike, so that a bright sample gives away as much as it takes and no energy is lost.
kernel void denoise_filter(global float4 *restrict filtered, global const float4 *restrict lighting,
                           global const Shape *restrict shapes, int2 size, int spacing) {
    int2 pixel;
    if (!own_pixel(size, &pixel))
        return;
    int index = pixel_index(size, pixel);
    Shape shape = shape_load(shapes, index);
    float4 own = lighting[index], sum = own;
    float brightness = luminance(own.xyz), total = 1.0f, variance = own.w;
    if (shape.id) {
#pragma unroll
        for (int tap = 0; tap < 9; tap++) {
            int2 offset = (int2)(tap % 3, tap / 3) - 1, at = pixel + spacing * offset;
            if (tap == 4 || !pixel_is_inside(size, at))
                continue;
            Shape other_shape = shape_load(shapes, pixel_index(size, at));
            float4 other = lighting[pixel_index(size, at)];
            float contrast = fabs(luminance(other.xyz) - brightness) * rsqrt(own.w + other.w + 1e-30f);
            float unlike = CONTRAST_STRICTNESS * contrast + BEND_STRICTNESS * shape_bend(shape, other_shape) +
                           shape_gap(shape, other_shape.depth, spacing);
            float weight = other_shape.id == shape.id ? (tap & 1 ? 0.5f : 0.25f) * decay(unlike) : 0.0f;
            sum += weight * other;
            variance += weight * weight * other.w;
            total += weight;
        }
    }
    filtered[index] = (float4)(sum.xyz / total, variance / (total * total));
}

// Back from lighting to colour and transparency.
kernel void denoise_compose(global float4 *composed, global const float4 *lighting, FILM_PARAMETERS) {
    Film film = FILM_FROM_PARAMETERS;
    int2 pixel;
    if (!own_pixel(film_size(&film), &pixel))
        return;
    int index = pixel_index(film_size(&film), pixel);
    float3 color =
        lighting[index].xyz * film_albedo_floored(&film, pixel) + film_guide(&film, direct_sums, pixel).xyz;
    composed[index] = (float4)(color, 1.0f - film_color(&film, pixel).w);
}

#endif
