// Gathers the samples of one picture after another in short rounds, whole or in tiles, until a limit.
#pragma once

#include "engine/engine.h"
#include "engine/tiles.h"
#include "render/adaptive.h"

// Where the settings name no limit.
enum { DEFAULT_SAMPLES = 256, DEFAULT_SECONDS = 30 };

typedef struct Limits {
    uint32_t samples; // in a pixel, with those that the film starts with
    double seconds;   // of tracing; may be infinite
    float noise;      // 0 for uniform sampling
} Limits;

bool limits_are_default(const Settings *settings);
Limits limits_choose(const Settings *settings, const HostFilm *film);

typedef enum Stop { STOP_NOT_YET, STOP_SAMPLES, STOP_TIME, STOP_NOISE, STOP_ASKED } Stop;

// Hears of the progress, from 0 to 1, several times a second. If it returns false, the render stops as soon
// as all its tiles are level.
typedef bool RenderWatch(void *context, double fraction, uint32_t samples);

// Set the first three members, and zero the rest.
typedef struct Render {
    Engine *engine;
    RenderWatch *watch; // may be NULL
    void *watch_context;

    // From render_prepare.
    Tiler tiler;
    PassSet passes;
    uint64_t upload; // Engine.uploads
    uint32_t tile_size;
    bool aligned; // for adaptive sampling

    // The present picture. Rendered whole, its pixels stay on the device until render_read.
    HostFilm film;
    Limits limits;
    Stop stop;
    bool asked_to_stop;
    uint32_t first_samples;
    double seconds;
    float noise;
    BlockMap blocks; // of a picture that is sampled adaptively in tiles

    // Over all pictures.
    double total_seconds;
    uint64_t total_paths, total_rays;
    uint64_t total_dropped;  // samples that were not finite
    double seconds_per_path; // in the latest round; 0 if that says nothing of the next
} Render;

// Fails if the host cannot hold such a picture, with 8-bit pixels too if it is `shown`. Without this check
// the system could kill the process, perhaps hours later.
bool render_check_memory(const Settings *settings, PassSet passes, bool shown, Error *error);

// Takes over the engine's present state for the pictures to come, and cuts them into tiles if need be. The
// engine must be up to date, with the tools for these passes.
void render_prepare(Render *render, PassSet passes);

// With the settings' size and sample offset.
HostFilm render_empty_film(const Settings *settings);

// Starts a picture. Takes over `film`, which may hold samples, and zeroes it.
bool render_start(Render *render, HostFilm *film, Limits limits, Error *error);

// Traces until it sets `stop`, or for about `seconds`. Every pixel then has a sample, unless the limit is
// none.
bool render_run(Render *render, double seconds, Error *error);

// Brings the film's passes up to date. `spare` is NULL, or an earlier picture's film whose memory is taken
// where it fits, since touching fresh memory can take longer than the transfer does. Those of a whole picture
// come by the film's delivery.
bool render_read(Render *render, HostFilm *spare, Error *error);

// Safe on a zeroed render.
void render_free(Render *render);
