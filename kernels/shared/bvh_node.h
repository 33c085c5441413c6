// A node of the 4-wide BVH, with its children's boxes on an 8-bit grid (after Ylitie et al. 2017).
#ifndef SHARED_BVH_NODE_H
#define SHARED_BVH_NODE_H

#include "shared/types.h"

// Byte i (bits 8i to 8i + 7) of each bound belongs to child i. On axis a, the child spans
// origin[a] + scale[a] * byte, from `low` to `high`. In exact arithmetic that span holds the child's contents
// with at least scale[a] / 64 to spare at each end, which covers the rounding of the traversal.
// scale is positive and normal. An unused child has low 255 and high 0 on all axes, and repeats child 0.
typedef struct ALIGNED_16 BvhNode {
    float origin[3];
    u32 low_x;
    float scale[3];
    u32 high_x;
    u32 low_y, high_y, low_z, high_z;
    u32 children[4]; // a node's index, or BVH_LEAF | first item << BVH_LEAF_COUNT_BITS | (item count - 1)
} BvhNode;
ASSERT_SIZE(BvhNode, 64);

// What a CPU walks instead: eight children, whose boxes it tests as one vector. An unused one's is inverted.
typedef struct ALIGNED_16 WideNode {
    float bounds[3][2][8]; // by axis, then low and high, then child
    u32 children[8];
    u32 padding[8];
} WideNode;
ASSERT_SIZE(WideNode, 256);

#define BVH_LEAF 0x80000000u

enum {
    BVH_LEAF_COUNT_BITS = 2,
    BVH_MAX_LEAF_ITEMS = 1 << BVH_LEAF_COUNT_BITS,
    BVH_MAX_ITEMS = 1 << 28,
    BVH_MAX_PENDING = 62, // no walk of one tree holds more children on its stack
};

#endif
