// Building the programs of kernels/ for a device.
#pragma once

#include "compute/launch.h"
#include "compute/program.h"
#include "shared/frame.h"

extern const EmbeddedFile embedded_kernels[];

// See shared/scattering.h.
extern const float albedo_tables[][4];

typedef struct KernelSet {
    const char *entry;
    uint32_t features;
    const char *folder;             // as in ProgramSource
    const EmbeddedFile *more_files; // likewise
    const char *options;            // more for the compiler; may be NULL
    const char *const *names;
    size_t count;
    unsigned registers; // for each work-item, on NVIDIA; 0 lets the compiler choose
} KernelSet;

// Fills `kernels` in the order of the names. On failure, some may have been made: release them all the same.
// PINHOLE_KERNEL_OPTIONS in the environment adds compiler options.
bool kernel_set_build(Compute *compute, const KernelSet *set, cl_kernel *kernels, Error *error);
void kernel_set_release(cl_kernel *kernels, size_t count);
