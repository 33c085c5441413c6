// Building the programs of kernels/ for a device.
#pragma once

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
    const char *const *names;
    size_t count;
    unsigned registers; // for each work-item, on NVIDIA; 0 lets the compiler choose
} KernelSet;

// Fills `kernels` in the order of the names. On failure, some may have been made: release them all the same.
// PINHOLE_KERNEL_OPTIONS in the environment adds compiler options.
bool kernels_create(Compute *compute, const KernelSet *set, cl_kernel *kernels, Error *error);
void kernels_release(cl_kernel *kernels, size_t count);

// Sets arguments from index `first` on: SET_ARGUMENTS(kernel, 0, error, ARG_BUFFER(a), ARG_VALUE(b)).
#define SET_ARGUMENTS(kernel, first, error, ...)                                                             \
    kernel_set_arguments(kernel, first, (KernelArgument[]){__VA_ARGS__},                                     \
                         sizeof((KernelArgument[]){__VA_ARGS__}) / sizeof(KernelArgument), error)

// buffer_create, unless the buffer is large enough already; then it keeps its contents.
bool buffer_reserve(Buffer *buffer, Compute *compute, size_t size, const char *purpose, Error *error);
