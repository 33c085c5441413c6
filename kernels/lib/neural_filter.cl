// Applies the filters that the network predicts. Each signal is averaged down a pyramid, with weights that
// can leave a firefly out. On the way back up, each pixel is a weighted mean of its 3x3 neighbours and 2x2
// results of the coarser level. So the network chooses among the samples, and invents no light.
#ifndef LIB_NEURAL_FILTER_CL
#define LIB_NEURAL_FILTER_CL

#include "lib/neural_film.cl"
#include "lib/neural_portable.cl"
#include "lib/neural_tensor_cores.cl"

#ifdef DEVICE_CPU
// Within 1e-4, from -80 to 80.
INLINE float16 quick_exp(float16 x) {
    x = GREATER(x, (float16)(-80.0f)) * M_LOG2E_F + 127.0f;
    int16 whole = convert_int16(x);
    float16 f = x - convert_float16(whole);
    return as_float16(whole << 23) * (1.0f + f * (0.69511679f + f * (0.22764499f + 0.07706704f * f)));
}
#else
#define quick_exp native_exp
#endif

INLINE int2 level_size(PyramidLevel level) {
    return (int2)(level.width, level.height);
}

// Of a level's signals, or of the filtered ones after them.
INLINE uint signal_index(PyramidLevel level, int signal, int2 pixel) {
    return level.signals + signal * level.width * level.height + pixel_index(level_size(level), pixel);
}

INLINE int2 child_of(int2 pixel, int child) {
    return 2 * pixel + (int2)(child % 2, child / 2);
}

// For each of a coarse pixel's four children, its share in each signal.
INLINE void child_shares(float shares[4][4], global const uint4 *tensor, global const uint4 *parameters,
                         PyramidLevel level, int2 pixel) {
    global const float4 *weights = (global const float4 *)(parameters + level.confidence_weights);
    float4 logits[4] = {(float4)(0.0f), (float4)(0.0f), (float4)(0.0f), (float4)(0.0f)};
    for (uint plane = 0; plane < level.planes; plane++, weights += PLANE_CHANNELS) {
#pragma unroll
        for (int child = 0; child < 4; child++) {
            uint index =
                plane * level.width * level.height + pixel_index(level_size(level), child_of(pixel, child));
            float values[PLANE_CHANNELS];
            vstore16(plane_load(tensor + level.features, index), 0, values);
#pragma unroll
            for (int channel = 0; channel < PLANE_CHANNELS; channel++)
                logits[child].xyz += weights[channel].xyz * values[channel];
        }
    }
    float4 upper = GREATER(logits[0], logits[1]), lower = GREATER(logits[2], logits[3]),
           most = GREATER(upper, lower);
    float16 powers =
        quick_exp((float16)(logits[0] - most, logits[1] - most, logits[2] - most, logits[3] - most));
    float4 scale = 1.0f / (powers.lo.lo + powers.lo.hi + powers.hi.lo + powers.hi.hi);
    vstore16(powers * (float16)(scale, scale, scale, scale), 0, shares[0]);
}

// Level 0's signals, from the film. Transparency travels with the albedo.
kernel void neural_signals(global float4 *restrict signals, PyramidLevel level, NEURAL_PARAMETERS) {
    NeuralFilm source = NEURAL_FROM_PARAMETERS;
    int2 own;
    if (!own_pixel(level_size(level), &own))
        return;
    NoisyPixel pixel = noisy_pixel(&source, tile_source(&source, own));
    signals[signal_index(level, SIGNAL_DIRECT, own)] = (float4)(pixel.direct, pixel.outlier + pixel.kept);
    signals[signal_index(level, SIGNAL_INDIRECT, own)] = (float4)(pixel.indirect, pixel.noise);
    signals[signal_index(level, SIGNAL_ALBEDO, own)] = (float4)(pixel.albedo, pixel.transparency);
}

