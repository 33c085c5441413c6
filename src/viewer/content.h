// What is shown: takes the user's wishes for other scenes, poses, materials and kernels, has jobs carry them
// out, and swaps in the results. Whatever fails leaves the picture as it was.
#pragma once

#include "viewer/load_job.h"
#include "viewer/watch.h"

typedef struct Viewer Viewer;

// Set these freely; content_update acts on them as soon as it can.
typedef struct Wishes {
    char scene[PATH_MAX], environment[PATH_MAX];
    bool reload, kernels;
    bool pose;      // Content's variant, animation or moment has changed
    bool materials; // its drafts have
    bool camera;    // its camera has
    bool framing;
} Wishes;

typedef struct Content {
    Wishes wishes;
    uint32_t camera, variant, animation; // indices into the scene, or NONE
    float moment;                        // seconds into the animation
    bool playing;
    MaterialFactors *drafts; // of each material, with the user's edits
    uint32_t selected;       // material, or NONE
    bool edited;             // the scene has taken some over

    float radius; // of the scene
    uint64_t triangles;
    uint32_t features;  // of the kernels
    char map[PATH_MAX]; // the latest environment that is not built in, so that it can be chosen again
    double played_at, polled_at; // clock_seconds
    Watch watch;
    ComputeGate gate;
    LoadJob job;
} Content;

extern const char *const BUILT_IN_ENVIRONMENTS[3];

// Starts reading the first scene. Its job then waits for Content.gate to open.
void content_start(Viewer *viewer);

// A scene or an environment map, told apart by its extension.
void content_open(Content *content, const char *path);

// Starts with the first animation, if none is chosen.
void content_play_toggle(Viewer *viewer);

// Call it in every turn of the event loop. It fails only if nothing can be shown.
bool content_update(Viewer *viewer, Error *error);

// Waits for the job, if there is one.
void content_free(Content *content);
