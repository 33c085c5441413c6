// The network's arithmetic on NVIDIA's tensor cores (compute capability 8.0 on), with half-precision weights
// and single-precision sums. One instruction multiplies a 16x16 block of weights by 8 pixels of an input
// plane. Lane 4g + t supplies channels 4t to 4t + 3 of pixel g, and the host orders the weights to match, so
// both operands load straight from global memory.
#ifndef DENOISE_NEURAL_TENSOR_CORES_CL
#define DENOISE_NEURAL_TENSOR_CORES_CL

#include "denoise/neural_tensor.cl"

#ifdef TENSOR_CORES

enum { MOST_WARP_PLANES = 3, WARP_EIGHTS = WARP_PIXELS / 8 };

// Lane 4g + t has the sums of pixels 2t and 2t + 1: for its channel in x and y, and two further in z and w.
typedef float4 Sums;

INLINE uint lane_channel(uint lane) {
    return lane / 8 * 4 + lane / 4 % 2;
}

INLINE Sums sums_start(global const uint4 *biases, uint plane, uint lane) {
    global const float *own = (global const float *)biases + plane * PLANE_CHANNELS + lane_channel(lane);
    return (Sums)(own[0], own[0], own[2], own[2]);
}

INLINE Sums multiply(Sums sums, uint4 weights, uint2 pixels) {
    float x = sums.x, y = sums.y, z = sums.z, w = sums.w;
    __asm__("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
            "{%0, %1, %2, %3};"
            : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
            : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(pixels.x), "r"(pixels.y));
    return (Sums)(x, y, z, w);
}

// Between two pixels of a channel, and two channels of a pixel. The whole warp must call it.
INLINE uint transposed(uint halves) {
    __asm__ volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(halves));
    return halves;
}

