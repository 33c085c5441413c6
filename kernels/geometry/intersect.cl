// A ray against one node's boxes, and against one triangle.
#ifndef GEOMETRY_INTERSECT_CL
#define GEOMETRY_INTERSECT_CL

#include "geometry/scene.cl"

// A ray with what the tests need of it.
typedef struct Probe {
    float3 origin, direction;
    float3 inverse;            // of the direction, and finite
    float3 across_x, across_y; // shear a point onto the plane across the ray
#ifdef WIDE_NODES
    // A plane is entered at its coordinate times `inverse`, plus `near`, and left likewise by the next two.
    // Rounding never loses a box.
    float3 near, far_inverse, far;
    uint3 sides; // the rows of WideNode.bounds that are entered
#endif
} Probe;

INLINE Probe probe_create(Ray ray) {
    float3 size = fabs(ray.direction);
    Probe probe = {ray.origin, ray.direction};
    probe.inverse = 1.0f / copysign(GREATER(size, (float3)(1e-18f)), ray.direction);
    bool along_x = (size.x > size.y) & (size.x > size.z), along_y = !along_x & (size.y > size.z);
    float3 slope = -ray.direction *
                   CHOOSE(along_x, probe.inverse.xxx, CHOOSE(along_y, probe.inverse.yyy, probe.inverse.zzz));
    probe.across_x =
        CHOOSE(along_x, ((float3)(slope.y, 1.0f, 0.0f)),
               CHOOSE(along_y, ((float3)(0.0f, slope.z, 1.0f)), ((float3)(1.0f, 0.0f, slope.x))));
    probe.across_y =
        CHOOSE(along_x, ((float3)(slope.z, 0.0f, 1.0f)),
               CHOOSE(along_y, ((float3)(1.0f, slope.x, 0.0f)), ((float3)(0.0f, 1.0f, slope.y))));
#ifdef WIDE_NODES
    float3 start = ray.origin * probe.inverse, slack = fabs(start) * 0x1p-20f;
    probe.near = -start - slack;
    probe.far_inverse = probe.inverse * (1.0f + 0x1p-21f);
    probe.far = slack - start * (1.0f + 0x1p-21f);
    probe.sides = (uint3)(0, 2, 4) + (as_uint3(probe.inverse) >> 31);
#endif
    return probe;
}

// Entry distances are compared as integers, which order like the non-negative floats that they hold.
#define MISSED 0x7fffffff

#ifdef WIDE_NODES
// A bit for each true lane.
INLINE uint lanes_mask(int8 lanes) {
#ifdef __AVX__
    return __builtin_ia32_movmskps256(as_float8(lanes));
#else
    int8 bits = lanes & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    int4 four = bits.lo | bits.hi;
    return four.x | four.y | four.z | four.w;
#endif
}

typedef union Entries {
    int8 all;
    int each[8];
} Entries;

// True for each child that the ray does not enter between `start` and `limit`. *entries gets where it does.
INLINE int8 children_missed(global const WideNode *node, const Probe *probe, float start, float limit,
                            Entries *entries) {
    global const float8 *rows = (global const float8 *)node;
    float8 enter_x = rows[probe->sides.x] * probe->inverse.x + probe->near.x;
    float8 enter_y = rows[probe->sides.y] * probe->inverse.y + probe->near.y;
    float8 enter_z = rows[probe->sides.z] * probe->inverse.z + probe->near.z;
    float8 leave_x = rows[probe->sides.x ^ 1] * probe->far_inverse.x + probe->far.x;
    float8 leave_y = rows[probe->sides.y ^ 1] * probe->far_inverse.y + probe->far.y;
    float8 leave_z = rows[probe->sides.z ^ 1] * probe->far_inverse.z + probe->far.z;
    int8 enter = max(max(as_int8(enter_x), as_int8(enter_y)), max(as_int8(enter_z), (int8)(as_int(start))));
    int8 leave = min(min(as_int8(leave_x), as_int8(leave_y)), min(as_int8(leave_z), (int8)(as_int(limit))));
    entries->all = enter;
    return enter > leave;
}
#else
#ifdef DEVICE_NVIDIA
// Integer to float conversion runs at an eighth of the arithmetic rate. A byte dot product puts the byte into
// the mantissa of BYTE_BIAS instead, at half the rate. Taking the bias off again rounds by 1/256 of a step.
#define BYTE_BIAS 65536.0f

INLINE float biased_byte(uint word, uint selector) {
    uint bits;
    __asm__("dp4a.u32.u32 %0, %1, %2, 0x47800000;" : "=r"(bits) : "r"(word), "r"(selector));
    return as_float(bits);
}

