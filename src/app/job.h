// The state of one run with -o, and the rendering of each of its pictures.
#pragma once

#include "app/cluster.h"
#include "app/develop.h"
#include "app/encoder.h"
#include "app/gather.h"

enum { DEFAULT_SAMPLES = 256, DEFAULT_SECONDS = 30 };

typedef struct Job {
    const Options *options;
    Cluster cluster;
    Compute *compute;
    Stage stage;
    json_t *sources; // see recipe_of_sources
    Destination destination;
    Gatherer gatherer;
    Developer developer;
    Encoder encoder;
    Progress progress;

    // Of the pictures that this process has handed to the encoder.
    uint32_t pictures;
    uint32_t least_samples, most_samples; // in a pixel of the latest
    Stop stop;                            // of the latest, or STOP_SIGNAL once there has been one
} Job;

bool limits_are_default(const Options *options);

// Renders the tiler's view and starts writing it to the job's destination. `film` holds the samples to
// continue from, if any, and is taken over. Unless that destination is numbered, all ranks call this and
// share the samples.
bool job_render_picture(Job *job, HostFilm *film, json_t *recipe, Error *error);

// Renders the tiler's view, in one tile, only for the denoiser's history.
bool job_rehearse_picture(Job *job, HostFilm *film, Error *error);

// Renders this rank's frames of a turntable or an animation.
bool job_render_sequence(Job *job, Error *error);

// Says what was done, and writes the JSON. All ranks call it.
bool job_summarize(const Job *job, Error *error);
