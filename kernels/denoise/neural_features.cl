// The network's input and its first layer. Its order and scales are those of training/model.py, which made
// the weights.
#ifndef DENOISE_NEURAL_FEATURES_CL
#define DENOISE_NEURAL_FEATURES_CL

#include "denoise/neural_film.cl"
#include "denoise/neural_portable.cl"
#include "denoise/neural_tensor_cores.cl"

// The mean and the variance of the 5x5 pixels around each one. A small network would hardly learn to divide
// by them, so it is given each pixel's contrast at a size that suits any sample count.

enum { RADIUS = 2, WINDOW = 2 * RADIUS + 1 };
enum { APRON_WIDTH = PATCH_WIDTH + 2 * RADIUS, APRON_PIXELS = APRON_WIDTH * (PATCH_HEIGHT + 2 * RADIUS) };

// A group's patch, with the pixels around it.
typedef struct Apron {
    float4 roots[APRON_PIXELS];   // of the luminances of direct light, indirect light, albedo and all light
    float4 chromas[APRON_PIXELS]; // two of the light, and two of the albedo
} Apron;

INLINE float2 chroma_of(float3 color, float root_luminance) {
    float3 roots = sqrt(color);
    return (roots.xz - roots.y) / (root_luminance + 0.03f);
}

// `corner` is the patch's first pixel. The whole group must call it.
INLINE void apron_fill(local Apron *apron, const NeuralFilm *source, int2 corner) {
#pragma unroll
    for (int first = 0; first < APRON_PIXELS; first += GROUP_SIZE) {
        int i = first + get_local_id(0);
        int2 place = corner + (int2)(i % APRON_WIDTH, i / APRON_WIDTH) - RADIUS;
        NoisyPixel pixel = noisy_pixel(source, tile_source(source, tile_nearest(source, place)));
        float3 light = pixel.direct + pixel.indirect;
        float4 roots = sqrt((float4)(luminance(pixel.direct), luminance(pixel.indirect),
                                     luminance(pixel.albedo), luminance(light)));
        if (i < APRON_PIXELS) {
            apron->roots[i] = roots;
            apron->chromas[i] = (float4)(chroma_of(light, roots.w), chroma_of(pixel.albedo, roots.z));
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

typedef struct Moments {
    float4 deviation; // of the pixel itself, from the mean
    float4 mean_square, variance;
} Moments;

// Of one of an apron's arrays, around a pixel of the patch.
INLINE Moments moments_around(local const float4 *values, int2 pixel) {
    values += pixel.y * APRON_WIDTH + pixel.x;
    float4 mean = 0.0f, mean_square = 0.0f;
#pragma unroll
    for (int tap = 0; tap < WINDOW * WINDOW; tap++) {
        float4 value = values[tap / WINDOW * APRON_WIDTH + tap % WINDOW];
        mean += value;
        mean_square += value * value;
    }
    mean *= 1.0f / (WINDOW * WINDOW);
    mean_square *= 1.0f / (WINDOW * WINDOW);
    return (Moments){values[RADIUS * APRON_WIDTH + RADIUS] - mean, mean_square,
                     GREATER(mean_square - mean * mean, (float4)(0.0f))};
}

#ifdef DEVICE_CPU // where the exact functions cost as much as several convolutions
// Within 2e-4, for positive numbers.
INLINE float4 quick_log2(float4 x) {
    int4 bits = as_int4(x);
    float4 m = as_float4((bits & 0x7fffff) | 0x3f800000) - 1.0f;
    return convert_float4((bits >> 23) - 127) +
           m * (1.43854537f + m * (-0.67808154f + m * (0.32363037f - 0.08428509f * m)));
}
#else
#define quick_log2 native_log2
#endif

INLINE float4 light_feature(float4 lighting) {
    return 0.2f * quick_log2(lighting + 0x1p-9f);
}

INLINE float noise_feature(float noise) {
    return noise < 0.0f ? -0.5f : sqrt(noise);
}

INLINE float2 root_feature(float2 luminances) {
    float2 roots = sqrt(luminances);
    return 4.0f * roots / (roots + 8.0f);
}

// The normal and the depth of a pixel of the tile.
INLINE float4 shape_at(const NeuralFilm *source, int2 pixel) {
    int2 at = tile_source(source, tile_nearest(source, pixel));
    int index = pixel_index(film_size(&source->film), at);
    float depth = source->film.first_hits[index].depth;
    return (float4)(noisy_normal(source, index, film_samples(&source->film, at)),
                    depth > 0.0f && depth < BRIGHTEST ? depth : BRIGHTEST);
}

// The steps in depth and in the normal. The root lets a moulding show as well as a silhouette.
INLINE float2 shape_steps(float4 own, float4 next) {
    float2 steps = (float2)(sqrt(fabs(next.w - own.w) / (next.w + own.w)), magnitude(next.xyz - own.xyz));
    return steps / (steps + (float2)(0.1f, 0.25f)) * (float2)(next.w < own.w ? -1.5f : 1.5f, 1.0f);
}

// Twelve features; the last four are left zero.
INLINE float16 neighbourhood_features(local const Apron *apron, int2 pixel) {
    Moments roots = moments_around(apron->roots, pixel);
    float4 scale = roots.mean_square + 0x1p-9f, variance = roots.variance + 0x1p-15f * scale;
    float4 contrast = 0.5f * roots.deviation * rsqrt(variance);
    float4 chroma = moments_around(apron->chromas, pixel).variance;
    float4 logarithms = quick_log2((float4)(scale.xy, chroma.xz + chroma.yw + 0x1p-15f));
    return (float16)(contrast.xyz, contrast.w * contrast.z, 0.1f * quick_log2(variance / scale) + 0.7f,
                     0.2f * logarithms.xy, 0.1f * logarithms.zw + 0.7f, (float4)(0.0f));
}

INLINE void features_store(local uint4 *features, int plane, float16 values) {
    local uint4 *own = features + 2 * (plane * GROUP_SIZE + get_local_id(0));
    own[0] = halves_pack(values.lo);
    own[1] = halves_pack(values.hi);
}

// One group a patch. The features go straight through the first layer, which is `shape`, and so never reach
// global memory.
kernel WHOLE_GROUPS void neural_features(DECLARE(NEURAL_FEATURES_PARAMETERS)) {
    local Apron apron;
    local uint4 features[2 * FEATURE_PLANES * GROUP_SIZE];
    NeuralFilm source = NEURAL_FROM_PARAMETERS;
    int2 corner = patch_corner(tile.width);
    apron_fill(&apron, &source, corner);

    int2 within = patch_pixel(get_local_id(0)), own = corner + within, at = tile_source(&source, own);
    int index = pixel_index(film_size(&source.film), at);
    NoisyPixel pixel = noisy_pixel(&source, at);
    float4 own_shape = shape_at(&source, own);
    float2 right = shape_steps(own_shape, shape_at(&source, own + (int2)(1, 0)));
    float2 below = shape_steps(own_shape, shape_at(&source, own + (int2)(0, 1)));
    float4 guides = quick_log2((float4)(pixel.albedo, LESSER(pixel.samples, 256.0f)));

    float16 first, second = 0.0f, third = neighbourhood_features(&apron, within);
    first.s0123 = (float4)(light_feature((float4)(pixel.direct, 0.0f)).xyz, 2.0f * pixel.closeness - 0.5f);
    first.s4567 = (float4)(light_feature((float4)(pixel.indirect, 0.0f)).xyz, 0.25f * guides.w - 1.0f);
    first.s89ab = (float4)(0.5f * guides.xyz + 1.0f, pixel.transparency);
    first.scdef = pixel.surface;
    second.s012 = (float3)(dot(own_shape.xyz, VECTOR(lens.right)), -dot(own_shape.xyz, VECTOR(lens.up)),
                           dot(own_shape.xyz, VECTOR(lens.forward)));
    second.s34 = (float2)(right.x, below.x);
    second.s56 =
        root_feature((float2)(luminance(pixel.direct),
                              pixel.outlier && !pixel.kept ? OUTLIER_RATIO : luminance(pixel.indirect)));
    second.s78 = (float2)(noise_feature(pixel.noise), noise_feature(pixel.indirect_noise));
    third.scd = (float2)(right.y, below.y);
    Carried carried = carried_read(&source, carried_states, index, pixel.samples);
    if (carried.samples > 0.0f) {
        float4 color = carried_colors[index];
        float3 lighting = LESSER(color.xyz / source.brightness, (float3)(OUTLIER_RATIO)) / pixel.albedo;
        float4 history = light_feature((float4)(lighting, 1.0f + carried.samples / pixel.samples));
        second.s9ab = history.xyz;
        second.scdef =
            (float4)(history.w + 0.5f, carried.mismatch, carried.motion, color.w - pixel.transparency);
        third.se = root_feature(luminance(lighting)).x;
        third.sf = 0.5f * softly_limited(innovation_of(&source, &pixel, luminance(color.xyz)), 8.0f);
    }
    features_store(features, 0, first);
    features_store(features, 1, second);
    features_store(features, 2, third);
    barrier(CLK_LOCAL_MEM_FENCE);
    features_multiply(tensor, features, parameters, shape, corner);
}

#endif