INLINE uint rectified(float2 pair) {
    uint halves;
    __asm__("cvt.rn.relu.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(pair.y), "f"(pair.x));
    __asm__("min.f16x2 %0, %0, %1;" : "+r"(halves) : "r"(0x7bff7bffu)); // LARGEST_HALF
    return halves;
}

// Where a warp works. `x` is its first pixel's.
typedef struct Patch {
    ConvolutionKind kind;
    int rows, planes;
    int x, y, first_plane;
    uint lane;
} Patch;

// Only a patch at an edge is `checked`; the checks cost as much as the multiplications.
INLINE void patch_accumulate(Sums sums[MOST_WARP_PLANES][ROWS][WARP_EIGHTS], global const uint4 *input,
                             global const uint4 *weights, Convolution shape, Patch patch, bool checked) {
    const int taps = convolution_taps(patch.kind), stride = convolution_stride(patch.kind);
    const int margin = patch.kind == CONVOLUTION_3X3, span = stride * (patch.rows - 1) + taps;
    int width = stride * shape.width, height = stride * shape.height;
    int top = stride * patch.y - margin, left = stride * (patch.x + patch.lane / 4) - margin;
    uint plane_weights = shape.input_planes * taps * taps * WARP_SIZE;
    weights += patch.first_plane * plane_weights + patch.lane;
    global const uint2 *values = (global const uint2 *)input + 4 * (top * width + left) + patch.lane % 4;
#pragma unroll 1
    for (uint input_plane = 0; input_plane < shape.input_planes; input_plane++) {
#pragma unroll
        for (int column = 0; column < MOST_TAPS; column++) {
            if (column >= taps)
                continue;
            uint2 pixels[2 * ROWS][WARP_EIGHTS];
#pragma unroll
            for (int i = 0; i < 2 * ROWS * WARP_EIGHTS; i++) {
                int row = i / WARP_EIGHTS, along = column + i % WARP_EIGHTS * 8 * stride;
                bool inside =
                    !checked || ((uint)(top + row) < (uint)height && (uint)(left + along) < (uint)width);
                pixels[row][i % WARP_EIGHTS] =
                    row < span && inside ? (values + 4 * row * width)[4 * along] : (uint2)(0);
            }
#pragma unroll
            for (int i = 0; i < MOST_TAPS * MOST_WARP_PLANES; i++) {
                int tap = i / MOST_WARP_PLANES, plane = i % MOST_WARP_PLANES;
                if (tap >= taps || plane >= patch.planes)
                    continue;
                uint4 block = (weights + plane * plane_weights)[(column * taps + tap) * WARP_SIZE];
#pragma unroll
                for (int j = 0; j < ROWS * WARP_EIGHTS; j++) {
                    int row = j / WARP_EIGHTS, eight = j % WARP_EIGHTS;
                    if (row < patch.rows)
                        sums[plane][row][eight] =
                            multiply(sums[plane][row][eight], block, pixels[stride * row + tap][eight]);
                }
            }
        }
        values += 4 * width * height;
        weights += taps * taps * WARP_SIZE;
    }
}

INLINE void patch_store(global uint4 *output, Sums sums[MOST_WARP_PLANES][ROWS][WARP_EIGHTS],
                        Convolution shape, Patch patch, bool checked) {
    const int spread = patch.kind == CONVOLUTION_UP ? 2 : 1;
    int x = patch.x + patch.lane / 4;
    // All loads come before any store, which the compiler could not know to be safe.
    uint2 before[MOST_WARP_PLANES * ROWS * WARP_EIGHTS];
#pragma unroll
    for (int storing = 0; storing < 2; storing++) {
#pragma unroll
        for (int i = 0; i < MOST_WARP_PLANES * ROWS * WARP_EIGHTS; i++) {
            int eight = i % WARP_EIGHTS, row = i / WARP_EIGHTS % ROWS, plane = i / WARP_EIGHTS / ROWS;
            if (row >= patch.rows || plane >= patch.planes)
                continue;
            bool inside = !checked || (patch.y + row < (int)shape.height && x + 8 * eight < (int)shape.width);
            uint first = convolution_target(shape, patch.kind, patch.first_plane + plane, x, patch.y);
            global uint2 *target = (global uint2 *)output +
                                   (4 * (first + row * spread * spread * shape.width) + patch.lane % 4) +
                                   4 * 8 * spread * eight;
            if (!storing) {
                before[i] = inside && patch.kind == CONVOLUTION_UP ? *target : (uint2)(0);
                continue;
            }
            Sums sum = sums[plane][row][eight];
            if (patch.kind == CONVOLUTION_UP)
                sum += halves_unpack((uint4)(transposed(before[i].x), transposed(before[i].y), 0, 0)).lo;
            uint2 halves = (uint2)(transposed(rectified(sum.xy)), transposed(rectified(sum.zw)));
            if (inside)
                *target = halves;
        }
    }
}

// A warp computes `planes` output planes for `rows` rows of WARP_PIXELS. Blocks of weights are ordered by
// output plane, input plane, column and row.
INLINE void convolve(global uint4 *output, global const uint4 *input, global const uint4 *parameters,
                     Convolution shape, ConvolutionKind kind, int rows, int planes, local float16 *unused) {
    enum { LINE_UNITS = 8 };
    uint item = get_global_id(0), warp = item / WARP_SIZE;
    if (shape.weights + item * LINE_UNITS < shape.biases) // a small level would wait for them one by one
        PREFETCH(parameters + shape.weights + item * LINE_UNITS);
    uint sets = convolution_planes(shape, kind) / planes,
         across = (shape.width + WARP_PIXELS - 1) / WARP_PIXELS;
    Patch patch = {kind,
                   rows,
                   planes,
                   warp / sets % across * WARP_PIXELS,
                   warp / sets / across * rows,
                   warp % sets * planes,
                   item % WARP_SIZE};
    if (patch.y >= (int)shape.height)
        return;
    Sums sums[MOST_WARP_PLANES][ROWS][WARP_EIGHTS];
#pragma unroll
    for (int i = 0; i < MOST_WARP_PLANES * ROWS * WARP_EIGHTS; i++) {
        int plane = i / WARP_EIGHTS / ROWS;
        sums[plane][i / WARP_EIGHTS % ROWS][i % WARP_EIGHTS] =
            sums_start(parameters + shape.biases, patch.first_plane + min(plane, planes - 1), patch.lane);
    }
    const int margin = kind == CONVOLUTION_3X3;
    if (min(patch.x, patch.y) >= margin && patch.x + WARP_PIXELS + margin <= (int)shape.width &&
        patch.y + rows + margin <= (int)shape.height) {
        patch_accumulate(sums, input, parameters + shape.weights, shape, patch, false);
        patch_store(output, sums, shape, patch, false);
    } else {
        patch_accumulate(sums, input, parameters + shape.weights, shape, patch, true);
        patch_store(output, sums, shape, patch, true);
    }
}

CONVOLUTION_KERNEL(convolve_3x3, CONVOLUTION_3X3, ROWS, 2)
CONVOLUTION_KERNEL(convolve_down, CONVOLUTION_DOWN, ROWS, 2)
CONVOLUTION_KERNEL(convolve_up, CONVOLUTION_UP, ROWS, 2)
CONVOLUTION_KERNEL(convolve_3x3_small, CONVOLUTION_3X3, SMALL_ROWS, 2)
CONVOLUTION_KERNEL(convolve_down_small, CONVOLUTION_DOWN, SMALL_ROWS, 2)
// For an odd number of planes, which must be a multiple of three.
CONVOLUTION_KERNEL(convolve_3x3_odd, CONVOLUTION_3X3, ROWS, 3)
CONVOLUTION_KERNEL(convolve_down_odd, CONVOLUTION_DOWN, ROWS, 3)

INLINE void features_multiply(global uint4 *output, local const uint4 *features,
                              global const uint4 *parameters, Convolution shape, int2 corner) {
    uint lane = get_local_id(0) % WARP_SIZE, first = get_local_id(0) - lane + lane / 4;
#pragma unroll
    for (int i = 0; i < FINEST_PLANES * WARP_SIZE / 8; i++) {
        uint plane = i % FINEST_PLANES, pixel = first + i / FINEST_PLANES * 8;
        global const uint4 *weights = parameters + shape.weights + plane * FEATURE_PLANES * WARP_SIZE + lane;
        Sums sum = sums_start(parameters + shape.biases, plane, lane);
#pragma unroll
        for (int input = 0; input < FEATURE_PLANES; input++)
            sum = multiply(sum, weights[input * WARP_SIZE],
                           ((local const uint2 *)features)[4 * (input * GROUP_SIZE + pixel) + lane % 4]);
        int2 at = corner + patch_pixel(pixel);
        uint target = convolution_target(shape, CONVOLUTION_1X1, plane, at.x, at.y);
        ((global uint2 *)output)[4 * target + lane % 4] =
            (uint2)(transposed(rectified(sum.xy)), transposed(rectified(sum.zw)));
    }
}

// Leaves the logits of the group's pixels in `memory`.
INLINE void head_multiply(local float4 *memory, global const uint4 *tensor, global const uint4 *parameters,
                          PyramidLevel level) {
    enum { EIGHTS = WARP_SIZE / 8 };
    uint pixels = level.width * level.height, lane = get_global_id(0) % WARP_SIZE;
    uint first = get_global_id(0) - lane + lane / 4;
    Sums sums[SIGNAL_COUNT * EIGHTS];
#pragma unroll
    for (int i = 0; i < SIGNAL_COUNT * EIGHTS; i++)
        sums[i] = sums_start(parameters + level.head_biases, i / EIGHTS, lane);
#pragma unroll 1
    for (uint plane = 0; plane < level.planes; plane++) {
        global const uint2 *values =
            (global const uint2 *)(tensor + level.features) + 4 * plane * pixels + lane % 4;
        global const uint4 *weights = parameters + level.head_weights + plane * WARP_SIZE + lane;
#pragma unroll
        for (int i = 0; i < SIGNAL_COUNT * EIGHTS; i++)
            sums[i] = multiply(sums[i], weights[i / EIGHTS * level.planes * WARP_SIZE],
                               values[4 * min(first + i % EIGHTS * 8, pixels - 1)]);
    }
    local float *own =
        (local float *)(memory + (get_local_id(0) - lane + lane % 4 * 2) * HEAD_PITCH) + lane_channel(lane);
#pragma unroll
    for (int i = 0; i < SIGNAL_COUNT * EIGHTS; i++) {
        local float *even = own + i % EIGHTS * 8 * 4 * HEAD_PITCH + i / EIGHTS * PLANE_CHANNELS,
                    *odd = even + 4 * HEAD_PITCH;
        even[0] = sums[i].x;
        odd[0] = sums[i].y;
        even[2] = sums[i].z;
        odd[2] = sums[i].w;
    }
}

#endif
#endif
