// An OpenCL context that other threads may need before its maker has finished.
#pragma once

#include "compute/compute.h"

#include <pthread.h>

typedef struct ComputeGate {
    pthread_mutex_t lock; // held by the maker until it has filled in one of the others
    Compute *compute;
    Error error;
} ComputeGate;

// The maker calls these two. `compute` is NULL if none could be made, for this reason.
void compute_gate_close(ComputeGate *gate);
void compute_gate_open(ComputeGate *gate, Compute *compute, const Error *reason);

// Waits until the ComputeGate at `gate` is open.
Compute *compute_gate_pass(void *gate, Error *error);

// Once it is open, and nobody waits any more.
void compute_gate_free(ComputeGate *gate);
