#include "denoise/network.h"

#include "base/memory.h"
#include "compute/launch.h"
#include "shared/neural_parameters.h"

// training/network.py has the same table. A level needs three planes to hold its signals, or two on level 0.
static const struct {
    uint32_t planes;
    uint32_t encoders, decoders; // 3x3 convolutions before and after it gets the coarser level's result
    uint32_t scratch;            // the buffer of its tensors; level 0 also takes the one before
} LEVELS[NEURAL_LEVELS] = {
    {FINEST_PLANES, 0, 1, 1}, {3, 1, 2, 2}, {4, 1, 2, 3}, {4, 1, 2, 3}, {4, 1, 2, 3}, {4, 1, 1, 3}};

enum { PLANE_UNITS = 2 }; // of 16 bytes, for a pixel

static void layer_add(Network *network, ConvolutionKind kind, uint32_t from, uint32_t to) {
    uint32_t *sides = network->last_sides;
    TensorName input = {from, sides[from]};
    uint32_t input_planes = kind == CONVOLUTION_1X1 ? FEATURE_PLANES : LEVELS[from].planes;
    sides[to] ^= from == to;
    network->layers[network->layer_count++] = (NetworkLayer){
        kind, input, {to, sides[to]}, {.input_planes = input_planes, .output_planes = LEVELS[to].planes}};
}

static void layers_plan(Network *network) {
    for (uint32_t level = 0; level < NEURAL_LEVELS; level++) {
        layer_add(network, level ? CONVOLUTION_DOWN : CONVOLUTION_1X1, level ? level - 1 : 0, level);
        for (uint32_t i = 0; i < LEVELS[level].encoders; i++)
            layer_add(network, CONVOLUTION_3X3, level, level);
    }
    for (uint32_t level = NEURAL_LEVELS; level--;) {
        if (level + 1 < NEURAL_LEVELS)
            layer_add(network, CONVOLUTION_UP, level + 1, level);
        for (uint32_t i = 0; i < LEVELS[level].decoders; i++)
            layer_add(network, CONVOLUTION_3X3, level, level);
        network->levels[level].planes = LEVELS[level].planes;
    }
}

bool network_load(Network *network, const Bytes *weights, Error *error) {
    layers_plan(network);
    return network_weights_upload(network, weights, error);
}

static uint32_t tensor_units(const Network *network, uint32_t level) {
    const PyramidLevel *own = &network->levels[level];
    return own->width * own->height * own->planes * PLANE_UNITS;
}

static Buffer *tensor_buffer(const Network *network, TensorName name) {
    return &network->compute->scratch[name.level ? LEVELS[name.level].scratch : name.side];
}

static uint32_t tensor_offset(const Network *network, TensorName name) {
    uint32_t offset = name.level ? name.side * tensor_units(network, name.level) : 0;
    for (uint32_t level = 1; level < name.level; level++)
        offset += LEVELS[level].scratch == LEVELS[name.level].scratch ? 2 * tensor_units(network, level) : 0;
    return offset;
}

bool network_resize(Network *network, uint32_t width, uint32_t height, Error *error) {
    for (uint32_t level = 0; level < NEURAL_LEVELS; level++) {
        PyramidLevel *own = &network->levels[level];
        own->width = width >> level;
        own->height = height >> level;
        TensorName last = {level, network->last_sides[level]}, other = {level, !last.side};
        own->features = tensor_offset(network, last);
        own->signals = tensor_offset(network, other);
        network->feature_buffers[level] = tensor_buffer(network, last);
        network->signal_buffers[level] = tensor_buffer(network, other);
    }
    for (uint32_t i = 2 * NEURAL_LEVELS; i--;) { // each buffer's last tensor first
        TensorName name = {i / 2, i % 2};
        size_t end = (size_t)tensor_offset(network, name) + tensor_units(network, name.level);
        if (!buffer_reserve(tensor_buffer(network, name), network->compute, end * sizeof(cl_uint4),
                            "the neural denoiser", error))
            return false;
    }
    return true;
}

static Convolution layer_shape(const Network *network, const NetworkLayer *layer) {
    const PyramidLevel *coarser = &network->levels[MAX(layer->input.level, layer->output.level)];
    Convolution shape = layer->shape;
    shape.input = tensor_offset(network, layer->input);
    shape.output = tensor_offset(network, layer->output);
    shape.width = coarser->width;
    shape.height = coarser->height;
    return shape;
}

const Buffer *network_first_layer(const Network *network, Convolution *shape) {
    *shape = layer_shape(network, network->layers);
    return tensor_buffer(network, network->layers->output);
}

// The work-items of a convolution, if each computes so many rows. A warp on tensor cores takes two planes, or
// three of an odd number; otherwise each group takes one.
static size_t convolution_items(const Network *network, Convolution shape, size_t planes, size_t rows) {
    size_t bands = (shape.height + rows - 1) / rows;
    if (network->tensor_cores)
        return planes / (2 + planes % 2) * bands * ((shape.width + WARP_PIXELS - 1) / WARP_PIXELS) *
               WARP_SIZE;
    return planes * ((bands * shape.width + GROUP_SIZE - 1) / GROUP_SIZE) * GROUP_SIZE;
}

static bool layer_launch(const Network *network, const NetworkLayer *layer, Error *error) {
    enum { SLICE_ITEMS = 2048 }; // for each compute unit
    const Device *device = &network->compute->device;
    Convolution shape = layer_shape(network, layer);
    bool is_3x3 = layer->kind == CONVOLUTION_3X3;
    size_t planes = (size_t)shape.output_planes * (layer->kind == CONVOLUTION_UP ? 4 : 1);
    size_t items = convolution_items(network, shape, planes, ROWS);
    unsigned choice = layer->kind;
    if (network->tensor_cores && planes % 2) {
        choice = is_3x3 ? CONVOLVE_3X3_ODD : CONVOLVE_DOWN_ODD;
    } else if ((is_3x3 || layer->kind == CONVOLUTION_DOWN) &&
               items < (size_t)device->compute_units * GROUP_SIZE) {
        choice = is_3x3 ? CONVOLVE_3X3_SMALL : CONVOLVE_DOWN_SMALL;
        items = convolution_items(network, shape, planes, SMALL_ROWS);
    }
    cl_kernel kernel = network->kernels[choice];
    size_t taps = is_3x3 ? 9 : layer->kind == CONVOLUTION_DOWN ? 4 : 1;
    return SET_ARGUMENTS(kernel, CONVOLUTION_PARAMETERS, error,
                         .output = ARG_BUFFER(*tensor_buffer(network, layer->output)),
                         .input = ARG_BUFFER(*tensor_buffer(network, layer->input)),
                         .weights = ARG_BUFFER(network->parameters[network->set]),
                         .shape = ARG_VALUE(shape)) &&
           kernel_launch_paced(network->compute, kernel, items, GROUP_SIZE,
                               (size_t)device->compute_units * SLICE_ITEMS, taps * shape.input_planes, error);
}

bool network_run(const Network *network, Error *error) {
    for (uint32_t i = 1; i < network->layer_count; i++)
        if (!layer_launch(network, &network->layers[i], error))
            return false;
    return true;
}
