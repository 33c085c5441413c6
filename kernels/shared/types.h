// The headers of this folder are read as C and as OpenCL C. Their structs hold only 4-byte scalars and
// arrays of them, never float3, so that both languages lay them out alike.
#ifndef SHARED_TYPES_H
#define SHARED_TYPES_H

#ifdef __OPENCL_C_VERSION__
typedef uint u32;
#define ALIGNED_16 __attribute__((aligned(16)))
#else
#include <stdint.h>
typedef uint32_t u32;
#define ALIGNED_16
#endif

#define ASSERT_SIZE(type, bytes) typedef char type##_has_its_size[sizeof(type) == (bytes) ? 1 : -1]

// A kernel's parameters are a list that both languages read, such as
//     #define FILL_PARAMETERS(X) X(global float *, values), X(uint, count)
// The kernel is then `fill(DECLARE(FILL_PARAMETERS))`, and the host passes the arguments by name with
// SET_ARGUMENTS (src/compute/launch.h). BY_NAME fills the members of a struct from the parameters that have
// their names. Kernels use no variadic macro, since NVIDIA's compiler rejects those.
#ifdef __OPENCL_C_VERSION__
#define DECLARE_ONE(type, name) type name
#define DECLARE(list) list(DECLARE_ONE)
#define BY_NAME_ONE(type, name) .name = (name)
#define BY_NAME(list) list(BY_NAME_ONE)
#endif

// An absent index.
#define NONE 0xffffffffu

#endif
