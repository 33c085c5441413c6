// Setting a kernel's arguments, and queueing it.
#pragma once

#include "compute/buffer.h"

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

// The same for a list: SET_ARGUMENTS(kernel, 0, error, ARG_BUFFER(a), ARG_VALUE(b)).
#define SET_ARGUMENTS(kernel, first, error, ...)                                                             \
    kernel_set_arguments(kernel, first, (KernelArgument[]){__VA_ARGS__},                                     \
                         sizeof((KernelArgument[]){__VA_ARGS__}) / sizeof(KernelArgument), error)

// Queues a one-dimensional launch of at least `items` work-items, rounded up to whole groups of
// `group_size`, or of the largest size below it that the kernel allows. Nothing is queued for 0 items.
bool kernel_launch(Compute *compute, cl_kernel kernel, size_t items, size_t group_size, Error *error);

// The same for work-items that take long: while Compute.interrupt is set, a slice has about `slice_items`.
bool kernel_launch_sliced(Compute *compute, cl_kernel kernel, size_t items, size_t group_size,
                          size_t slice_items, Error *error);
