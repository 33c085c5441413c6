// The network's arithmetic in plain OpenCL C, with single-precision weights.
#ifndef DENOISE_NEURAL_PORTABLE_CL
#define DENOISE_NEURAL_PORTABLE_CL

#include "denoise/neural_tensor.cl"

#ifndef TENSOR_CORES

enum { QUARTERS = PLANE_CHANNELS / 4, MOST_SPAN = 2 * ROWS };

INLINE float4 quarter_unpack(uint2 bits) {
    return vload_half4(0, (const half *)&bits);
}

// Where a work-item's input begins, and the input's size.
typedef struct Column {
    int left, top, width, height;
    int taps, span; // the latter in rows
} Column;

// Steps go through the input planes, their columns of taps, and four channels at a time.
INLINE void column_load(uint2 bits[MOST_SPAN], global const uint4 *input, Column column, int step,
                        int steps) {
    int x = column.left + step / QUARTERS % column.taps, plane = step / (QUARTERS * column.taps);
    int first = ((plane * column.height + column.top) * column.width + x) * QUARTERS + step % QUARTERS;
    bool inside = step < steps && (uint)x < (uint)column.width;
#pragma unroll
    for (int row = 0; row < MOST_SPAN; row++)
        bits[row] = row < column.span && inside && (uint)(column.top + row) < (uint)column.height
                        ? ((global const uint2 *)input)[first + row * column.width * QUARTERS]
                        : (uint2)(0);
}

// A group computes one output plane, and a work-item a column of its pixels, so that each weight that it
// loads serves them all. Weights are ordered by output plane, input plane, column, input channel, row and
// output channel.
INLINE void convolve(global uint4 *output, global const uint4 *input, global const uint4 *parameters,
                     Convolution shape, ConvolutionKind kind, int rows, int unused, local float16 *staged) {
    const int taps = convolution_taps(kind), stride = convolution_stride(kind),
              margin = kind == CONVOLUTION_3X3;
    const int plane_steps = taps * QUARTERS, plane_weights = taps * taps * PLANE_CHANNELS * QUARTERS;
    uint group = get_global_id(0) / GROUP_SIZE, planes = convolution_planes(shape, kind),
         plane = group % planes;
    uint item = group / planes * GROUP_SIZE + get_local_id(0);
    int x = item % shape.width, y = item / shape.width * rows, steps = shape.input_planes * plane_steps;
    Column column = {
        stride * x - margin,       stride * y - margin, stride * shape.width, stride * shape.height, taps,
        stride * (rows - 1) + taps};
    global const float4 *weights =
        (global const float4 *)(parameters + shape.weights) + plane * shape.input_planes * plane_weights;
    float16 sums[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        sums[row] = ((global const float16 *)(parameters + shape.biases))[plane];

    uint2 next[MOST_SPAN]; // loaded a step ahead, to hide the wait
    column_load(next, input, column, 0, steps);
    for (uint input_plane = 0; input_plane < shape.input_planes; input_plane++) {
#ifdef DEVICE_CPU // where a barrier sends every work-item's sums to memory
        global const float *own_weights = (global const float *)(weights + input_plane * plane_weights);
#define WEIGHT(index) vload16(index, own_weights)
#else
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = get_local_id(0); i < plane_weights; i += GROUP_SIZE)
            ((local float4 *)staged)[i] = weights[input_plane * plane_weights + i];
        barrier(CLK_LOCAL_MEM_FENCE);
#define WEIGHT(index) staged[index]
#endif
#pragma unroll 1
        for (int step = 0; step < plane_steps; step++) {
            float values[MOST_SPAN][4];
#pragma unroll
            for (int row = 0; row < MOST_SPAN; row++)
                vstore4(quarter_unpack(next[row]), 0, values[row]);
            column_load(next, input, column, input_plane * plane_steps + step + 1, steps);
#pragma unroll
            for (int i = 0; i < 4 * MOST_TAPS; i++) {
                int channel = i / MOST_TAPS, tap = i % MOST_TAPS;
                if (tap >= taps)
                    continue;
                float16 weight = WEIGHT((4 * step + channel) * taps + tap);
#pragma unroll
                for (int row = 0; row < ROWS; row++)
                    if (row < rows)
                        sums[row] += weight * values[stride * row + tap][channel];
            }
        }
    }

    // All loads come before any store, which the compiler could not know to be safe.
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        if (kind == CONVOLUTION_UP && row < rows)
            sums[row] += y + row < (int)shape.height
                             ? plane_load(output, convolution_target(shape, kind, plane, x, y + row))
                             : (float16)(0.0f);
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        float16 sum = GREATER(sums[row], (float16)(0.0f));
        if (row < rows && y + row < (int)shape.height)
            plane_store(output, convolution_target(shape, kind, plane, x, y + row),
                        LESSER(sum, (float16)(LARGEST_HALF)));
    }
}

