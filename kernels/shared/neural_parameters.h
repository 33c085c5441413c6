// The parameters of the neural denoiser's kernels. shared/types.h explains such lists.
#ifndef SHARED_NEURAL_PARAMETERS_H
#define SHARED_NEURAL_PARAMETERS_H

#include "shared/resolve_parameters.h"

// All that a NeuralFilm holds.
#define NEURAL_PARAMETERS(X)                                                                                 \
    FILM_PARAMETERS(X), X(global const float4 *restrict, indirect_sums),                                     \
        X(global const float4 *restrict, surface_sums), X(global const float4 *restrict, bounce_sums),       \
        X(global const float *restrict, brightness), X(NeuralTile, tile)

// denoise/neural_brightness.cl
#define NEURAL_SURVEY_PARAMETERS(X) X(global uint *, histogram), FILM_PARAMETERS(X)

#define NEURAL_BRIGHTNESS_PARAMETERS(X)                                                                      \
    X(global float *, brightness), X(global const uint *restrict, histogram)

// denoise/neural_history.cl
#define NEURAL_REPROJECT_PARAMETERS(X)                                                                       \
    X(global float4 *restrict, carried_colors), X(global uint *restrict, carried_states),                    \
        X(global const FirstHit *restrict, first_hits), X(global const float *restrict, motions),            \
        X(uint, moves), X(uint, repeats), X(Lens, lens), X(int2, size),                                      \
        X(global const float4 *restrict, old_picture), X(global const Trail *restrict, old_trail),           \
        X(Lens, old_lens), X(int2, old_size)

// denoise/neural_features.cl
#define NEURAL_FEATURES_PARAMETERS(X)                                                                        \
    X(global uint4 *restrict, tensor), X(global const uint4 *restrict, parameters), X(Convolution, shape),   \
        X(Lens, lens), X(global const float4 *restrict, carried_colors),                                     \
        X(global const uint *restrict, carried_states), NEURAL_PARAMETERS(X)

// denoise/neural_tensor.cl
#define CONVOLUTION_PARAMETERS(X)                                                                            \
    X(global uint4 *restrict, output), X(global const uint4 *restrict, input),                               \
        X(global const uint4 *restrict, weights), X(Convolution, shape)

// denoise/neural_signals.cl
#define NEURAL_SIGNALS_PARAMETERS(X)                                                                         \
    X(global float4 *restrict, signals), X(PyramidLevel, level),                                             \
        X(global const float4 *restrict, carried_colors), X(global const uint *restrict, carried_states),    \
        NEURAL_PARAMETERS(X)

// denoise/neural_filter.cl
#define NEURAL_REDUCE_PARAMETERS(X)                                                                          \
    X(global const float4 *restrict, signals), X(global const uint4 *restrict, tensor),                      \
        X(global const uint4 *restrict, parameters), X(PyramidLevel, level),                                 \
        X(global float4 *restrict, coarse_signals), X(PyramidLevel, coarse)

#define NEURAL_FILTER_PARAMETERS(X)                                                                          \
    X(global float4 *restrict, filtered), X(global const float4 *restrict, signals),                         \
        X(global const uint4 *restrict, tensor), X(global const uint4 *restrict, parameters),                \
        X(PyramidLevel, level), X(global const float4 *restrict, coarse_signals), X(PyramidLevel, coarse)

// denoise/neural_compose.cl
#define NEURAL_COMPOSE_PARAMETERS(X)                                                                         \
    X(global float4 *restrict, picture), X(global Trail *restrict, trail),                                   \
        X(global const float4 *restrict, carried_colors), X(global const uint *restrict, carried_states),    \
        X(global const float4 *restrict, signals), X(global const uint4 *restrict, tensor),                  \
        X(global const uint4 *restrict, parameters), X(PyramidLevel, level),                                 \
        X(global const float4 *restrict, coarse_signals), X(PyramidLevel, coarse), NEURAL_PARAMETERS(X)

// denoise/neural_energy.cl
#define NEURAL_TALLY_PARAMETERS(X)                                                                           \
    X(global float4 *restrict, tallies), X(global const float4 *restrict, picture),                          \
        X(global const Trail *restrict, trail), X(global const float *restrict, brightness),                 \
        FILM_PARAMETERS(X)

#define NEURAL_SQUARES_PARAMETERS(X) X(global float4 *, tallies), X(int2, size)

#define NEURAL_RESTORE_PARAMETERS(X)                                                                         \
    X(global const float4 *restrict, tallies), X(global float4 *restrict, picture),                          \
        X(global const Trail *restrict, trail), X(global const float *restrict, brightness), X(int2, size)

#endif
