// The network's tensors, and the shapes of its convolutions. Halves need no extension while they are only
// loaded and stored; they pass through private memory so that each access is one wide one.
#ifndef DENOISE_NEURAL_TENSOR_CL
#define DENOISE_NEURAL_TENSOR_CL

#include "geometry/math.cl"
#include "shared/neural.h"
#include "shared/neural_parameters.h"

#define LARGEST_HALF 65504.0f

INLINE float8 halves_unpack(uint4 bits) {
    return vload_half8(0, (const half *)&bits);
}

INLINE uint4 halves_pack(float8 values) {
    uint4 bits;
    vstore_half8(values, 0, (half *)&bits);
    return bits;
}

// `index` counts pixels, through all planes.
INLINE float16 plane_load(global const uint4 *tensor, uint index) {
    return (float16)(halves_unpack(tensor[2 * index]), halves_unpack(tensor[2 * index + 1]));
}

INLINE void plane_store(global uint4 *tensor, uint index, float16 values) {
    tensor[2 * index] = halves_pack(values.lo);
    tensor[2 * index + 1] = halves_pack(values.hi);
}

// Loops that must be unrolled run to a fixed bound like this one, and skip what their kernel lacks. A
// compiler may unroll before it inlines, and would then leave the sums in memory.
enum { MOST_TAPS = 3 };

// Taps along each side.
INLINE int convolution_taps(ConvolutionKind kind) {
    return kind == CONVOLUTION_3X3 ? 3 : kind == CONVOLUTION_DOWN ? 2 : 1;
}

INLINE int convolution_stride(ConvolutionKind kind) {
    return kind == CONVOLUTION_DOWN ? 2 : 1;
}

// CONVOLUTION_UP has a set of output planes for each finer pixel.
INLINE uint convolution_planes(Convolution shape, ConvolutionKind kind) {
    return shape.output_planes * (kind == CONVOLUTION_UP ? 4 : 1);
}

// Where one of those planes goes for the pixel (x, y).
INLINE uint convolution_target(Convolution shape, ConvolutionKind kind, uint plane, uint x, uint y) {
    if (kind != CONVOLUTION_UP)
        return (plane * shape.height + y) * shape.width + x;
    uint phase = plane / shape.output_planes;
    plane -= phase * shape.output_planes;
    return ((plane * shape.height + y) * 2 + phase / 2) * 2 * shape.width + 2 * x + phase % 2;
}

#ifdef TENSOR_CORES
#define PREFETCH(pointer) __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(pointer))
#else
#define PREFETCH(pointer) prefetch(pointer, 1)
#endif

// For a kernel whose work-items share local memory.
#define WHOLE_GROUPS __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

// Each of the two files of arithmetic defines convolve(); this makes a kernel of it. All end in a ReLU.
#define CONVOLUTION_KERNEL(name, kind, rows, planes)                                                         \
    kernel WHOLE_GROUPS void name(DECLARE(CONVOLUTION_PARAMETERS)) {                                         \
        local float16 staged[MOST_TAPS * MOST_TAPS * PLANE_CHANNELS];                                        \
        convolve(output + shape.output, input + shape.input, weights, shape, kind, rows, planes, staged);    \
    }

// Each also defines features_multiply(), the first layer, for the patch of pixels that a group has.
enum { PATCH_WIDTH = 16, PATCH_HEIGHT = GROUP_SIZE / PATCH_WIDTH };

INLINE int2 patch_corner(uint width) {
    uint group = get_global_id(0) / GROUP_SIZE, across = width / PATCH_WIDTH;
    return (int2)(group % across * PATCH_WIDTH, group / across * PATCH_HEIGHT);
}

INLINE int2 patch_pixel(uint index) {
    return (int2)(index % PATCH_WIDTH, index / PATCH_WIDTH);
}

// And each defines head_multiply(), a level's 1x1 convolution with no ReLU. A pixel's logits take this many
// float4 of local memory: an odd number, so that neighbours use different banks.
enum { HEAD_PITCH = 4 * SIGNAL_COUNT + 1 };

#endif
