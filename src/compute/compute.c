#include "compute/compute.h"

#include "base/log.h"
#include "base/memory.h"
#include "compute/buffer.h"

#include <stdlib.h>

// On a thread of the driver's own there is no sink, and the message is dropped.
static void CL_CALLBACK driver_report(const char *message, const void *details, size_t size, void *user) {
    (void)details, (void)size, (void)user;
    log_line(LOG_DETAIL, "the OpenCL driver reports: %s", message);
}

Compute *compute_create(const Device *device, const cl_context_properties *sharing, Error *error) {
    Compute *compute = memory_new(1, sizeof *compute, error);
    if (!compute)
        return NULL;
    compute->device = *device;
    cl_context_properties properties[16] = {CL_CONTEXT_PLATFORM, (cl_context_properties)device->platform};
    for (size_t count = 2; sharing && sharing[0] && count + 2 < COUNT_OF(properties); sharing += 2) {
        properties[count++] = sharing[0];
        properties[count++] = sharing[1];
    }
    cl_int status;
    compute->context = clCreateContext(properties, 1, &device->id, driver_report, NULL, &status);
    if (compute_check(status, "creating an OpenCL context", error)) {
        compute->queue = clCreateCommandQueue(compute->context, device->id, 0, &status);
        if (compute_check(status, "creating an OpenCL queue", error))
            return compute;
    }
    if (!properties[2])
        error_prefix(error, "%s", device->name);
    compute_destroy(&compute);
    return NULL;
}

void compute_destroy(Compute **compute) {
    if (!*compute)
        return;
    if ((*compute)->queue) {
        clFinish((*compute)->queue);
        clReleaseCommandQueue((*compute)->queue);
    }
    for (int i = 0; i < SCRATCH_BUFFERS; i++)
        buffer_free(&(*compute)->scratch[i]);
    if ((*compute)->context)
        clReleaseContext((*compute)->context);
    free(*compute);
    *compute = NULL;
}

bool compute_finish(Compute *compute, Error *error) {
    return compute_check(clFinish(compute->queue), "waiting for the device", error);
}
