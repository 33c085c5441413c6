// Loading and compiling, on a thread beside the event loop. One job runs at a time.
#pragma once

#include "app/compute_gate.h"
#include "app/stage.h"
#include "platform/task.h"
#include "scene/framing.h"
#include "viewer/setup.h"

typedef enum JobKind {
    JOB_NONE,
    JOB_FIRST, // everything, at the start
    JOB_SCENE, // another scene
    JOB_RELOAD,
    JOB_ENVIRONMENT,
    JOB_POSE,     // another moment or variant; until it is done, it owns the scene's geometry and cameras
    JOB_FEATURES, // kernels for edited materials
    JOB_KERNELS,  // all kernels, from their folder
} JobKind;

typedef struct LoadJob {
    JobKind kind;
    Setup setup;
    ComputeGate *gate; // the first job starts before the main thread has made the context
    Stage *shown;      // whose kernels is reused, and whose scene is posed
    uint32_t features; // of the shown kernels, or for JOB_FEATURES those wanted; afterwards of the result's

    Stage result; // only the members that this kind of job makes
    Bounds bounds;

    double began, began_by_calendar; // clock_seconds and watch_now
    _Atomic StageStep step;
    _Atomic bool done;
    Task task;
} LoadJob;

// Fill in the first five members and zero the rest. When the job is done, it wakes the event loop.
void load_job_start(LoadJob *job);

// Waits for it. The caller takes what it wants of the result, and frees the rest.
bool load_job_finish(LoadJob *job, Error *error);

// Whether it reads a scene file.
bool load_job_reads_scene(const LoadJob *job);

// A few words on what is being waited for. Returns a rough part of the way done, from 0 to 1.
float load_job_describe(const LoadJob *job, char *text, size_t size);
