// What the neural denoiser's kernels and their host agree on. docs/denoising.md describes the network, and
// training/ holds the same formulas in PyTorch.
#ifndef SHARED_NEURAL_H
#define SHARED_NEURAL_H

#include "shared/resolve.h"

// Each level of the network has half the width and height of the one before.
enum { NEURAL_LEVELS = 6, NEURAL_GRID = 1 << (NEURAL_LEVELS - 1) };

// A tensor is a row of planes, each of which holds this many half-precision channels for every pixel.
enum { PLANE_CHANNELS = 16, FEATURE_PLANES = 3, FINEST_PLANES = 2 };

// The signals that are filtered apart. A level's head gives one plane of logits for each.
enum { SIGNAL_DIRECT, SIGNAL_INDIRECT, SIGNAL_ALBEDO, SIGNAL_COUNT };

// A signal's logits: for 3x3 pixels of its level, 2x2 of the next coarser, and its weight in that one. The
// last two are for neural_compose.
enum { LOGIT_TAPS = 0, LOGIT_COARSE = 9, LOGIT_CONFIDENCE = 13, LOGIT_EXTRA = 14 };

// A film's brightness comes from a histogram of its cells' means, with two bins to a stop.
enum { CELL_WIDTH = 4, CELL_HEIGHT = NEURAL_GRID, BRIGHTNESS_BINS = 256 };

// History fades at least by this factor, so it is never worth more frames than training has shown.
#define MOST_KEPT_HISTORY 0.92f

// A film has outgrown its history with over so many times its worth, or with over 256 samples.
enum { MOST_CARRIED_SAMPLES = 255, OUTGROWN_RATIO = 8 };

// Lost light is tallied in squares of this side, each of which has this many float4.
enum { TALLY_SIDE = NEURAL_GRID, TALLY_PLANES = 3 };

typedef enum ConvolutionKind {
    CONVOLUTION_3X3,
    CONVOLUTION_DOWN, // 2x2, with a stride of 2
    CONVOLUTION_UP,   // 1x1, with weights for each of the four finer pixels; adds to what these hold
    CONVOLUTION_1X1,  // only the first layer, which is part of neural_features
} ConvolutionKind;

// The rows that a work-item computes at once, or on tensor cores a warp; and in a level too small to fill the
// device. Twice as many are no faster on an H100, and need over 250 registers.
enum { ROWS = 4, SMALL_ROWS = 2 };

// On tensor cores a warp computes this many pixels of a row.
enum { WARP_SIZE = 32, WARP_PIXELS = 16 };

// Offsets count 16 bytes.
typedef struct Convolution {
    u32 input, output, weights, biases; // offsets
    u32 width, height;                  // of the coarser side
    u32 input_planes, output_planes;    // the latter for one finer pixel
} Convolution;
ASSERT_SIZE(Convolution, 32);

// One level of the filter's pyramid.
typedef struct PyramidLevel {
    u32 width, height, planes;
    u32 features; // offset of the network's last tensor
    u32 signals;  // offset of SIGNAL_COUNT planes; as many filtered ones follow, except on level 0
    u32 head_weights, head_biases, confidence_weights;
} PyramidLevel;
ASSERT_SIZE(PyramidLevel, 32);

// The part of a film that the network looks at, on NEURAL_GRID. Beyond the film it sees a mirror image.
typedef struct NeuralTile {
    u32 x, y, width, height;
    u32 first_x, first_y, end_x, end_y; // of the film's pixels that it writes
    u32 has_history;
} NeuralTile;
ASSERT_SIZE(NeuralTile, 36);

#endif
