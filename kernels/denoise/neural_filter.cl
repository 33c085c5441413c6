// Applies the filters that the network predicts. Each signal is averaged down a pyramid, with weights that
// can leave a firefly out. On the way back up, each pixel is a weighted mean of its 3x3 neighbours and 2x2
// results of the coarser level. So the network chooses among the samples, and invents no light.
#ifndef DENOISE_NEURAL_FILTER_CL
#define DENOISE_NEURAL_FILTER_CL

#include "denoise/neural_portable.cl"
#include "denoise/neural_signals.cl"
#include "denoise/neural_tensor_cores.cl"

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

INLINE int2 child_of(int2 pixel, int child) {
    return 2 * pixel + (int2)(child % 2, child / 2);
}

// For each of a coarse pixel's four children, its share in each signal.
INLINE void child_shares(float shares[16], global const uint4 *tensor, global const uint4 *parameters,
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
    vstore16(powers * (float16)(scale, scale, scale, scale), 0, shares);
}

// One work-item for each coarse pixel.
kernel void neural_reduce(DECLARE(NEURAL_REDUCE_PARAMETERS)) {
    int2 own;
    if (!own_pixel(level_size(coarse), &own))
        return;
    float shares[16];
    child_shares(shares, tensor, parameters, level, own);
    Signals sum = NO_SIGNALS;
#pragma unroll
    for (int child = 0; child < 4; child++)
        signals_add(&sum, vload4(child, shares).xyz, signals, level, UNFILTERED, child_of(own, child));
    signals_store(coarse_signals, coarse, UNFILTERED, own, signals_mean(sum, (float3)(1.0f)));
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

// A signal's weights, before they are divided by their sum. The `top` level has no coarser one.
INLINE float16 tap_weights(float16 logits, bool top) {
    logits.sdef = -FAR_AWAY;
    if (top)
        logits.s9abc = -FAR_AWAY;
    float8 eight = GREATER(logits.lo, logits.hi);
    float4 four = GREATER(eight.lo, eight.hi);
    return quick_exp(logits - GREATER(largest(four.xyz), four.w));
}

INLINE Signals signals_filtered(local const float4 *memory, int2 pixel, global const float4 *signals,
                                PyramidLevel level, global const float4 *coarse_signals, PyramidLevel coarse,
                                bool top) {
    float weights[SIGNAL_COUNT][PLANE_CHANNELS];
#pragma unroll
    for (int signal = 0; signal < SIGNAL_COUNT; signal++)
        vstore16(tap_weights(own_logits(memory, signal), top), 0, weights[signal]);
    Signals sum = NO_SIGNALS;
    float3 total = 0.0f;
#pragma unroll
    for (int tap = 0; tap < 9; tap++) {
        int2 at = clamp(pixel + (int2)(tap % 3, tap / 3) - 1, (int2)(0), level_size(level) - 1);
        int logit = LOGIT_TAPS + tap;
        float3 weight = (float3)(weights[0][logit], weights[1][logit], weights[2][logit]);
        signals_add(&sum, weight, signals, level, UNFILTERED, at);
        total += weight;
    }
#pragma unroll
    for (int tap = 0; tap < 4; tap++) {
        if (top)
            continue;
        int2 side = (int2)(tap % 2, tap / 2);
        int2 at = clamp((pixel + 1) / 2 - 1 + side, (int2)(0), level_size(coarse) - 1);
        int logit = LOGIT_COARSE + tap;
        // Equal logits give bilinear interpolation.
        float3 weight = (float3)(weights[0][logit], weights[1][logit], weights[2][logit]) *
                        (((pixel.x + side.x) & 1 ? 1.5f : 0.5f) * ((pixel.y + side.y) & 1 ? 1.5f : 0.5f));
        signals_add(&sum, weight, coarse_signals, coarse, FILTERED, at);
        total += weight;
    }
    return signals_mean(sum, total);
}

// For every level but 0. `filtered` is the buffer of `signals`. The top level's `coarse` has no width.
kernel WHOLE_GROUPS void neural_filter(DECLARE(NEURAL_FILTER_PARAMETERS)) {
    local float4 memory[GROUP_SIZE * HEAD_PITCH];
    head_run(memory, signals, tensor, parameters, level);
    int2 own;
    if (!own_pixel(level_size(level), &own))
        return;
    signals_store(filtered, level, FILTERED, own,
                  signals_filtered(memory, own, signals, level, coarse_signals, coarse, !coarse.width));
}

#endif
