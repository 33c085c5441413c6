// A context on one device, with its buffers and launches. Creating buffers and programs is safe from any
// thread, and never waits for the queue. All that is queued runs in order.
#pragma once

#include "compute/device.h"

typedef struct Compute {
    Device device;
    cl_context context;
    cl_command_queue queue;
    _Atomic uint64_t allocated_bytes; // in live Buffers

    // While this is set, kernel_launch waits for its work in slices, and fails as soon as this returns true.
    // Only for kernels that find their work by get_global_id alone.
    bool (*interrupt)(void *context);
    void *interrupt_context;
} Compute;

// `sharing` is NULL, or zero-terminated properties that tie the context to an OpenGL one.
Compute *compute_create(const Device *device, const cl_context_properties *sharing, Error *error);
void compute_destroy(Compute **compute);

// True for CL_SUCCESS. Otherwise says what failed, the status by name and, where there is one, the remedy.
bool compute_check(cl_int status, const char *action, Error *error);

// Waits for all that is queued.
bool compute_finish(Compute *compute, Error *error);

typedef struct Buffer {
    cl_mem memory;
    size_t size;
    Compute *owner;
} Buffer;

// Frees what `buffer` held (it must be valid or zeroed), then allocates `size` bytes, filled from `contents`
// unless that is NULL. A size of 0 still gives a buffer that can be a kernel's argument. Past the device's
// limits it fails, naming `purpose`, what was needed and what is there.
bool buffer_create(Buffer *buffer, Compute *compute, size_t size, const void *contents, const char *purpose,
                   Error *error);

// Safe on a zeroed buffer; leaves it zeroed.
void buffer_free(Buffer *buffer);

// These two block.
bool buffer_read(const Buffer *buffer, size_t offset, size_t size, void *data, Error *error);
bool buffer_write(const Buffer *buffer, size_t offset, size_t size, const void *data, Error *error);

// These two are only queued. They cover the first `size` bytes, a multiple of 4.
bool buffer_clear(const Buffer *buffer, size_t size, Error *error);
bool buffer_copy(const Buffer *from, const Buffer *to, size_t size, Error *error);

typedef struct KernelArgument {
    size_t size;
    const void *value;
} KernelArgument;

// Any lvalue, a cl_mem too; and a Buffer.
#define ARG_VALUE(value) ((KernelArgument){sizeof(__typeof__(value)), &(value)})
#define ARG_BUFFER(buffer) ((KernelArgument){sizeof(cl_mem), &(buffer).memory})

// Sets `count` arguments, from index `first` on.
bool kernel_set_arguments(cl_kernel kernel, unsigned first, const KernelArgument *arguments, size_t count,
                          Error *error);

// Queues a one-dimensional launch of at least `items` work-items, rounded up to whole groups of
// `group_size`, or of the largest size below it that the kernel allows. Nothing is queued for 0 items.
bool kernel_launch(Compute *compute, cl_kernel kernel, size_t items, size_t group_size, Error *error);
