#pragma once

#include "render/kernels.h"
#include "render/tracer.h"

typedef enum TracerKernel {
    KERNEL_TRACE_PATHS, // the megakernel's
    KERNEL_ACCUMULATE,  // both integrators'
    KERNEL_BLOCK_VARIANCES,
    KERNEL_BEGIN, // the wavefront's
    KERNEL_PANES,
    KERNEL_SHADE,
    KERNEL_TRACE,
    KERNEL_GUIDES, // with TracerOptions.guides
    KERNEL_PICK,
    TRACER_KERNEL_COUNT
} TracerKernel;

struct Tracer {
    uint32_t features; // compiled in; may be more than were asked for
    bool wavefront;
    cl_kernel kernels[TRACER_KERNEL_COUNT];
    Buffer albedo_tables;
};
