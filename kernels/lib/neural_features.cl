// The network's input. Its order and scales are those of training/model.py, which made the weights.
#ifndef LIB_NEURAL_FEATURES_CL
#define LIB_NEURAL_FEATURES_CL

#include "lib/neural_film.cl"
#include "lib/neural_tensor.cl"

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

INLINE float depth_at(const NeuralFilm *source, int2 pixel) {
    pixel = min(pixel, (int2)(source->tile.width, source->tile.height) - 1);
    float depth =
        source->film.first_hits[pixel_index(film_size(&source->film), tile_source(source, pixel))].depth;
    return depth > 0.0f && depth < BRIGHTEST ? depth : BRIGHTEST;
}

// From -1 to 1, and 0 for the same depth.
INLINE float depth_step(float own, float next) {
    float step = (next - own) / (next + own);
    return step / (fabs(step) + 0.02f);
}

kernel void neural_features(global uint4 *restrict tensor, global const float4 *restrict carried_colors,
                            global const uint *restrict carried_states, NEURAL_PARAMETERS) {
    NeuralFilm source = NEURAL_FROM_PARAMETERS;
    int2 size = (int2)(tile.width, tile.height), own;
    if (!own_pixel(size, &own))
        return;
    int2 at = tile_source(&source, own);
    int index = pixel_index(film_size(&source.film), at);
    NoisyPixel pixel = noisy_pixel(&source, at);
    float3 normal = noisy_normal(&source, index, pixel.samples);
    float depth = depth_at(&source, own);
    float4 guides = quick_log2((float4)(pixel.albedo, LESSER(pixel.samples, 256.0f)));
    float2 roots = sqrt((float2)(luminance(pixel.direct),
                                 pixel.outlier && !pixel.kept ? OUTLIER_RATIO : luminance(pixel.indirect)));

    float16 first;
    first.s0123 = (float4)(light_feature((float4)(pixel.direct, 0.0f)).xyz, 2.0f * pixel.closeness - 0.5f);
    first.s4567 = (float4)(light_feature((float4)(pixel.indirect, 0.0f)).xyz, 0.25f * guides.w - 1.0f);
    first.s89ab = (float4)(0.5f * guides.xyz + 1.0f, pixel.transparency);
    first.scdef = pixel.surface;
    float16 second = 0.0f;
    second.s012 = normal;
    second.s34 = (float2)(depth_step(depth, depth_at(&source, own + (int2)(1, 0))),
                          depth_step(depth, depth_at(&source, own + (int2)(0, 1))));
    second.s56 = 4.0f * roots / (roots + 8.0f);
    second.s78 = (float2)(noise_feature(pixel.noise), noise_feature(pixel.indirect_noise));
    Carried carried = carried_read(&source, carried_states, index, pixel.samples);
    if (carried.samples > 0.0f) {
        float4 color = carried_colors[index];
        float3 lighting = LESSER(color.xyz / source.brightness, (float3)(OUTLIER_RATIO)) / pixel.albedo;
        float4 history = light_feature((float4)(lighting, 1.0f + carried.samples / pixel.samples));
        second.s9ab = history.xyz;
        second.scdef =
            (float4)(history.w + 0.5f, carried.mismatch, carried.motion, color.w - pixel.transparency);
    }
    plane_store(tensor, pixel_index(size, own), first);
    plane_store(tensor, size.x * size.y + pixel_index(size, own), second);
}

#endif
