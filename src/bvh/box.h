// Axis-aligned boxes in four-lane vectors, whose last lane is always 0.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

typedef float Lanes __attribute__((vector_size(16)));
typedef int32_t IntLanes __attribute__((vector_size(16)));

typedef struct Box {
    Lanes min, max;
} Box;

static inline Lanes lanes_select(IntLanes mask, Lanes set, Lanes clear) {
    return (Lanes)((mask & (IntLanes)set) | (~mask & (IntLanes)clear));
}

static inline Lanes lanes_min(Lanes a, Lanes b) {
#ifdef __SSE__
    return _mm_min_ps(a, b);
#else
    return lanes_select(a < b, a, b);
#endif
}

static inline Lanes lanes_max(Lanes a, Lanes b) {
#ifdef __SSE__
    return _mm_max_ps(a, b);
#else
    return lanes_select(a > b, a, b);
#endif
}

static inline Lanes lanes_of_point(const float point[3]) {
    return (Lanes){point[0], point[1], point[2], 0};
}

static inline Box box_empty(void) {
    return (Box){{INFINITY, INFINITY, INFINITY, 0}, {-INFINITY, -INFINITY, -INFINITY, 0}};
}

static inline bool box_is_empty(Box box) {
    IntLanes ordered = box.min <= box.max;
    return !(ordered[0] & ordered[1] & ordered[2]);
}

static inline Box box_union(Box a, Box b) {
    return (Box){lanes_min(a.min, b.min), lanes_max(a.max, b.max)};
}

static inline Box box_intersection(Box a, Box b) {
    return (Box){lanes_max(a.min, b.min), lanes_min(a.max, b.max)};
}

static inline Box box_with_point(Box box, Lanes point) {
    return box_union(box, (Box){point, point});
}

static inline Lanes box_center(Box box) {
    return (box.min + box.max) * 0.5f;
}

// Half the surface area, to which the chance that a ray meets the box is proportional.
static inline float box_area(Box box) {
    Lanes size = box.max - box.min;
    Lanes faces = size * (Lanes){size[1], size[2], size[0], size[3]};
    return faces[0] + faces[1] + faces[2];
}

// Beyond 1e15, areas overflow a float.
static inline bool point_is_usable(const float point[3]) {
    return fabsf(point[0]) <= 1e15f && fabsf(point[1]) <= 1e15f && fabsf(point[2]) <= 1e15f;
}

static inline bool triangle_has_area(const float corners[9]) {
    double u[3], v[3];
    for (int axis = 0; axis < 3; axis++) {
        u[axis] = (double)corners[3 + axis] - corners[axis];
        v[axis] = (double)corners[6 + axis] - corners[axis];
    }
    return u[0] * v[1] != u[1] * v[0] || u[1] * v[2] != u[2] * v[1] || u[2] * v[0] != u[0] * v[2];
}

// Empty for a triangle that has no area or an unusable corner.
static inline Box triangle_box(const float corners[9]) {
    Box box = box_empty();
    for (int i = 0; i < 9; i += 3) {
        if (!point_is_usable(corners + i))
            return box_empty();
        box = box_with_point(box, lanes_of_point(corners + i));
    }
    return triangle_has_area(corners) ? box : box_empty();
}
