// The compiled kernels that trace paths, specialised for a set of scene features.
#pragma once

#include "compute/compute.h"

typedef struct Tracer Tracer;

typedef enum Integrator {
    INTEGRATOR_AUTO,       // whichever is faster on the device
    INTEGRATOR_MEGAKERNEL, // one work-item follows a path to its end
    INTEGRATOR_WAVEFRONT,  // one launch for each stage of each bounce
} Integrator;

typedef struct TracerOptions {
    uint32_t features; // from world_features
    Integrator integrator;
    bool guides;               // also build the kernel for RenderSettings.guides and renderer_pick
    const char *kernel_folder; // sources to use instead of the embedded ones; may be NULL
} TracerOptions;

// Compiles, or loads from the cache. Safe on a thread beside a renderer.
Tracer *tracer_create(Compute *compute, const TracerOptions *options, Error *error);

// Whether it can render a world with these features.
bool tracer_supports(const Tracer *tracer, uint32_t features);

void tracer_destroy(Tracer **tracer);
