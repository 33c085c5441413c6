// Choosing and opening a device where there is no window, and waiting for one that another thread opens.
#pragma once

#include "compute/compute.h"

#include <pthread.h>

// The device that `choice` means for the process of this rank on its host. Ranks take turns over the GPUs, or
// over the devices of the same name as a named one; an index means that device for all.
const Device *device_choose_for_rank(const DeviceList *list, const char *choice, unsigned host_rank,
                                     Error *error);

// A context that is tied to no window.
Compute *device_open(const char *choice, unsigned host_rank, Error *error);

// An OpenCL context that other threads may need before its maker has finished.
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