CONVOLUTION_KERNEL(convolve_3x3, CONVOLUTION_3X3, ROWS, 1)
CONVOLUTION_KERNEL(convolve_down, CONVOLUTION_DOWN, ROWS, 1)
CONVOLUTION_KERNEL(convolve_up, CONVOLUTION_UP, ROWS, 1)
CONVOLUTION_KERNEL(convolve_3x3_small, CONVOLUTION_3X3, SMALL_ROWS, 1)
CONVOLUTION_KERNEL(convolve_down_small, CONVOLUTION_DOWN, SMALL_ROWS, 1)

// A work-item computes eight of the channels for four pixels.
INLINE void features_multiply(global uint4 *output, local const uint4 *features,
                              global const uint4 *parameters, Convolution shape, int2 corner) {
    enum { PIXELS = 2 * FINEST_PLANES, APART = GROUP_SIZE / PIXELS };
    uint part = get_local_id(0) / APART, own = get_local_id(0) % APART;
    global const float8 *weights = (global const float8 *)(parameters + shape.weights) +
                                   part / 2 * 2 * FEATURE_PLANES * PLANE_CHANNELS + part % 2;
    float8 sums[PIXELS];
#pragma unroll
    for (int i = 0; i < PIXELS; i++)
        sums[i] = ((global const float8 *)(parameters + shape.biases))[part];
#pragma unroll 1
    for (uint eight = 0; eight < 2 * FEATURE_PLANES; eight++, weights += 2 * 8) {
        float values[PIXELS][8];
#pragma unroll
        for (int i = 0; i < PIXELS; i++)
            vstore8(halves_unpack(features[2 * (eight / 2 * GROUP_SIZE + own + i * APART) + eight % 2]), 0,
                    values[i]);
#pragma unroll
        for (int channel = 0; channel < 8; channel++) {
            float8 weight = weights[2 * channel];
#pragma unroll
            for (int i = 0; i < PIXELS; i++)
                sums[i] += weight * values[i][channel];
        }
    }
#pragma unroll
    for (int i = 0; i < PIXELS; i++) {
        int2 at = corner + patch_pixel(own + i * APART);
        output[2 * convolution_target(shape, CONVOLUTION_1X1, part / 2, at.x, at.y) + part % 2] =
            halves_pack(GREATER(sums[i], (float8)(0.0f)));
    }
}

// Leaves the logits of the group's pixels in `memory`. A work-item computes a quarter of them for four
// pixels.
INLINE void head_multiply(local float4 *memory, global const uint4 *tensor, global const uint4 *parameters,
                          PyramidLevel level) {
    enum { APART = GROUP_SIZE / QUARTERS };
    uint pixels = level.width * level.height, quarter = get_local_id(0) / APART,
         own = get_local_id(0) % APART;
    uint first = get_global_id(0) - get_local_id(0) + own;
    global const float4 *weights = (global const float4 *)(parameters + level.head_weights) + quarter;
    float4 sums[QUARTERS][SIGNAL_COUNT];
#pragma unroll
    for (int i = 0; i < QUARTERS * SIGNAL_COUNT; i++)
        sums[i % QUARTERS][i / QUARTERS] =
            as_float4(parameters[level.head_biases + i / QUARTERS * QUARTERS + quarter]);
#pragma unroll 1
    for (uint eight = 0; eight < 2 * level.planes; eight++, weights += 8 * QUARTERS) {
        float values[QUARTERS][8];
#pragma unroll
        for (int i = 0; i < QUARTERS; i++) {
            uint pixel = eight / 2 * pixels + min(first + i * APART, pixels - 1);
            vstore8(halves_unpack(tensor[level.features + 2 * pixel + eight % 2]), 0, values[i]);
        }
#pragma unroll
        for (int i = 0; i < 8 * SIGNAL_COUNT; i++) {
            int channel = i / SIGNAL_COUNT, signal = i % SIGNAL_COUNT;
            float4 weight = (weights + signal * level.planes * PLANE_CHANNELS * QUARTERS)[channel * QUARTERS];
#pragma unroll
            for (int pixel = 0; pixel < QUARTERS; pixel++)
                sums[pixel][signal] += weight * values[pixel][channel];
        }
    }
#pragma unroll
    for (int i = 0; i < QUARTERS * SIGNAL_COUNT; i++)
        memory[(own + i % QUARTERS * APART) * HEAD_PITCH + i / QUARTERS * QUARTERS + quarter] =
            sums[i % QUARTERS][i / QUARTERS];
}

#endif
#endif
