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

// An absent index.
#define NONE 0xffffffffu

#endif
