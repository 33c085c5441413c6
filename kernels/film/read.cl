// Reading a film's sums as means, and finding its pixels in the picture of an earlier view.
#ifndef FILM_READ_CL
#define FILM_READ_CL

#include "geometry/math.cl"
#include "shared/resolve.h"
#include "shared/resolve_parameters.h"

typedef struct Film {
    FilmInfo info;
    global const uint *block_samples;
    global const float4 *sums; // colour and transparency
    global const float *squares;
    global const float4 *albedo_sums, *normal_sums, *direct_sums;
    global const FirstHit *first_hits;
} Film;

#define FILM_FROM_PARAMETERS                                                                                 \
    { BY_NAME(FILM_PARAMETERS) }

INLINE int2 film_size(const Film *film) {
    return (int2)(film->info.width, film->info.height);
}

INLINE int pixel_index(int2 size, int2 pixel) {
    return pixel.y * size.x + pixel.x;
}

INLINE bool pixel_is_inside(int2 size, int2 pixel) {
    return (uint)pixel.x < (uint)size.x && (uint)pixel.y < (uint)size.y;
}

// This work-item's pixel, in a launch of one work-item for each.
INLINE bool own_pixel(int2 size, int2 *pixel) {
    uint index = get_global_id(0), row = index / size.x;
    *pixel = (int2)(index - row * size.x, row);
    return row < (uint)size.y;
}

INLINE int2 blocks_of(int2 size) {
    return (size + BLOCK_SIDE - 1) / BLOCK_SIDE;
}

INLINE float film_samples(const Film *film, int2 pixel) {
    return film->info.samples
               ? film->info.samples
               : film->block_samples[pixel_index(blocks_of(film_size(film)), pixel / BLOCK_SIDE)];
}

// Premultiplied colour, and alpha.
INLINE float4 film_color(const Film *film, int2 pixel) {
    float4 mean = film->sums[pixel_index(film_size(film), pixel)] / film_samples(film, pixel);
    return (float4)(mean.xyz, 1.0f - mean.w);
}

// `guide_sums` is one of the film's three.
INLINE float4 film_guide(const Film *film, global const float4 *guide_sums, int2 pixel) {
    int index = pixel_index(film_size(film), pixel);
    return guide_sums[index] / film->normal_sums[index].w;
}

// Where a pixel's surface was in the old picture, in its pixels; and in z its depth there.
// `seen_depth` is 0 for the background, and `motion` leads from the surface to where it was.
INLINE float3 place_before(const Lens *now, int2 size, const Lens *before, int2 old_size, int2 pixel,
                           float seen_depth, float3 motion) {
    Basis view = {VECTOR(now->right), VECTOR(now->up), VECTOR(now->forward)};
    Basis old_view = {VECTOR(before->right), VECTOR(before->up), VECTOR(before->forward)};
    float2 plane = 2.0f * ((convert_float2(pixel) + 0.5f) / convert_float2(size) - VECTOR2(now->principal)) *
                   (float2)(now->half_width, -now->half_height);
    float depth = seen_depth != 0.0f ? seen_depth : 1.0f;
    float3 offset = to_world(view, (float3)(now->orthographic ? plane : plane * depth, depth));
    if (seen_depth != 0.0f) // the background does not move with the eye
        offset += VECTOR(now->eye) - VECTOR(before->eye) + motion;
    float3 seen = to_local(old_view, offset);
    plane = (before->orthographic ? seen.xy : seen.xy / seen.z) /
            (float2)(before->half_width, -before->half_height);
    return (float3)((0.5f * plane + VECTOR2(before->principal)) * convert_float2(old_size) - 0.5f, seen.z);
}

INLINE bool place_is_inside(int2 size, float3 place) {
    return size.x > 0 && place.z > 0.0f && all(place.xy >= -0.5f) &&
           all(place.xy <= convert_float2(size) - 0.5f);
}

#endif
