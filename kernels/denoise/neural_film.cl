// A film as the neural denoiser reads it. A film from a file may hold any bits; nothing here lets them out.
#ifndef DENOISE_NEURAL_FILM_CL
#define DENOISE_NEURAL_FILM_CL

#include "film/read.cl"
#include "shared/neural.h"
#include "shared/neural_parameters.h"

// Radiance from here up counts as not finite, as its square would overflow.
#define BRIGHTEST 1e18f

// A pixel this many times brighter than the film takes no part in the filter.
#define OUTLIER_RATIO 16384.0f

#define NEURAL_FROM_PARAMETERS                                                                               \
    { FILM_FROM_PARAMETERS, indirect_sums, surface_sums, bounce_sums, *brightness, tile }

typedef struct NeuralFilm {
    Film film;
    global const float4 *indirect_sums, *surface_sums, *bounce_sums;
    float brightness;
    NeuralTile tile;
} NeuralFilm;

// NaN gives `low`.
#define LIMITED(x, low, high) LESSER(GREATER(x, low), high)

// Approaches `limit` and its negative.
INLINE float softly_limited(float x, float limit) {
    return x / (1.0f + fabs(x) / limit);
}

INLINE float4 fractions_limited(float4 x) {
    return LIMITED(x, (float4)(0.0f), (float4)(1.0f));
}

INLINE float3 components_limited(float3 x) {
    return LIMITED(x, (float3)(-1.0f), (float3)(1.0f));
}

INLINE float3 radiance_checked(float3 radiance) {
    bool finite = fabs(radiance.x) + fabs(radiance.y) + fabs(radiance.z) < BRIGHTEST;
    return finite ? GREATER(radiance, (float3)(0.0f)) : (float3)(0.0f);
}

INLINE int mirrored_into(int place, int size) {
    if (place < size)
        return place;
    place %= 2 * size;
    return min(place, 2 * size - 1 - place);
}

INLINE int2 tile_nearest(const NeuralFilm *source, int2 place) {
    return clamp(place, (int2)(0), (int2)(source->tile.width, source->tile.height) - 1);
}

// The film's pixel that a pixel of the tile shows.
INLINE int2 tile_source(const NeuralFilm *source, int2 pixel) {
    return (int2)(mirrored_into(source->tile.x + pixel.x, source->film.info.width),
                  mirrored_into(source->tile.y + pixel.y, source->film.info.height));
}

// The standard error of a mean, over that mean: from 0 to 1, or -1 if it is not known.
INLINE float relative_noise(float3 mean, float summed_squares, float samples) {
    float squared = square(luminance(mean));
    if (!(samples > 1.0f && summed_squares > 0.0f && squared > 0.0f))
        return -1.0f;
    return sqrt(saturate((summed_squares / (samples * squared) - 1.0f) / (samples - 1.0f)));
}

typedef struct NoisyPixel {
    float3 color;            // radiance
    float3 direct, indirect; // over the film's brightness and the albedo; zero for an outlier
    float3 albedo;           // never near zero
    float4 surface;
    float3 bounce; // the mean direction of the indirect light
    float closeness;
    float transparency, samples;
    float noise, indirect_noise;
    bool outlier, kept; // an outlier is kept as it is, unless it looks like a firefly
} NoisyPixel;

