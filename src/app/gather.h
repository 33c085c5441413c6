// Gathers the samples of one picture in short rounds, whole or in tiles, until a limit or a signal.
#pragma once

#include "app/progress.h"
#include "app/stage.h"
#include "app/tiles.h"

typedef struct Limits {
    uint32_t samples; // in a pixel, with those that the film starts with
    double seconds;   // of tracing; may be infinite
    float noise;      // 0 for uniform sampling
} Limits;

typedef enum Stop { STOP_NOT_YET, STOP_SAMPLES, STOP_TIME, STOP_NOISE, STOP_SIGNAL } Stop;

typedef struct Gatherer {
    Tiler tiler;
    uint32_t passes; // that the film is to have
    Progress *progress;
    Startup *startup;

    // The present picture. Rendered whole, its pixels stay on the device until gatherer_read.
    HostFilm film;
    Limits limits;
    Stop stop;
    uint32_t first_samples;
    double seconds;
    float noise;

    // Over all pictures.
    double total_seconds;
    uint64_t total_paths, total_rays;
    double seconds_per_sample; // in the latest round
} Gatherer;

// Starts a picture with the tiler's inputs and settings. Takes over `film`, which may hold samples, and
// zeroes it.
bool gatherer_start(Gatherer *gatherer, HostFilm *film, Limits limits, Error *error);

// Traces until it sets `stop`, or for about `seconds`. Every pixel then has a sample, unless the limit is
// none.
bool gatherer_run(Gatherer *gatherer, double seconds, Error *error);

// Brings the film's passes up to date.
bool gatherer_read(Gatherer *gatherer, Error *error);

// Safe on a zeroed gatherer.
void gatherer_free(Gatherer *gatherer);
