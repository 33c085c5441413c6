#include "compute/buffer.h"

#include "base/memory.h"
#include "compute/drivers.h"

#include <stdatomic.h>

enum { EMPTY_BUFFER_BYTES = 256 }; // OpenCL has no buffer of size 0

static double mebibytes(uint64_t bytes) {
    return (double)bytes / (1 << 20);
}

uint64_t buffer_bytes_left(const Compute *compute) {
    uint64_t used = compute->allocated_bytes;
    return compute->device.memory_bytes - MIN(used, compute->device.memory_bytes);
}

// Drivers allocate lazily and would fail much later, at a launch, so we keep the account ourselves.
static bool memory_reserve(Compute *compute, size_t size, const char *purpose, Error *error) {
    const Device *device = &compute->device;
    if (size > device->max_buffer_bytes)
        return FAIL(error, "%s: %.0f MiB are needed in one buffer, and %s allows %.0f MiB", purpose,
                    mebibytes(size), device->name, mebibytes(device->max_buffer_bytes));
    uint64_t used = atomic_fetch_add(&compute->allocated_bytes, size);
    if (used + size <= device->memory_bytes)
        return true;
    compute->allocated_bytes -= size;
    return FAIL(error, "%s: %.0f MiB are needed, and %s has %.0f of its %.0f MiB left", purpose,
                mebibytes(size), device->name, mebibytes(buffer_bytes_left(compute)),
                mebibytes(device->memory_bytes));
}

bool buffer_create(Buffer *buffer, Compute *compute, size_t size, const void *contents, const char *purpose,
                   Error *error) {
    buffer_free(buffer);
    if (!memory_reserve(compute, size, purpose, error))
        return false;
    static const char zeros[EMPTY_BUFFER_BYTES];
    if (!size)
        contents = zeros;
    cl_int status;
    drivers_enter();
    cl_mem memory =
        clCreateBuffer(compute->context, CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0),
                       size ? size : sizeof zeros, (void *)contents, &status);
    drivers_leave();
    if (!compute_check(status, "allocating", error)) {
        compute->allocated_bytes -= size;
        error_prefix(error, "%s (%.0f MiB)", purpose, mebibytes(size));
        return false;
    }
    *buffer = (Buffer){memory, size, compute};
    return true;
}

bool buffer_reserve(Buffer *buffer, Compute *compute, size_t size, const char *purpose, Error *error) {
    return (buffer->memory && buffer->size >= size) ||
           buffer_create(buffer, compute, size, NULL, purpose, error);
}

void buffer_free(Buffer *buffer) {
    if (buffer->memory) {
        drivers_enter();
        clReleaseMemObject(buffer->memory);
        drivers_leave();
        buffer->owner->allocated_bytes -= buffer->size;
    }
    *buffer = (Buffer){0};
}

bool buffer_read(const Buffer *buffer, size_t offset, size_t size, void *data, Error *error) {
    return !size || compute_check(clEnqueueReadBuffer(buffer->owner->queue, buffer->memory, CL_TRUE, offset,
                                                      size, data, 0, NULL, NULL),
                                  "reading from the device", error);
}

bool buffer_write(const Buffer *buffer, size_t offset, size_t size, const void *data, Error *error) {
    return !size || compute_check(clEnqueueWriteBuffer(buffer->owner->queue, buffer->memory, CL_TRUE, offset,
                                                       size, data, 0, NULL, NULL),
                                  "writing to the device", error);
}

bool buffer_clear(const Buffer *buffer, size_t size, Error *error) {
    static const cl_uint zero = 0;
    return !size || compute_check(clEnqueueFillBuffer(buffer->owner->queue, buffer->memory, &zero,
                                                      sizeof zero, 0, size, 0, NULL, NULL),
                                  "clearing a buffer", error);
}

bool buffer_copy(const Buffer *from, const Buffer *to, size_t size, Error *error) {
    return !size || compute_check(clEnqueueCopyBuffer(to->owner->queue, from->memory, to->memory, 0, 0, size,
                                                      0, NULL, NULL),
                                  "copying a buffer", error);
}
