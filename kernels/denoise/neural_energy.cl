// Gives back the light that the filter lost or added, so that the picture keeps the film's mean. The network
// is right to leave out a firefly, but its light belongs somewhere near. Each square's difference is spread
// over the squares around it: as an even gain where that would not show, and the rest over the highlights.
#ifndef DENOISE_NEURAL_ENERGY_CL
#define DENOISE_NEURAL_ENERGY_CL

#include "denoise/neural_film.cl"
#include "denoise/neural_tensor.cl"

// Of a gain whose relative noise is this, half is given evenly. Below 16 samples the network knows less of
// the picture's level, and the limit rises to twice this.
#define EVEN_NOISE 0.06f

// Of the even gain and of the highlights'.
#define LEAST_GAINS (float4)(-0.3f, -0.5f, 0.0f, 0.0f)
#define MOST_GAINS (float4)(0.3f, 1.0f, 0.0f, 0.0f)

enum { SPREAD_RADIUS = 4, SPREAD_SIDE = 2 * SPREAD_RADIUS + 1 }; // in squares

// The planes of the tallies' buffer, each made from the one before.
enum { TALLY_LIGHT, TALLY_SHARES, TALLY_GAINS };

INLINE int2 tally_grid(int2 size) {
    return (size + TALLY_SIDE - 1) / TALLY_SIDE;
}

INLINE int tally_index(int2 grid, int plane, int2 own) {
    return plane * grid.x * grid.y + pixel_index(grid, own);
}

// A pixel's part in the even gain and in that of the highlights. `light` is over the film's brightness.
// The brighter a highlight is, the less a gain shows in it.
INLINE float2 gain_weights(Trail trail, float light) {
    return trail.room * (1.0f / 65535.0f) * (float2)(1.0f, saturate((light - 2.0f) / 32.0f));
}

// One group a square. It sums the lost light, and the light that each of the two gains would scale. With
// history, the film is only a part of what the picture is worth.
kernel WHOLE_GROUPS void neural_tally(DECLARE(NEURAL_TALLY_PARAMETERS)) {
    local float4 parts[GROUP_SIZE];
    Film film = FILM_FROM_PARAMETERS;
    int2 size = film_size(&film), grid = tally_grid(size);
    int group = get_global_id(0) / GROUP_SIZE, own = get_local_id(0);
    int2 first = TALLY_SIDE * (int2)(group % grid.x, group / grid.x);
    float scale = 1.0f / *brightness;
    float3 sum = 0.0f;
#pragma unroll
    for (int i = 0; i < TALLY_SIDE * TALLY_SIDE; i += GROUP_SIZE) { // with no branch between the loads
        int2 wanted = first + (int2)(own % TALLY_SIDE, (i + own) / TALLY_SIDE), at = min(wanted, size - 1);
        int index = pixel_index(size, at);
        Trail own_trail = trail[index];
        float samples = film_samples(&film, at), light = luminance(picture[index].xyz) * scale;
        float lost = luminance(radiance_checked(sums[index].xyz / samples)) * scale - light;
        float3 part = (float3)(lost * samples / GREATER(trail_samples(own_trail), samples),
                               light * gain_weights(own_trail, light));
        sum += (pixel_is_inside(size, wanted) & (own_trail.samples > 0)) ? part : (float3)(0.0f);
    }
    parts[own] = (float4)(sum, 0.0f);
    for (int step = GROUP_SIZE / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < step)
            parts[own] += parts[own + step];
    }
    if (own == 0)
        tallies[group] =
            (float4)(parts[0].xyz, square(parts[0].x) * sqrt(saturate(film_samples(&film, first) / 16.0f)));
}

// Under a tent whose peak is 1.
INLINE float4 sum_around(global const float4 *tallies, int2 grid, int plane, int2 own) {
    float4 sum = 0.0f;
#pragma unroll
    for (int i = 0; i < SPREAD_SIDE * SPREAD_SIDE; i++) {
        int2 step = (int2)(i % SPREAD_SIDE, i / SPREAD_SIDE) - SPREAD_RADIUS, at = own + step;
        float2 tent = 1.0f - fabs(convert_float2(step)) / (SPREAD_RADIUS + 1);
        sum += (pixel_is_inside(grid, at) ? tent.x * tent.y : 0.0f) *
               tallies[tally_index(grid, plane, clamp(at, (int2)(0), grid - 1))];
    }
    return sum;
}

INLINE float4 gains_limited(float4 gains) {
    return LIMITED(gains, LEAST_GAINS, MOST_GAINS);
}

// One work-item a square: the two gains that would give its lost light to those around it.
kernel void neural_share(DECLARE(NEURAL_SQUARES_PARAMETERS)) {
    int2 grid = tally_grid(size), own;
    if (!own_pixel(grid, &own))
        return;
    float4 around = sum_around(tallies, grid, TALLY_LIGHT, own) + 1e-6f;
    float lost = tallies[tally_index(grid, TALLY_LIGHT, own)].x;
    float even = 1.0f / (1.0f + around.w / square(EVEN_NOISE * around.y));
    tallies[tally_index(grid, TALLY_SHARES, own)] =
        gains_limited((float4)(lost * (float2)(even, 1.0f - even) / around.yz, 0.0f, 0.0f));
}

// One work-item a square.
kernel void neural_spread(DECLARE(NEURAL_SQUARES_PARAMETERS)) {
    int2 grid = tally_grid(size), own;
    if (own_pixel(grid, &own))
        tallies[tally_index(grid, TALLY_GAINS, own)] =
            gains_limited(sum_around(tallies, grid, TALLY_SHARES, own));
}

kernel void neural_restore(DECLARE(NEURAL_RESTORE_PARAMETERS)) {
    int2 grid = tally_grid(size), own;
    if (!own_pixel(size, &own))
        return;
    int index = pixel_index(size, own);
    float4 color = picture[index];
    float2 weights = gain_weights(trail[index], luminance(color.xyz) / *brightness), gains = 0.0f;
    int2 place = own + TALLY_SIDE / 2; // from the middle of a square before the first
    float2 share = (convert_float2(place % TALLY_SIDE) + 0.5f) / TALLY_SIDE;
#pragma unroll
    for (int tap = 0; tap < 4; tap++) {
        int2 side = (int2)(tap % 2, tap / 2), at = clamp(place / TALLY_SIDE - 1 + side, (int2)(0), grid - 1);
        gains += (side.x ? share.x : 1.0f - share.x) * (side.y ? share.y : 1.0f - share.y) *
                 tallies[tally_index(grid, TALLY_GAINS, at)].xy;
    }
    picture[index] = (float4)(color.xyz * (1.0f + dot(weights, gains)), color.w);
}

#endif
