// From options to all that a renderer needs. The window, headless renders and the benchmark load through
// this. Nothing here uses the device's queue, so it may run on a thread beside a renderer. To load another
// scene, pose or environment, pass a changed copy of the options.
#pragma once

#include "app/options.h"
#include "app/startup.h"

// The caller may replace any member, or take one and zero it.
typedef struct Stage {
    Scene scene; // posed, in its variant, with its ground
    Camera camera;
    DeviceScene *device_scene; // uploaded
    Environment *environment;  // uploaded; NULL if skipped
    Kernels *kernels;          // NULL if the request's `kernels` serves
    Resolver *resolver;        // NULL unless requested
    Startup startup;
} Stage;

typedef enum StageStep { STAGE_READING, STAGE_BUILDING, STAGE_COMPILING, STAGE_DONE } StageStep;

typedef struct StageRequest {
    const Options *options;
    // Called once, on stage_load's own thread, while other threads read files and build BVHs. It may create
    // the context, wait for another thread to, or return an existing one. The caller owns the result.
    Compute *(*compute_get)(void *context, Error *error);
    void *context;
    bool guides;             // as in KernelOptions
    bool resolver;           // also compile a resolver
    bool skip_environment;   // the caller has one already
    const Kernels *kernels;  // NULL, or one that saves compiling if it supports the scene
    _Atomic StageStep *step; // NULL, or where to report what is being waited for
} StageRequest;

// On failure the stage is left zeroed.
bool stage_load(Stage *stage, const StageRequest *request, Error *error);

// Safe on a zeroed stage; leaves it zeroed. Call it before destroying the context.
void stage_free(Stage *stage);

// Puts the scene in the options' variant, animation and moment, and builds and uploads a device scene of it
// that shares texels with stage->world. That one is untouched, so it can be rendered meanwhile.
DeviceScene *stage_world_repose(Stage *stage, const Options *options, Compute *compute, Error *error);

// The view that the options ask for: a camera of the scene, or one that frames it, with --eye and the like
// applied.
bool stage_camera_choose(const Scene *scene, const Options *options, Camera *camera, Error *error);

// With the denoisers that the options may need.
Resolver *stage_resolver_create(Compute *compute, const Options *options, Error *error);

// Whether the options ask for a denoiser of the resolver's.
bool stage_denoises(const Options *options);

KernelOptions stage_kernel_options(const Options *options, uint32_t features, bool guides);

RenderInputs stage_inputs(const Stage *stage);

// The options' size, bounces, seed, sample offset, clamp, environment turn and strength and transparency.
RenderSettings stage_settings(const Options *options, const Camera *camera);
