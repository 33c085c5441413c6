// The neural denoiser's U-Net: its shape, its weights on the device, and its convolutions.
#pragma once

#include "compute/buffer.h"
#include "platform/file.h"
#include "shared/neural.h"

// No pixel farther than this from another changes its result, but through the film's brightness.
enum { NETWORK_REACH = 320 };

// Of scratch memory for each pixel, in all and in the largest buffer.
enum { NETWORK_PIXEL_BYTES = 208, NETWORK_LARGEST_PIXEL_BYTES = 64 };

typedef enum NetworkKernel { // after one for each ConvolutionKind that has its own
    CONVOLVE_3X3_SMALL = CONVOLUTION_1X1,
    CONVOLVE_DOWN_SMALL,
    CONVOLVE_3X3_ODD, // these two only on tensor cores
    CONVOLVE_DOWN_ODD,
    NETWORK_KERNEL_COUNT
} NetworkKernel;

// Each level has two tensors, which its convolutions read and write in turn.
typedef struct TensorName {
    uint32_t level, side;
} TensorName;

typedef struct NetworkLayer {
    ConvolutionKind kind;
    TensorName input, output;
    Convolution shape; // but for the size and the tensors' offsets
} NetworkLayer;

enum { NETWORK_MOST_LAYERS = 32 };

// The second is for films of MANY_SAMPLES or more that use no history.
enum { MANY_SAMPLES = 32 };
typedef enum WeightSet { WEIGHTS_GENERAL, WEIGHTS_MANY_SAMPLES, WEIGHT_SET_COUNT } WeightSet;

typedef struct Network {
    Compute *compute;
    bool tensor_cores;
    const cl_kernel *kernels;            // borrowed
    Buffer parameters[WEIGHT_SET_COUNT]; // laid out alike
    WeightSet set;                       // the one to run with
    NetworkLayer layers[NETWORK_MOST_LAYERS];
    uint32_t layer_count;
    uint32_t last_sides[NEURAL_LEVELS];

    // For the size of network_resize. A level's signals take the place of its other tensor.
    PyramidLevel levels[NEURAL_LEVELS];
    const Buffer *feature_buffers[NEURAL_LEVELS], *signal_buffers[NEURAL_LEVELS];
} Network;

// Sets the layers and uploads `weights`, a file of training/weights.py. The first three members must be set.
bool network_load(Network *network, const Bytes *weights, Error *error);

// The part of network_load that fills `parameters`, and the offsets into it of the layers and levels.
bool network_weights_upload(Network *network, const Bytes *weights, Error *error);

// Makes room in the scratch buffers. The sides are multiples of NEURAL_GRID.
bool network_resize(Network *network, uint32_t width, uint32_t height, Error *error);

// The first layer is part of the kernel neural_features. Gives its shape, and returns the buffer of its
// output.
const Buffer *network_first_layer(const Network *network, Convolution *shape);

// Queues all other convolutions.
bool network_run(const Network *network, Error *error);
