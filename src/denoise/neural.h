// The neural denoiser: the host's side of kernels/neural.cl.
#pragma once

#include "render/renderer_internal.h"

typedef struct Neural Neural;

// A result, and what it takes to carry it into the next view. Starts zeroed.
typedef struct NeuralHistory {
    Buffer picture; // laid out like a film's sums of one sample
    Buffer trail, carried_colors, carried_states;
    const Renderer *renderer;
    uint64_t restarts;
    Frame frame;
    uint32_t pose;
    bool remembers; // the result is whole, and may be carried on
    // The most samples that a pixel of it can be worth, and of the one carried into its view, or 0.
    float worth, carried_worth;
} NeuralHistory;

// Builds the kernels; `kernel_folder` is as in KernelOptions. They use tensor cores where there are any,
// unless the environment has PINHOLE_TENSOR_CORES=0.
Neural *neural_create(Compute *compute, const char *kernel_folder, Error *error);

// Uploads the built-in weights, or the file that PINHOLE_WEIGHTS names. Call it once, before any run.
bool neural_load(Neural *neural, Error *error);

void neural_destroy(Neural **neural);

// As resolver_survey and resolver_survey_end.
bool neural_survey(Neural *neural, const Film *film, Error *error);
void neural_survey_end(Neural *neural);

bool neural_run(Neural *neural, NeuralHistory *history, const Renderer *renderer, Error *error);

void neural_history_free(NeuralHistory *history);
