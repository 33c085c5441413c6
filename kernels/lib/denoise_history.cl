// The denoiser's memory: carries lighting and the last picture over from the previous view, and blends them
// with the film. None of it ever enters the film.
#ifndef LIB_DENOISE_HISTORY_CL
#define LIB_DENOISE_HISTORY_CL

#include "lib/denoise_pixel.cl"
#include "lib/reprojection.cl"

// History counts as at most this many samples, so that highlights and shadows do not lag or blur.
#define MOST_HISTORY 24.0f

// The smaller of the two one-sided differences, since the other may cross an edge.
INLINE float depth_slope(const Film *film, int2 pixel, int2 along, FirstHit own) {
    float slope = 0.05f * fabs(own.seen_depth);
    for (int side = -1; side <= 1; side += 2) {
        int2 other = pixel + 2 * side * along; // two apart, as each depth is from a random place in its pixel
        if (pixel_is_inside(film_size(film), other))
            slope = fmin(slope, 0.5f * fabs(film->first_hits[pixel_index(film_size(film), other)].seen_depth -
                                            own.seen_depth));
    }
    return slope;
}

// `lighting` gets the film's own, and in w the mean square of one sample's luminance.
kernel void denoise_prepare(global Shape *shapes, global float4 *lighting, FILM_PARAMETERS) {
    Film film = FILM_FROM_PARAMETERS;
    int2 size = film_size(&film), pixel;
    if (!own_pixel(size, &pixel))
        return;
    int index = pixel_index(size, pixel);
    FirstHit hit = first_hits[index];
    float slope = depth_slope(&film, pixel, (int2)(1, 0), hit) + depth_slope(&film, pixel, (int2)(0, 1), hit);
    float3 normal = 127.0f * unit_or(normal_sums[index].xyz, 0.0f);
    shapes[index] = (Shape){hit.seen_depth, slope, hit.seen_id, convert_char4((float4)(normal, 0.0f))};
    float3 own = film_lighting(&film, pixel);
    float variance =
        squares[index] / film_samples(&film, pixel) - square(luminance(film_color(&film, pixel).xyz));
    lighting[index] =
        (float4)(own, square(luminance(own)) +
                          fmax(variance, 0.0f) / square(luminance(film_albedo_floored(&film, pixel))));
}

// The mean luminance and mean square of each block.
kernel void denoise_survey(global float2 *surveys, global const float4 *lighting, int2 size) {
    int2 block;
    if (!own_pixel(blocks_of(size), &block))
        return;
    int2 first = block * BLOCK_SIDE, end = min(first + BLOCK_SIDE, size);
    float2 sum = 0.0f;
    for (int y = first.y; y < end.y; y++) {
        for (int x = first.x; x < end.x; x++) {
            float value = luminance(lighting[pixel_index(size, (int2)(x, y))].xyz);
            sum += (float2)(value, value * value);
        }
    }
    surveys[pixel_index(blocks_of(size), block)] = sum / (float)((end.x - first.x) * (end.y - first.y));
}

INLINE float catmull_rom(float x) {
    x = fabs(x);
    return x < 1.0f ? 1.0f + x * x * (1.5f * x - 2.5f) : 2.0f + x * (x * (2.5f - 0.5f * x) - 4.0f);
}

