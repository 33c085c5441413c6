// Setting a kernel's arguments, and queueing it.
#pragma once

#include "compute/buffer.h"

typedef struct KernelArgument {
    size_t size;
    const void *value;
} KernelArgument;

// A value, which must have the size of the kernel's parameter; and a Buffer.
#define ARG_VALUE(value) ((KernelArgument){sizeof(__typeof__(value)), (__typeof__(value)[]){value}})
#define ARG_BUFFER(buffer) ((KernelArgument){sizeof(cl_mem), &(buffer).memory})

// Sets the first `count` arguments.
bool kernel_set_arguments(cl_kernel kernel, const KernelArgument *arguments, size_t count, Error *error);

// Sets all arguments of a kernel by name, in any order. `list` is its parameters (kernels/shared/types.h):
//     SET_ARGUMENTS(kernel, FILL_PARAMETERS, error, .values = ARG_BUFFER(buffer), .count = ARG_VALUE(count))
// A name that is wrong or missing does not compile, and -Wextra reports one that is repeated.
// clang-format off
#define SET_ARGUMENTS(kernel, list, error, ...)                                                              \
    kernel_set_arguments(kernel, (union {                                                                    \
        struct { KernelArgument list(PARAMETER_NAME); } named;                                               \
        KernelArgument all[COUNT_ITEMS(__VA_ARGS__)];                                                        \
        _Static_assert(COUNT_ITEMS(__VA_ARGS__) == COUNT_ITEMS(list(PARAMETER_NAME)),                        \
                       "give one argument for each of " #list);                                              \
    }){.named = {__VA_ARGS__}}.all, COUNT_ITEMS(__VA_ARGS__), error)

#define PARAMETER_NAME(type, name) name

// The number of its arguments, up to 40.
#define COUNT_ITEMS(...) ITEM_41(__VA_ARGS__, 40, 39, 38, 37, 36, 35, 34, 33,                        \
                                 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18,    \
                                 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define ITEM_41(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t,                                  \
                A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, item, ...) item
// clang-format on

// Queues a one-dimensional launch of at least `items` work-items, rounded up to whole groups of
// `group_size`, or of the largest size below it that the kernel allows. A kernel that requires a size gets
// that. Nothing is queued for 0 items.
bool kernel_launch(Compute *compute, cl_kernel kernel, size_t items, size_t group_size, Error *error);

// The same for work-items that take long: while Compute.interrupt is set, a slice has about `slice_items`.
bool kernel_launch_sliced(Compute *compute, cl_kernel kernel, size_t items, size_t group_size,
                          size_t slice_items, Error *error);

// The same for work that may be too long for one launch on a weak GPU. It is timed, and parted to fit. `cost`
// weighs a slice against those of other calls. The kernel must find its work by get_global_id alone.
bool kernel_launch_paced(Compute *compute, cl_kernel kernel, size_t items, size_t group_size,
                         size_t slice_items, size_t cost, Error *error);
