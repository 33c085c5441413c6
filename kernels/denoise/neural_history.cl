// Carries the neural denoiser's last picture over to a new view. This drops only what was certainly hidden;
// the network weighs the rest, and so learns to drop moving shadows and reflections too.
#ifndef DENOISE_NEURAL_HISTORY_CL
#define DENOISE_NEURAL_HISTORY_CL

#include "denoise/neural_film.cl"

// Of the depths' difference, over the larger. The background has depth 0.
#define MOST_DEPTH_GAP 0.05f

INLINE float depth_gap(float a, float b) {
    return fabs(a - b) / (GREATER(fabs(a), fabs(b)) + 1e-30f);
}

// Keys's kernel with a = -0.75. Catmull-Rom's would blur a picture that is carried on many times.
INLINE float sharp_cubic(float x) {
    return x < 1.0f ? 1.0f + x * x * (1.25f * x - 2.25f) : 3.0f + x * (x * (3.75f - 0.75f * x) - 6.0f);
}

// `moves` says that `motions` is valid. Where the film `repeats` the old one's samples, a pixel that has not
// moved would only meet its own noise again.
kernel void neural_reproject(DECLARE(NEURAL_REPROJECT_PARAMETERS)) {
    int2 pixel;
    if (!own_pixel(size, &pixel))
        return;
    int index = pixel_index(size, pixel), followed = followed_pixel(first_hits, size, pixel);
    float depth = first_hits[followed].seen_depth, scale = (float)size.x / old_size.x;
    float3 place = place_before(&lens, size, &old_lens, old_size, pixel, depth,
                                moves ? vload3(followed, motions) : (float3)(0.0f));
    float travel = magnitude((float3)((place.xy + 0.5f) * scale - 0.5f - convert_float2(pixel), 0.0f));
    if (!place_is_inside(old_size, place) || (repeats && travel < 0.5f)) {
        carried_states[index] = 0;
        return;
    }
    float expected = depth != 0.0f ? place.z : 0.0f, least_gap = 1.0f, least_worth = 1.0f;
    int2 corner = convert_int2(place.xy + 1.0f) - 2;
    float4 color = 0.0f, low = FAR_AWAY, high = 0.0f;
    Carried carried = {0.0f, 0.0f, saturate(0.2f * log2(1.0f + travel))};
#pragma unroll
    for (int tap = 0; tap < 16; tap++) {
        int2 step = (int2)(tap % 4, tap / 4), at = corner + step;
        float2 away = fabs(convert_float2(at) - place.xy);
        int old = pixel_index(old_size, clamp(at, (int2)(0), old_size - 1));
        float4 old_color = old_picture[old];
        Trail was = old_trail[old];
        float gap = depth_gap(was.depth, expected);
        color += old_color * (sharp_cubic(away.x) * sharp_cubic(away.y));
        least_gap = LESSER(least_gap, gap);
        if (step.x % 3 == 0 || step.y % 3 == 0)
            continue;
        float weight = (1.0f - away.x) * (1.0f - away.y);
        carried.samples += weight * trail_samples(was);
        carried.mismatch += weight * LESSER(2.5f * gap, 0.5f);
        least_worth = LESSER(least_worth, trail_samples(was));
        low = LESSER(low, old_color);
        high = GREATER(high, old_color);
    }
    carried.samples /= square(GREATER(scale, 1.0f));
    carried_colors[index] = LIMITED(color, low, high); // the cubic would ring around a highlight
    carried_states[index] = least_gap < MOST_DEPTH_GAP && least_worth > 0.0f ? carried_pack(carried) : 0;
}

#endif
