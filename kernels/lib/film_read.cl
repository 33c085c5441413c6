// Reading a film's sums as means.
#ifndef LIB_FILM_READ_CL
#define LIB_FILM_READ_CL

#include "lib/math.cl"
#include "shared/resolve.h"

typedef struct Film {
    FilmInfo info;
    global const uint *block_samples;
    global const float4 *sums; // colour and transparency
    global const float *squares;
    global const float4 *albedo_sums, *normal_sums, *direct_sums;
    global const FirstHit *first_hits;
} Film;

// film_set_arguments sets them in this order.
#define FILM_PARAMETERS                                                                                      \
    FilmInfo info, global const uint *block_samples, global const float4 *sums, global const float *squares, \
        global const float4 *albedo_sums, global const float4 *normal_sums,                                  \
        global const float4 *direct_sums, global const FirstHit *first_hits

#define FILM_FROM_PARAMETERS                                                                                 \
    { info, block_samples, sums, squares, albedo_sums, normal_sums, direct_sums, first_hits }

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

#endif
