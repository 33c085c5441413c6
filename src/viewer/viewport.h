// Keeps the canvas up to date, a frame's worth of work at a time: coarse while the view moves, then finer,
// then with ever more samples, and at last not at all.
#pragma once

#include "resolve/resolver.h"
#include "viewer/scheduler.h"

typedef struct Viewer Viewer;

enum Change {
    CHANGE_LOOK = 1 << 0,  // the same samples are shown differently
    CHANGE_VIEW = 1 << 1,  // accumulation restarts, but the denoiser keeps its history
    CHANGE_SCENE = 1 << 2, // nothing is kept
    CHANGE_POSE = 1 << 3,  // as CHANGE_VIEW, but only the neural denoiser can follow
};

enum { VIEWPORT_CONVERGED_SAMPLES = 4096, VIEWPORT_TIMED_FRAMES = 120 };

typedef struct Viewport {
    unsigned changes; // Change bits: add those of whatever you alter
    enum View view;
    bool visible;  // the window is
    bool finished; // the canvas shows all the samples that there will be

    Renderer *renderer;
    RenderSettings settings;
    Scheduler scheduler;
    unsigned level;
    uint32_t spent_samples;                 // by earlier films, whose noise the denoiser's history holds
    uint32_t shown_samples;                 // of this film
    DenoiserChoice denoised;                // whose result the resolver holds for this film
    DenoiserChoice switched_denoiser;       // the one that the panel turns on
    bool mid_sample;                        // the next sample is partly traced
    double changed_at;                      // clock_seconds
    double traced_seconds, unshown_seconds; // on this film: in all, and since it was shown

    float exposure, metered_exposure; // the automatic one eases from the first to the second
    bool exposure_known;
    double metered_at, exposed_at;

    float frame_milliseconds[VIEWPORT_TIMED_FRAMES]; // the latest is last
} Viewport;

bool viewport_create(Viewer *viewer, Error *error);

// Restarts at once, so that the stage's former device scene, environment and kernels can be destroyed.
bool viewport_inputs_changed(Viewer *viewer, enum Change change, Error *error);

// One frame's work. Sets *drawn if the canvas has changed.
bool viewport_advance(Viewer *viewer, bool *drawn, Error *error);

// How long viewport_advance will have nothing to do, unless something changes.
double viewport_idle_seconds(const Viewer *viewer);

// Whether the canvas shows the present view at the window's resolution.
bool viewport_is_sharp(const Viewport *viewport);

// The device's time for the latest frame.
float viewport_frame_milliseconds(const Viewport *viewport);
