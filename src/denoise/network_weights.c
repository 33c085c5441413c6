// Reads a file of weights, and orders them as the device's kernels want them.
#include "denoise/network.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

// Then come each layer, and each level's head: its weights by output channel, input channel, row and column,
// and its biases. Each is a little-endian number of three bytes, with the upper 12 bits of a half for each
// set.
static const char SIGNATURE[] = "pinhole weights 2\n";

enum { HEADER_BYTES = sizeof SIGNATURE - 1, VALUE_BYTES = 3, SET_BITS = 12, UNIT_BYTES = 16 };

// One convolution in the file.
typedef struct Filters {
    const uint8_t *values;
    WeightSet set;
    size_t outputs, inputs, taps; // channels, and taps along a side
} Filters;

typedef struct Packer {
    const uint8_t *next; // in the file
    uint8_t *packed;
    size_t size; // packed so far
    WeightSet set;
    bool tensor_cores;
} Packer;

static Filters filters_of_layer(const NetworkLayer *layer) {
    size_t phases = layer->kind == CONVOLUTION_UP ? 4 : 1;
    return (Filters){.outputs = phases * layer->shape.output_planes * PLANE_CHANNELS,
                     .inputs = (size_t)layer->shape.input_planes * PLANE_CHANNELS,
                     .taps = layer->kind == CONVOLUTION_3X3    ? 3
                             : layer->kind == CONVOLUTION_DOWN ? 2
                                                               : 1};
}

static Filters filters_of_head(const PyramidLevel *level) {
    return (Filters){.outputs = (size_t)SIGNAL_COUNT * PLANE_CHANNELS,
                     .inputs = (size_t)level->planes * PLANE_CHANNELS,
                     .taps = 1};
}

static size_t weight_count(Filters filters) {
    return filters.outputs * filters.inputs * filters.taps * filters.taps;
}

static size_t file_bytes(Filters filters) {
    return (weight_count(filters) + filters.outputs) * VALUE_BYTES;
}

static uint16_t half_at(Filters filters, size_t index) {
    uint64_t both = little_endian_at(filters.values + index * VALUE_BYTES, VALUE_BYTES);
    return (uint16_t)(both >> SET_BITS * filters.set << (16 - SET_BITS));
}

static uint16_t weight_at(Filters filters, size_t output, size_t input, size_t row, size_t column) {
    return half_at(filters, ((output * filters.inputs + input) * filters.taps + row) * filters.taps + column);
}

static void put_half(Packer *packer, uint16_t half) {
    memcpy(packer->packed + packer->size, &half, sizeof half);
    packer->size += sizeof half;
}

static void put_float(Packer *packer, uint16_t half) {
    int exponent = half >> 10 & 31, fraction = half & 1023;
    float value = (float)(exponent ? 1024 + fraction : 2 * fraction) * (float)(1u << exponent) * 0x1p-25f;
    value = half >> 15 ? -value : value;
    memcpy(packer->packed + packer->size, &value, sizeof value);
    packer->size += sizeof value;
}

// A column of taps from one plane to another, as denoise/neural_portable.cl reads it.
static void column_put_portable(Packer *packer, Filters filters, size_t output, size_t input, size_t column) {
    for (size_t channel = 0; channel < PLANE_CHANNELS; channel++)
        for (size_t row = 0; row < filters.taps; row++)
            for (size_t i = 0; i < PLANE_CHANNELS; i++)
                put_float(packer, weight_at(filters, output + i, input + channel, row, column));
}

// The same for denoise/neural_tensor_cores.cl. Lane 4g + t supplies four pairs of a block: from input
// channels 4t and 4t + 2 on, each to output channel 4 (g / 2) + g % 2 and the one two further.
static void column_put_blocks(Packer *packer, Filters filters, size_t output, size_t input, size_t column) {
    for (size_t row = 0; row < filters.taps; row++)
        for (size_t lane = 0; lane < WARP_SIZE; lane++)
            for (size_t i = 0; i < 8; i++)
                put_half(packer, weight_at(filters, output + lane / 8 * 4 + lane / 4 % 2 + i / 2 % 2 * 2,
                                           input + lane % 4 * 4 + i / 4 * 2 + i % 2, row, column));
}

static Filters filters_put(Packer *packer, Filters filters, uint32_t *weights, uint32_t *biases) {
    filters.values = packer->next;
    filters.set = packer->set;
    packer->next += file_bytes(filters);
    *weights = (uint32_t)(packer->size / UNIT_BYTES);
    for (size_t output = 0; output < filters.outputs; output += PLANE_CHANNELS)
        for (size_t input = 0; input < filters.inputs; input += PLANE_CHANNELS)
            for (size_t column = 0; column < filters.taps; column++)
                (packer->tensor_cores ? column_put_blocks : column_put_portable)(packer, filters, output,
                                                                                 input, column);
    *biases = (uint32_t)(packer->size / UNIT_BYTES);
    for (size_t i = 0; i < filters.outputs; i++)
        put_float(packer, half_at(filters, weight_count(filters) + i));
    return filters;
}

// The confidences are needed before the other logits, so their weights stand once more, as a float4 for each
// input channel. Their biases cancel.
static void head_put(Packer *packer, PyramidLevel *level) {
    Filters head = filters_put(packer, filters_of_head(level), &level->head_weights, &level->head_biases);
    level->confidence_weights = (uint32_t)(packer->size / UNIT_BYTES);
    for (size_t input = 0; input < head.inputs; input++)
        for (size_t signal = 0; signal < 4; signal++)
            put_float(packer, signal < SIGNAL_COUNT
                                  ? weight_at(head, signal * PLANE_CHANNELS + LOGIT_CONFIDENCE, input, 0, 0)
                                  : 0);
}

static bool set_upload(Network *network, const Bytes *weights, WeightSet set, Error *error) {
    Packer packer = {.next = weights->data + HEADER_BYTES,
                     .packed = memory_new(weights->size, 2, error), // floats, and the confidences again
                     .set = set,
                     .tensor_cores = network->tensor_cores};
    if (!packer.packed)
        return false;
    for (uint32_t i = 0; i < network->layer_count; i++) {
        NetworkLayer *layer = &network->layers[i];
        filters_put(&packer, filters_of_layer(layer), &layer->shape.weights, &layer->shape.biases);
    }
    for (uint32_t level = 0; level < NEURAL_LEVELS; level++)
        head_put(&packer, &network->levels[level]);
    bool ok = buffer_create(&network->parameters[set], network->compute, packer.size, packer.packed,
                            "the neural denoiser's weights", error);
    free(packer.packed);
    return ok;
}

bool network_weights_upload(Network *network, const Bytes *weights, Error *error) {
    size_t expected = HEADER_BYTES;
    for (uint32_t i = 0; i < network->layer_count; i++)
        expected += file_bytes(filters_of_layer(&network->layers[i]));
    for (uint32_t level = 0; level < NEURAL_LEVELS; level++)
        expected += file_bytes(filters_of_head(&network->levels[level]));
    if (weights->size < HEADER_BYTES || memcmp(weights->data, SIGNATURE, HEADER_BYTES) != 0)
        return FAIL(error, "these are not weights of format 2");
    if (weights->size != expected)
        return FAIL(error, "the weights have %zu bytes, and this network needs %zu", weights->size, expected);
    return set_upload(network, weights, WEIGHTS_GENERAL, error) &&
           set_upload(network, weights, WEIGHTS_MANY_SAMPLES, error);
}