// Once after each restart. History is lighting with its mean square, and the number of samples in it.
// The carried picture's w is -1 where there is none.
kernel void denoise_reproject(global float4 *carried, global float *carried_counts,
                              global float4 *carried_picture, global const Shape *shapes, Lens lens,
                              int2 size, global const float4 *old_history, global const float *old_counts,
                              global const float4 *old_picture, global const Shape *old_shapes, Lens old_lens,
                              int2 old_size) {
    int2 pixel;
    if (!own_pixel(size, &pixel))
        return;
    int index = pixel_index(size, pixel);
    Shape shape = shape_load(shapes, index);
    float3 place = place_before(&lens, size, &old_lens, old_size, pixel, shape.depth, 0.0f);
    float4 history = 0.0f, picture = (float4)(0.0f, 0.0f, 0.0f, -1.0f);
    float count = 0.0f, total = 0.0f, scale = (float)size.x / old_size.x;
    if (place_is_inside(old_size, place)) {
        int2 corner = convert_int2(place.xy + 1.0f) - 2;
        shape.depth = shape.id ? place.z : 0.0f;
        picture = 0.0f;
        for (int tap = 0; tap < 16; tap++) {
            int2 at = corner + (int2)(tap & 3, tap >> 2);
            float2 away = fabs(convert_float2(at) - place.xy);
            int old = pixel_index(old_size, clamp(at, (int2)(0), old_size - 1));
            picture += old_picture[old] * catmull_rom(away.x) * catmull_rom(away.y);
            Shape was = shape_load(old_shapes, old);
            if (was.id != shape.id || shape_gap(shape, was.depth, 2.0f * fmax(scale, 1.0f)) > 1.0f ||
                shape_bend(shape, was) > 0.4f)
                continue;
            // Bilinear; the outer ring counts only on edges, where the inner taps show something else.
            float weight = saturate(1.0f - away.x) * saturate(1.0f - away.y) + 1e-4f;
            history += weight * old_history[old];
            count += weight * old_counts[old];
            total += weight;
        }
        picture.w = scale > 1.2f ? -1.0f : saturate(picture.w); // a much coarser picture would only blur
    }
    carried[index] = total > 0.0f ? history / total : (float4)(0.0f);
    carried_counts[index] =
        total > 0.0f ? fmin(count / total, MOST_HISTORY) / square(fmax(scale, 1.0f)) : 0.0f;
    carried_picture[index] = picture;
}

// A pixel this many times brighter than its surroundings, after one sample, is a firefly.
#define FIREFLY_RATIO 48.0f

// Blends the film's lighting with what was carried, and leaves the variance of the blend in lighting.w.
kernel void denoise_blend(global float4 *lighting, global float4 *history, global float *counts,
                          global const float4 *carried, global const float *carried_counts,
                          global const float2 *surveys, FILM_PARAMETERS) {
    Film film = FILM_FROM_PARAMETERS;
    int2 size = film_size(&film), blocks = blocks_of(size), pixel;
    if (!own_pixel(size, &pixel))
        return;
    float2 around = 0.0f;
    for (int tap = 0; tap < 4; tap++) {
        int2 block = (pixel + BLOCK_SIDE / 2) / BLOCK_SIDE - (int2)(tap & 1, tap >> 1);
        around += 0.25f * surveys[pixel_index(blocks, clamp(block, (int2)(0), blocks - 1))];
    }
    int index = pixel_index(size, pixel);
    float samples = film_samples(&film, pixel), count = samples + carried_counts[index];
    float4 own = lighting[index];
    float kept = fmin(1.0f, FIREFLY_RATIO * sqrt(samples) * around.x / (luminance(own.xyz) + 1e-30f));
    float4 blend = mix(carried[index], own * (float4)(kept, kept, kept, kept * kept), samples / count);
    history[index] = blend;
    counts[index] = count;
    // A few samples say little of their own variance, so the neighbourhood's stands in at first.
    float own_variance = (blend.w - square(luminance(blend.xyz))) / count;
    float variance_around = (around.y - square(around.x)) * samples / count;
    lighting[index] =
        (float4)(blend.xyz, fmax(mix(own_variance, variance_around, saturate(4.0f / square(count))), 0.0f));
}

// Anti-aliases over time: the carried picture is held to the range of the new one's neighbourhood
// (Karis 2014). Then fades to the film. Both outputs hold transparency in w, as a film's sums do.
kernel void denoise_finish(global float4 *picture, global const float4 *composed,
                           global const float4 *carried_picture, FILM_PARAMETERS) {
    Film film = FILM_FROM_PARAMETERS;
    int2 size = film_size(&film), pixel;
    if (!own_pixel(size, &pixel))
        return;
    int index = pixel_index(size, pixel);
    float samples = film_samples(&film, pixel);
    float4 color = composed[index], carried = carried_picture[index];
    if (carried.w >= 0.0f) {
        float4 low = color, high = color;
        for (int tap = 0; tap < 9; tap++) {
            float4 other =
                composed[pixel_index(size, clamp(pixel + (int2)(tap % 3, tap / 3) - 1, (int2)(0), size - 1))];
            low = LESSER(low, other);
            high = GREATER(high, other);
        }
        color = mix(color, clamp(carried, low, high), 4.0f / (4.0f + samples));
    }
    float fade = saturate((samples - DENOISE_FADE_START) / (DENOISE_FADE_END - DENOISE_FADE_START));
    picture[index] = fade < 1.0f ? mix(color, sums[index] / samples, fade) : sums[index] / samples;
}

#endif
