// The mean and the variance of the 5x5 pixels around each one. A small network would hardly learn to divide
// by them, so it is given each pixel's contrast at a size that suits any sample count.
#ifndef LIB_NEURAL_NEIGHBOURHOOD_CL
#define LIB_NEURAL_NEIGHBOURHOOD_CL

#include "lib/neural_film.cl"
#include "lib/neural_tensor.cl"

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

#endif
