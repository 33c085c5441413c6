// Gathers samples of one view into a film. The window, headless renders and the benchmark all call this.
// Every call returns when the device has finished.
#pragma once

#include "render/environment.h"
#include "render/tracer.h"
#include "render/world.h"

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
    const World *world;
    const Environment *environment;
    const Tracer *tracer;
} RenderInputs;

typedef struct RenderSettings {
    Camera camera;
    uint32_t width, height; // of the whole picture
    Region tile;            // the part that the film holds; zeroed for all. A pixel is the same in any tile.
    uint32_t bounces, seed;
    uint32_t sample_offset;     // index of the first sample
    float clamp;                // limit on indirect samples; 0 is off
    float environment_rotation; // degrees about +Y
    float environment_strength;
    bool transparent;
    bool guides;   // also gather LAYER_ALBEDO to LAYER_ID, which denoising and the debug views need
    bool neural;   // gather all layers, which the neural denoiser reads; needs `guides`
    bool adaptive; // also gather LAYER_STATISTICS, which renderer_refine needs
} RenderSettings;

typedef struct RenderProgress {
    uint32_t samples;      // in every pixel of the film
    uint32_t most_samples; // in any pixel; more than `samples` only after renderer_refine
    uint64_t paths, rays;  // traced since the restart; rays are counted on the device
    float noise;           // renderer_refine's latest estimate of the relative RMS error
} RenderProgress;

Renderer *renderer_create(Compute *compute, Error *error);
void renderer_destroy(Renderer **renderer);

// The most pixels that a film with these settings can hold in the device memory that is still free.
uint64_t renderer_max_pixels(const Compute *compute, const RenderSettings *settings);

// Empties the film and sets what to render. Cheap unless the film must grow. With zeroed inputs it cannot
// trace, but holds a restored film for a resolver.
bool renderer_restart(Renderer *renderer, const RenderInputs *inputs, const RenderSettings *settings,
                      Error *error);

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

// What a film holds, with the floats a pixel that each has.
typedef enum Layer {
    LAYER_COLOR,      // 4: linear radiance, premultiplied, and alpha
    LAYER_ALBEDO,     // 3: seen through mirrors and smooth glass
    LAYER_NORMAL,     // 3: in world space, seen likewise; a mean, so shorter than 1 at edges
    LAYER_DEPTH,      // 1: of the first sample's first hit, along the view; 0 for the background
    LAYER_ID,         // 1: that hit's index in Scene.instances, plus 1; 0 for the background
    LAYER_STATISTICS, // 2: the pixel's sample count, and the mean of its squared luminance
    LAYER_INDIRECT,   // 4: the colour's indirect part (see PathStage), and the mean of its squared luminance
    LAYER_SURFACE, // 4: the roughness behind LAYER_ALBEDO; the first hit's cosine to the view, and its share
                   //    of specular light; the share of samples that saw an emitter or the environment
    LAYER_BOUNCE,  // 4: the first bounce's direction times the indirect luminance, and its closeness (see
                   //    kernels/lib/bounce.cl)
    LAYER_COUNT
} Layer;

unsigned layer_channels(Layer layer);

// Copies a layer of the tile out, with rows from the top. The settings must gather it.
bool renderer_read(Renderer *renderer, Layer layer, float *pixels, Error *error);

// Right after a restart, fills the film with layers read earlier, so that tracing goes on from `samples`.
// Each layer that the settings gather must be there. With LAYER_STATISTICS, its counts replace `samples`.
bool renderer_restore(Renderer *renderer, const float *const layers[LAYER_COUNT], uint32_t samples,
                      Error *error);

typedef struct Pick {
    bool hit;
    float position[3];
    float depth;                 // along the view
    uint32_t instance, material; // indices into the scene
} Pick;

// What lies at (x, y), each from 0 to 1 from the picture's top left. Needs a tracer with guides.
bool renderer_pick(Renderer *renderer, float x, float y, Pick *pick, Error *error);