INLINE NoisyPixel noisy_pixel(const NeuralFilm *source, int2 at) {
    const Film *film = &source->film;
    int index = pixel_index(film_size(film), at);
    NoisyPixel pixel;
    pixel.samples = film_samples(film, at);
    float share = 1.0f / pixel.samples;
    float4 sum = film->sums[index], indirect_sum = source->indirect_sums[index];
    pixel.color = radiance_checked(sum.xyz * share);
    pixel.transparency = saturate(sum.w * share);
    float3 indirect = LIMITED(indirect_sum.xyz * share, (float3)(0.0f), pixel.color);
    pixel.noise = relative_noise(pixel.color, film->squares[index], pixel.samples);
    pixel.indirect_noise = relative_noise(indirect, indirect_sum.w, pixel.samples);
    pixel.surface = fractions_limited(source->surface_sums[index] * share);
    pixel.albedo = fractions_limited(film->albedo_sums[index] * share).xyz +
                   (0.01f + 0.02f * pixel.surface.z + 0.25f * pixel.surface.w);
    float4 bounce = source->bounce_sums[index] * share;
    pixel.bounce = components_limited(bounce.xyz / GREATER(luminance(indirect), 1e-30f));
    pixel.closeness = saturate(bounce.w);

    float limit = OUTLIER_RATIO * source->brightness;
    pixel.outlier = luminance(pixel.color) > limit;
    pixel.kept = pixel.outlier && (luminance(pixel.color - indirect) > 0.5f * limit ||
                                   (pixel.noise >= 0.0f && pixel.noise < 0.5f));
    float3 scale = pixel.outlier ? (float3)(0.0f) : 1.0f / (source->brightness * pixel.albedo);
    pixel.direct = (pixel.color - indirect) * scale;
    pixel.indirect = indirect * scale;
    return pixel;
}

// By what share a pixel is brighter than its history, whose luminance is `old`.
INLINE float innovation_of(const NeuralFilm *source, const NoisyPixel *pixel, float old) {
    return pixel->outlier ? 0.0f : (luminance(pixel->color) - old) / (old + 0x1p-7f * source->brightness);
}

// The mean of a pixel's normals.
INLINE float3 noisy_normal(const NeuralFilm *source, int index, float samples) {
    return components_limited(source->film.normal_sums[index].xyz / samples);
}

// The index of the pixel whose hit a pixel's history follows: its own, or a neighbour's that is clearly
// nearer. So a silhouette moves with its object, whichever side its samples fell on (Karis 2014).
INLINE int followed_pixel(global const FirstHit *first_hits, int2 size, int2 pixel) {
    int followed = pixel_index(size, pixel);
    float own = first_hits[followed].seen_depth, nearest = own != 0.0f ? own - 0.05f * fabs(own) : FAR_AWAY;
#pragma unroll
    for (int tap = 0; tap < 9; tap++) {
        int index = pixel_index(size, clamp(pixel + (int2)(tap % 3, tap / 3) - 1, (int2)(0), size - 1));
        float depth = first_hits[index].seen_depth;
        bool nearer = depth != 0.0f && depth < nearest;
        followed = nearer ? index : followed;
        nearest = nearer ? depth : nearest;
    }
    return followed;
}

// What the denoiser keeps of a pixel, besides its colour.
typedef struct __attribute__((aligned(8))) Trail {
    float depth;    // of the followed pixel
    ushort samples; // that it is worth, times 256; 0 for an outlier
    ushort room;    // how much it may take of the light that was lost, times 65535
} Trail;

INLINE float trail_samples(Trail trail) {
    return trail.samples * (1.0f / 256.0f);
}

// What neural_reproject knows of a pixel's history, besides its colour.
typedef struct Carried {
    float samples;  // that it is worth; 0 if there is none
    float mismatch; // of its depth, from 0 to 1/2
    float motion;   // from 0 to 1, on a logarithmic scale
} Carried;

INLINE uint carried_pack(Carried carried) {
    return (uint)(256.0f * carried.samples + 0.5f) << 16 | (uint)(255.0f * carried.mismatch + 0.5f) << 8 |
           (uint)(255.0f * carried.motion + 0.5f);
}

// A film outgrows its history, so a view at rest ends as the picture that has none.
INLINE Carried carried_read(const NeuralFilm *source, global const uint *states, int index, float samples) {
    uint bits = source->tile.has_history ? states[index] : 0;
    float worth = (bits >> 16) * (1.0f / 256.0f);
    if (OUTGROWN_RATIO * worth < samples || samples > MOST_CARRIED_SAMPLES + 1)
        return (Carried){0.0f, 0.0f, 0.0f};
    return (Carried){worth, (bits >> 8 & 255) * (1.0f / 255.0f), (bits & 255) * (1.0f / 255.0f)};
}

#endif
