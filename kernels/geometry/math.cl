// Small vector and angle helpers. Some stand in for built-ins that are slow on CPU devices.
#ifndef GEOMETRY_MATH_CL
#define GEOMETRY_MATH_CL

#include "shared/geometry.h"

// HAS() makes constant operands on purpose.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#endif

#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))

// For most of a large kernel, without its work-item functions. PoCL would compile it three times over.
// Oclgrind cannot run what Clang makes of it out of line.
#if defined(DEVICE_CPU) && defined(POCL_DEVICE_ADDRESS_BITS)
#define KERNEL_BODY OUT_OF_LINE
#else
#define KERNEL_BODY INLINE
#endif

// For a kernel with more instructions than a compute unit's cache has room for. UNIT_ITEMS is all that a unit
// can hold. As one group its warps keep in step, and share each instruction that is fetched.
#ifdef UNIT_ITEMS
#define WHOLE_UNIT __attribute__((reqd_work_group_size(UNIT_ITEMS, 1, 1)))
#else
#define WHOLE_UNIT
#endif

#define PI 3.14159265f
#define INVERSE_PI 0.318309886f
#define FAR_AWAY 1e30f
#define BELOW_ONE 0x1.fffffep-1f

// An array of two or three floats as a vector.
#define VECTOR2(array) ((float2)((array)[0], (array)[1]))
#define VECTOR(array) ((float3)((array)[0], (array)[1], (array)[2]))

// A vector as the initializer of such an array.
#define ARRAY3(vector)                                                                                       \
    { (vector).x, (vector).y, (vector).z }

// The row'th 16 bytes of an aligned struct, in one load.
#define ROW(pointer, row) (((global const float4 *)(pointer))[row])
#define WORDS(pointer, row) (((global const uint4 *)(pointer))[row])

// One instruction on every device. On CPUs fmin and fmax take several, to treat NaN as the standard says.
#ifdef DEVICE_CPU
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#else
#define LESSER(a, b) fmin(a, b)
#define GREATER(a, b) fmax(a, b)
#endif

// `a` if the condition holds, or else `b`, for vectors. A CPU would branch, and often guess wrong.
#ifdef DEVICE_CPU
#define CHOOSE(condition, a, b) ((__typeof__((a) < (b)))(-(int)(condition)) ? (a) : (b))
#else
#define CHOOSE(condition, a, b) ((condition) ? (a) : (b))
#endif

// Asks a CPU for lines of 64 bytes.
INLINE void lines_prefetch(global const void *bytes, uint lines) {
#ifdef __AVX__
#pragma unroll
    for (uint line = 0; line < lines; line++)
        __builtin_prefetch((global const char *)bytes + 64 * line);
#endif
}

INLINE float square(float x) {
    return x * x;
}

// NaN gives 0.
INLINE float saturate(float x) {
    x = GREATER(x, 0.0f);
    return LESSER(x, 1.0f);
}

INLINE float root(float x) {
    return sqrt(GREATER(x, 0.0f));
}

INLINE float largest(float3 v) {
    float xy = GREATER(v.x, v.y);
    return GREATER(xy, v.z);
}

INLINE float average(float3 v) {
    return (v.x + v.y + v.z) * (1.0f / 3.0f);
}

INLINE float luminance(float3 color) {
    return dot(color, (float3)(0.2126f, 0.7152f, 0.0722f));
}

INLINE float magnitude(float3 v) {
    return sqrt(dot(v, v));
}

INLINE float3 unit(float3 v) {
    return v * rsqrt(dot(v, v));
}

INLINE float3 unit_or(float3 v, float3 fallback) {
    float squared = dot(v, v);
    return squared > 1e-36f && squared < 1e37f ? v * rsqrt(squared) : fallback;
}

INLINE bool is_finite(float3 v) {
    return fabs(v.x) + fabs(v.y) + fabs(v.z) < FAR_AWAY;
}

INLINE float3 reflect(float3 away, float3 normal) {
    return 2.0f * dot(away, normal) * normal - away;
}

// (cosine, sine) of an angle from 0 to 1 turn.
INLINE float2 circle_point(float turns) {
#ifdef DEVICE_NVIDIA
    float angle = 2.0f * PI * (turns - 0.5f);
    return -(float2)(native_cos(angle), native_sin(angle));
#else
    // Triangle waves fold both into a quarter turn about 0, where one odd polynomial is within 2e-7.
    float2 x = (float2)(fabs(turns - 0.5f) - 0.25f, 0.25f - fabs(fabs(turns - 0.75f) - 0.5f));
    float2 y = x * x;
    return x * (6.2831852f + y * (-41.341665f + y * (81.601627f + y * (-76.564557f + y * 39.651868f))));
#endif
}

// atan2 in turns, from -0.5 to 0.5, within 3e-7.
INLINE float turns_of(float y, float x) {
    float ax = fabs(x), ay = fabs(y);
    float t = LESSER(ax, ay) / (GREATER(ax, ay) + 1e-30f), s = t * t;
    float turns =
        t * (0.15915440f +
             s * (-0.05302881f +
                  s * (0.03154936f +
                       s * (-0.02115677f + s * (0.01285081f + s * (-0.00550609f + s * 0.00113722f))))));
    turns = ay > ax ? 0.25f - turns : turns;
    turns = x < 0.0f ? 0.5f - turns : turns;
    return y < 0.0f ? -turns : turns;
}

typedef struct Basis {
    float3 x, y, z;
} Basis;

// Duff et al. 2017.
INLINE Basis basis_around(float3 z) {
    float sign = z.z < 0.0f ? -1.0f : 1.0f;
    float a = -1.0f / (sign + z.z), b = z.x * z.y * a;
    return (Basis){(float3)(1.0f + sign * z.x * z.x * a, sign * b, -sign * z.x),
                   (float3)(b, sign + z.y * z.y * a, -z.y), z};
}

INLINE float3 to_local(Basis basis, float3 v) {
    return (float3)(dot(v, basis.x), dot(v, basis.y), dot(v, basis.z));
}

INLINE float3 to_world(Basis basis, float3 v) {
    return v.x * basis.x + v.y * basis.y + v.z * basis.z;
}

// Not of unit length; zero for NO_DIRECTION.
INLINE float3 octahedral_decode(uint code) {
    float2 p = convert_float2(as_short2(code)) * (1.0f / 32767.0f);
    float z = 1.0f - fabs(p.x) - fabs(p.y), fold = GREATER(-z, 0.0f);
    float3 v = (float3)(p.x - copysign(fold, p.x), p.y - copysign(fold, p.y), z);
    return code == NO_DIRECTION ? (float3)(0.0f) : v;
}

INLINE uint octahedral_encode(float3 v) {
    float sum = fabs(v.x) + fabs(v.y) + fabs(v.z);
    float2 p = v.xy / sum;
    if (v.z < 0.0f)
        p = copysign(1.0f - fabs(p.yx), p);
    return sum > 0.0f ? as_uint(convert_short2(p * 32767.0f)) : NO_DIRECTION;
}

// Wellons's "lowbias32".
INLINE uint hash(uint x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

// From 0 to just below 1.
INLINE float fraction_of(uint bits) {
    return (float)(int)(bits >> 8) * 0x1p-24f;
}

#endif
