// What the denoiser keeps for a pixel. It filters lighting: the colour, less what the camera sees glow,
// over the albedo. So textures, lamps and the background stay sharp (SVGF, Schied et al. 2017).
#ifndef LIB_DENOISE_PIXEL_CL
#define LIB_DENOISE_PIXEL_CL

#include "lib/film_read.cl"

#define ALBEDO_FLOOR 0.02f

typedef struct ALIGNED_16 Shape {
    float depth; // FirstHit.seen_depth
    float slope; // its change from one pixel to the next
    uint id;     // FirstHit.seen_id
    char4 normal;
} Shape;

INLINE Shape shape_load(global const Shape *shapes, int index) {
    float4 row = ROW(shapes + index, 0);
    return (Shape){row.x, row.y, as_uint(row.z), as_char4(row.w)};
}

// 0 for the same normal, 4 for opposite ones.
INLINE float shape_bend(Shape a, Shape b) {
    float4 difference = convert_float4(a.normal) - convert_float4(b.normal);
    return dot(difference, difference) * (1.0f / (127.0f * 127.0f));
}

// The depths' difference, in units of what one surface can have over that many pixels.
INLINE float shape_gap(Shape a, float other_depth, float pixels) {
    return fabs(a.depth - other_depth) / (a.slope * (pixels + 1.0f) + 1e-3f * fabs(a.depth) + 1e-30f);
}

INLINE float3 film_albedo_floored(const Film *film, int2 pixel) {
    return film_guide(film, film->albedo_sums, pixel).xyz + ALBEDO_FLOOR;
}

INLINE float3 film_lighting(const Film *film, int2 pixel) {
    float3 lit = film_color(film, pixel).xyz - film_guide(film, film->direct_sums, pixel).xyz;
    return GREATER(lit, (float3)(0.0f)) / film_albedo_floored(film, pixel);
}

#endif
