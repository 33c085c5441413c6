#pragma once

#include "render/kernel_set.h"
#include "render/kernels.h"

typedef enum PathKernel {
    KERNEL_TRACE_PATHS, // the megakernel's
    KERNEL_ACCUMULATE,  // both integrators'
    KERNEL_BLOCK_VARIANCES,
    KERNEL_EXPORT,
    KERNEL_BEGIN, // the wavefront's
    KERNEL_PANES,
    KERNEL_SHADE,
    KERNEL_TRACE,
    KERNEL_GUIDES, // with KernelOptions.guides
    KERNEL_CENTRE,
    KERNEL_PICK,
    PATH_KERNEL_COUNT
} PathKernel;

struct Kernels {
    uint32_t features; // compiled in; may be more than were asked for
    bool wavefront;
    cl_kernel all[PATH_KERNEL_COUNT];
    Buffer albedo_tables;
};