INLINE float4 biased_bytes(uint word) {
    return (float4)(biased_byte(word, 0x80), biased_byte(word, 0x8000), biased_byte(word, 0x800000),
                    biased_byte(word, 0x80000000));
}
#else
#define BYTE_BIAS 0.0f

INLINE float4 biased_bytes(uint word) {
    return convert_float4(as_uchar4(word));
}
#endif

// Where the ray enters each child between `start` and `limit`, or MISSED. Rounding never loses a child.
INLINE int4 intersect_children(global const BvhNode *node, const Probe *probe, float start, float limit) {
    float4 origin = ROW(node, 0), scale = ROW(node, 1);
    uint4 bounds = WORDS(node, 2);
    float3 step = scale.xyz * probe->inverse, corner = (origin.xyz - probe->origin) * probe->inverse;
    float3 near = BYTE_BIAS > 0.0f ? corner - BYTE_BIAS * step : corner, far = near + fabs(corner) * 0x1p-20f;
    uint low_x = as_uint(origin.w), high_x = as_uint(scale.w);
    bool back_x = probe->inverse.x < 0.0f, back_y = probe->inverse.y < 0.0f, back_z = probe->inverse.z < 0.0f;
    int4 enter_x = as_int4(biased_bytes(back_x ? high_x : low_x) * step.x + near.x);
    int4 enter_y = as_int4(biased_bytes(back_y ? bounds.y : bounds.x) * step.y + near.y);
    int4 enter_z = as_int4(biased_bytes(back_z ? bounds.w : bounds.z) * step.z + near.z);
    int4 leave_x = as_int4(biased_bytes(back_x ? low_x : high_x) * step.x + far.x);
    int4 leave_y = as_int4(biased_bytes(back_y ? bounds.x : bounds.y) * step.y + far.y);
    int4 leave_z = as_int4(biased_bytes(back_z ? bounds.z : bounds.w) * step.z + far.z);
    int4 enter = max(max(max(enter_x, enter_y), enter_z), (int4)(as_int(start)));
    int4 leave =
        min(min(min(leave_x, leave_y), leave_z), (int4)(as_int(limit))); // Oclgrind 21.10 misreads a scalar
    return enter <= leave ? enter : MISSED;
}
#endif

typedef struct Crossing {
    float distance;
    float2 weights; // of corners b and c
    bool front;
} Crossing;

// All vertices must be rounded alike. On a device that cannot fuse, mad does that too, and far sooner.
#if defined(FMA_EMULATED) || (defined(__x86_64__) && !defined(__FMA__))
#define MULTIPLY_ADD mad
#else
#define MULTIPLY_ADD fma
#endif

// One coordinate of three corners, across the ray. The fixed order of operations gives a vertex the same
// image in every triangle that shares it.
INLINE float4 shear(float3 a, float3 b, float3 c, float3 across) {
    float4 x = (float4)(a.x, b.x, c.x, c.x), y = (float4)(a.y, b.y, c.y, c.y),
           z = (float4)(a.z, b.z, c.z, c.z);
    return MULTIPLY_ADD(x, across.x, MULTIPLY_ADD(y, across.y, z * across.z));
}

// Of the first three. The last must repeat one of them.
INLINE bool any_less(float4 a, float4 b) {
#ifdef __AVX__
    return __builtin_ia32_movmskps(as_float4(a < b));
#else
    return (a.x < b.x) | (a.y < b.y) | (a.z < b.z);
#endif
}

// Watertight (Woop et al. 2013). Each edge compares two products, since a fused subtraction would round
// differently for the neighbouring triangle. The distance comes from the plane, so that its error does not
// grow with the size of a floor or wall.
INLINE bool intersect_triangle(float3 a, float3 b, float3 c, const Probe *probe, float limit,
                               Crossing *crossing) {
    float3 to_a = a - probe->origin, to_b = b - probe->origin, to_c = c - probe->origin;
    float4 x = shear(to_a, to_b, to_c, probe->across_x), y = shear(to_a, to_b, to_c, probe->across_y);
    float4 left = x.zxyy * y.yzxx, right = y.zxyy * x.yzxx;
    if (any_less(left, right) == any_less(right, left))
        return false;
    float3 normal = cross(b - a, c - a), areas = fabs(left - right).xyz;
    float approach = dot(normal, probe->direction);
    crossing->distance = dot(normal, to_a) / approach;
    crossing->weights = areas.yz / (areas.x + areas.y + areas.z);
    crossing->front = approach < 0.0f;
    return crossing->distance > 0.0f && crossing->distance < limit;
}

#endif
