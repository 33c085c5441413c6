// Gathers samples of one view into a film. The window, headless renders and the benchmark all call this.
// Every call returns when the device has finished.
#pragma once

#include "compute/download.h"
#include "render/device_scene.h"
#include "render/environment.h"
#include "render/kernels.h"
#include "render/passes.h"
#include "scene/sections.h"
#include "shared/backdrop.h"

typedef struct Renderer Renderer;

enum {
    RENDER_MAX_SIDE = 65535, // pixels
    RENDER_MAX_BOUNCES = 1000,
    RENDER_MAX_SAMPLES = 1 << 24, // offset included
};

typedef struct Region {
    uint32_t x, y, width, height; // from the top left
} Region;

// Borrowed: each must live until the renderer is restarted without it, or destroyed.
typedef struct RenderInputs {
    const DeviceScene *device_scene;
    Environment *environment; // a restart moves its sun
    const Kernels *kernels;
} RenderInputs;

// Of guiding, or of photons. With USE_AUTO it is used where it pays.
typedef enum Use { USE_AUTO, USE_ON, USE_OFF } Use;

// What a view takes over from the one before, until it has learnt as much itself.
typedef enum Inheritance {
    INHERIT_NOTHING, // so that its samples depend on its settings alone
    INHERIT_GUIDE,   // for an edited scene
    INHERIT_ALL,     // for a moved camera
} Inheritance;

typedef struct RenderSettings {
    Camera camera;
    Sections sections;
    uint32_t width, height; // of the whole picture
    Region tile;            // the part that the film holds; zeroed for all. A pixel is the same in any tile.
    uint32_t bounces, seed;
    uint32_t sample_offset;     // index of the first sample
    float clamp;                // limit on indirect samples; 0 is off
    float environment_rotation; // degrees about +Y
    float environment_strength;
    Sun sun;
    bool transparent;      // the film has alpha, and holds no environment where the camera sees it
    BackdropInfo backdrop; // if so
    bool guides;           // also gather PASSES_GUIDES, which denoising and the debug views need
    bool neural;           // gather all passes, which the neural denoiser reads; needs `guides`
    bool adaptive;         // also gather PASS_STATISTICS, which renderer_refine needs

    Use guiding, caustics;
    uint32_t unseen_samples; // of sample_offset: they only vary the noise, and teach the picture nothing
    uint64_t picture;        // unless 0: tiles that have the same, one after another, share what is learnt
    Inheritance inheritance;
    bool impatient; // it goes on without learning while the kernels for that are compiled
} RenderSettings;

typedef struct RenderProgress {
    uint32_t samples;         // in every pixel of the film
    uint32_t most_samples;    // in any pixel; more than `samples` only after renderer_refine
    uint64_t paths, rays;     // traced since the restart; rays are counted on the device
    float noise;              // renderer_refine's latest estimate of the relative RMS error
    uint64_t dropped_samples; // since the restart: they were not finite, and count as black
    double compile_seconds;   // that it has ever waited for kernels that only learning needs
    bool provisional;         // it went on without those; restart it once kernels_are_compiling is false
    bool has_guide, has_aim;  // that the next view could inherit
} RenderProgress;

// The camera as kernels take it. `aspect` is the width over the height.
Lens lens_create(Camera camera, float aspect);

Renderer *renderer_create(Compute *compute, Error *error);
void renderer_destroy(Renderer **renderer);

// The most pixels that a film with these settings can hold in the device memory that is still free.
uint64_t renderer_max_pixels(const Compute *compute, const RenderSettings *settings);

// Empties the film and sets what to render. Cheap unless the film must grow. With zeroed inputs it cannot
// trace, but holds a restored film for a resolver.
bool renderer_restart(Renderer *renderer, const RenderInputs *inputs, const RenderSettings *settings,
                      Error *error);

// A number for RenderSettings.picture that the next restart is the first to have.
uint64_t renderer_new_picture(const Renderer *renderer);

// Learns, or traces photons, for the next sample, for about `seconds` at most. Tracing does that by itself,
// but may then take long. *samples gets the number that can now be traced before more must be learnt; 0 if it
// has not finished.
bool renderer_prepare(Renderer *renderer, double seconds, uint32_t *samples, Error *error);

// Adds `samples` to every pixel, in launches short enough for a display driver. How samples are spread over
// calls does not change the film by a bit.
bool renderer_trace(Renderer *renderer, uint32_t samples, Error *error);

// Traces about `paths` paths of the next sample, for devices on which a whole one takes longer than a frame.
// The film changes only once that sample is complete.
bool renderer_trace_part(Renderer *renderer, uint64_t paths, Error *error);

// One short round of adaptive sampling. Sets *done when the relative RMS error of the film is estimated to be
// at most `noise`, or when every pixel that needs more has `sample_limit` samples.
bool renderer_refine(Renderer *renderer, float noise, uint32_t sample_limit, bool *done, Error *error);

RenderProgress renderer_progress(const Renderer *renderer);

// Copies a pass of the tile out, with rows from the top. The settings must gather it, unless it is one of
// PASSES_CENTRE. Those need no samples, but kernels with guides; the first read after a restart traces them
// all.
bool renderer_read(Renderer *renderer, Pass pass, float *pixels, Error *error);

// The same for each pass that is not NULL, and quicker than one by one. `delivery` is as in downloads_finish.
bool renderer_read_passes(Renderer *renderer, float *const passes[PASS_COUNT], Delivery **delivery,
                          Error *error);

// Reads PASS_ID or PASS_MATERIAL as a byte for each pixel: the table's entry for the index of the instance or
// the material there, and 0 for the background and past the table's end. The table must not be empty.
bool renderer_read_mask(Renderer *renderer, Pass pass, const uint8_t *table, uint32_t table_size,
                        uint8_t *mask, Error *error);

// Right after a restart, fills the film with passes read earlier, so that tracing goes on from `samples`.
// Each pass that the settings gather must be there; PASSES_CENTRE are ignored. With PASS_STATISTICS, its
// counts replace `samples`.
bool renderer_restore(Renderer *renderer, const float *const passes[PASS_COUNT], uint32_t samples,
                      Error *error);

typedef struct Pick {
    bool hit;
    float position[3];
    float depth;                 // along the view
    uint32_t instance, material; // indices into the scene
} Pick;

// What lies at (x, y), each from 0 to 1 from the picture's top left. Needs kernels with guides.
bool renderer_pick(Renderer *renderer, float x, float y, Pick *pick, Error *error);
