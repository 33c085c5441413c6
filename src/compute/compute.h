// A context on one device. Creating buffers and programs in it is safe from any thread, and never waits for
// the queue. All that is queued runs in order.
#pragma once

#include "compute/device.h"
#include "compute/pace.h"

typedef struct Buffer {
    cl_mem memory;
    size_t size;
    struct Compute *owner;
} Buffer;

enum { SCRATCH_BUFFERS = 5 };

typedef struct Downloads Downloads;

typedef struct Compute {
    Device device;
    cl_context context;
    cl_command_queue queue;
    _Atomic uint64_t allocated_bytes; // in live Buffers

    // Working memory for whoever uses the queue; it holds nothing from one call to the next. The paths in
    // flight and the network's tensors are each large, and never needed at once.
    Buffer scratch[SCRATCH_BUFFERS];
    Downloads *downloads; // NULL until the first
    LaunchPace pace;      // of kernel_launch_paced

    // While this is set, kernel_launch waits for its work in slices, and fails as soon as this returns true.
    // Only for kernels that find their work by get_global_id alone.
    bool (*interrupt)(void *context);
    void *interrupt_context;
} Compute;

// True for CL_SUCCESS. Otherwise says what failed, the status by name and, where there is one, the remedy.
bool compute_check(cl_int status, const char *action, Error *error);

// `sharing` is NULL, or zero-terminated properties that tie the context to an OpenGL one.
Compute *compute_create(const Device *device, const cl_context_properties *sharing, Error *error);
void compute_destroy(Compute **compute);

// Whether one was destroyed that could not be waited for. The driver's threads may then still be at work, and
// its exit handlers would pull their memory away, so the process must end without running those.
bool compute_was_abandoned(void);

// Waits for all that is queued.
bool compute_finish(Compute *compute, Error *error);