// One work-item for each coarse pixel.
kernel void neural_reduce(global const float4 *restrict signals, global const uint4 *restrict tensor,
                          global const uint4 *restrict parameters, PyramidLevel level,
                          global float4 *restrict coarse_signals, PyramidLevel coarse) {
    int2 own;
    if (!own_pixel(level_size(coarse), &own))
        return;
    float shares[4][4];
    child_shares(shares, tensor, parameters, level, own);
#pragma unroll
    for (int signal = 0; signal < SIGNAL_COUNT; signal++) {
        float4 sum = 0.0f;
#pragma unroll
        for (int child = 0; child < 4; child++)
            sum += shares[child][signal] * signals[signal_index(level, signal, child_of(own, child))];
        coarse_signals[signal_index(coarse, signal, own)] = sum;
    }
}

// Computes the group's logits, and meanwhile fetches what the filter will read. The whole group must call it.
INLINE void head_run(local float4 *memory, global const float4 *signals, global const uint4 *tensor,
                     global const uint4 *parameters, PyramidLevel level) {
    uint pixels = level.width * level.height, own = min((uint)get_global_id(0), pixels - 1);
    PREFETCH(tensor + level.features + 2 * (pixels + own));
#pragma unroll
    for (int signal = 0; signal < SIGNAL_COUNT; signal++)
        PREFETCH(signals + level.signals + signal * pixels + own);
    head_multiply(memory, tensor, parameters, level);
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE float16 own_logits(local const float4 *memory, int signal) {
    local const float4 *own = memory + get_local_id(0) * HEAD_PITCH + 4 * signal;
    return (float16)(own[0], own[1], own[2], own[3]);
}

// The `top` level has no coarser one.
INLINE float4 signal_filtered(int signal, float16 logits, int2 pixel, global const float4 *signals,
                              PyramidLevel level, global const float4 *coarse_signals, PyramidLevel coarse,
                              bool top) {
    logits.sdef = -FAR_AWAY;
    if (top)
        logits.s9abc = -FAR_AWAY;
    float8 eight = GREATER(logits.lo, logits.hi);
    float4 four = GREATER(eight.lo, eight.hi);
    float weights[PLANE_CHANNELS], total = 0.0f;
    vstore16(quick_exp(logits - GREATER(largest(four.xyz), four.w)), 0, weights);
    float4 sum = 0.0f;
#pragma unroll
    for (int tap = 0; tap < 9; tap++) {
        int2 at = clamp(pixel + (int2)(tap % 3, tap / 3) - 1, (int2)(0), level_size(level) - 1);
        sum += weights[LOGIT_TAPS + tap] * signals[signal_index(level, signal, at)];
        total += weights[LOGIT_TAPS + tap];
    }
#pragma unroll
    for (int tap = 0; tap < 4; tap++) {
        if (top)
            continue;
        int2 side = (int2)(tap % 2, tap / 2);
        int2 at = clamp((pixel + 1) / 2 - 1 + side, (int2)(0), level_size(coarse) - 1);
        // Equal logits give bilinear interpolation.
        float weight = weights[LOGIT_COARSE + tap] * ((pixel.x + side.x) & 1 ? 1.5f : 0.5f) *
                       ((pixel.y + side.y) & 1 ? 1.5f : 0.5f);
        sum += weight * coarse_signals[signal_index(coarse, SIGNAL_COUNT + signal, at)];
        total += weight;
    }
    return sum / total;
}

// For every level but 0. `filtered` is the buffer of `signals`. The top level's `coarse` has no width.
kernel WHOLE_GROUPS void neural_filter(global float4 *restrict filtered,
                                       global const float4 *restrict signals,
                                       global const uint4 *restrict tensor,
                                       global const uint4 *restrict parameters, PyramidLevel level,
                                       global const float4 *restrict coarse_signals, PyramidLevel coarse) {
    local float4 memory[GROUP_SIZE * HEAD_PITCH];
    head_run(memory, signals, tensor, parameters, level);
    int2 own;
    if (!own_pixel(level_size(level), &own))
        return;
#pragma unroll
    for (int signal = 0; signal < SIGNAL_COUNT; signal++)
        filtered[signal_index(level, SIGNAL_COUNT + signal, own)] = signal_filtered(
            signal, own_logits(memory, signal), own, signals, level, coarse_signals, coarse, !coarse.width);
}

// How much of the filtered colour replaces a pixel's own. One whose samples agree is left alone, and ever
// more are as samples gather, so the picture converges to the film.
INLINE float filter_strength(float noise, float samples) {
    float lateness = GREATER(samples / 1024.0f, 1.0f);
    return noise < 0.0f || samples < 16.0f ? 1.0f / lateness : saturate(square(noise / (0.004f * lateness)));
}

// Filters level 0, puts the signals together, and blends history in. `picture` is laid out like a film's sums
// of one sample. `trail` gets each pixel's depth, and the samples that it is worth.
kernel WHOLE_GROUPS void
neural_compose(global float4 *restrict picture, global float2 *restrict trail,
               global const float4 *restrict carried_colors, global const uint *restrict carried_states,
               global const float4 *restrict signals, global const uint4 *restrict tensor,
               global const uint4 *restrict parameters, PyramidLevel level,
               global const float4 *restrict coarse_signals, PyramidLevel coarse, NEURAL_PARAMETERS) {
    local float4 memory[GROUP_SIZE * HEAD_PITCH];
    NeuralFilm source = NEURAL_FROM_PARAMETERS;
    int2 own;
    bool inside = own_pixel(level_size(level), &own);
    int2 at = own + (int2)(tile.x, tile.y);
    inside = inside && at.x >= (int)tile.first_x && at.y >= (int)tile.first_y && at.x < (int)tile.end_x &&
             at.y < (int)tile.end_y;
    int index = inside ? pixel_index(film_size(&source.film), at) : 0;
    float depth = first_hits[index].seen_depth;
    if (tile.has_history) {
        PREFETCH(carried_colors + index);
        PREFETCH(carried_states + index);
    }
    head_run(memory, signals, tensor, parameters, level);
    if (!inside)
        return;
    float4 filtered[SIGNAL_COUNT];
#pragma unroll
    for (int signal = 0; signal < SIGNAL_COUNT; signal++)
        filtered[signal] = signal_filtered(signal, own_logits(memory, signal), own, signals, level,
                                           coarse_signals, coarse, false);
    float16 extras = 0.0f;
    extras.s012 = (float3)(own_logits(memory, SIGNAL_DIRECT).se, own_logits(memory, SIGNAL_INDIRECT).se,
                           own_logits(memory, SIGNAL_ALBEDO).se);
    extras.s01 /= 4.0f + fabs(extras.s01); // a gain stays within a factor of e
    extras = quick_exp(LESSER(extras, (float16)(20.0f)));
    float3 lighting = filtered[SIGNAL_DIRECT].xyz * extras.s0 + filtered[SIGNAL_INDIRECT].xyz * extras.s1;
    float4 color =
        (float4)(lighting * filtered[SIGNAL_ALBEDO].xyz * source.brightness, filtered[SIGNAL_ALBEDO].w);

    float samples = film_samples(&source.film, at), worth = samples;
    Carried carried = carried_read(&source, carried_states, index, samples);
    if (carried.samples > 0.0f) {
        float odds = extras.s2 * carried.samples / samples;
        color += (carried_colors[index] - color) * (odds / (1.0f + odds));
        worth += carried.samples * LESSER(extras.s2, 1.0f);
    }
    float outlier = signals[signal_index(level, SIGNAL_DIRECT, own)].w;
    float strength = outlier > 1.0f
                         ? 0.0f
                         : filter_strength(signals[signal_index(level, SIGNAL_INDIRECT, own)].w, samples);
    if (strength < 1.0f) {
        float4 raw = sums[index] / samples;
        color = strength * color + (1.0f - strength) * (float4)(radiance_checked(raw.xyz), saturate(raw.w));
    }
    // What is opaque, or empty, must be so exactly.
    color = color.w < 0.004f                                   ? (float4)(color.xyz, 0.0f)
            : color.w > 0.996f && !any(sums[index].xyz > 0.0f) ? (float4)(0.0f, 0.0f, 0.0f, 1.0f)
                                                               : color;
    picture[index] = color;
    trail[index] = (float2)(depth, outlier > 0.0f ? 0.0f : LESSER(worth, MOST_CARRIED_SAMPLES));
}

#endif
