// The wavefront's queues. Each is a few planes of float4, `capacity` long, so that a warp's accesses
// coalesce.
#ifndef LIB_QUEUES_CL
#define LIB_QUEUES_CL

#include "lib/path.cl"

// wavefront_launch in integrator.c sets them in this order.
#define ROUND_PARAMETERS                                                                                     \
    uint round, uint capacity, global RoundCounters *rounds, global const float4 *restrict paths,            \
        global float4 *restrict shadows, global float4 *restrict path_lights,                                \
        global float4 *restrict pane_shadows

// A path's planes: origin and slot; direction and counts; weight and pdf; and what only some scenes need.
#define PATHS_NEED_HISTORY ((FEATURES & PATH_HISTORY_FEATURES) != 0)

enum { DEPTH_BITS = 16, CROSSING_BITS = 8, DISPERSED_BIT = DEPTH_BITS + CROSSING_BITS, STAGE_BIT };

INLINE void queue_put_path(global float4 *queue, uint capacity, uint index, const Path *path, uint slot) {
    uint counts = path->depth | path->crossings << DEPTH_BITS | (uint)path->dispersed << DISPERSED_BIT |
                  path->stage << STAGE_BIT;
    queue[index] = (float4)(path->ray.origin, as_float(slot));
    queue[capacity + index] = (float4)(path->ray.direction, as_float(counts));
    queue[2 * capacity + index] = (float4)(path->weight, path->pdf);
    if (PATHS_NEED_HISTORY)
        queue[3 * capacity + index] =
            (float4)(as_float(octahedral_encode(path->normal)), path->travelled, as_float2(path->media));
}

INLINE Path queue_get_path(global const float4 *queue, uint capacity, uint index, uint *slot) {
    float4 origin = queue[index], direction = queue[capacity + index], weight = queue[2 * capacity + index];
    uint counts = as_uint(direction.w);
    Path path = {{origin.xyz, direction.xyz}, weight.xyz, weight.w};
    path.depth = counts & ((1 << DEPTH_BITS) - 1);
    path.crossings = counts >> DEPTH_BITS & ((1 << CROSSING_BITS) - 1);
    path.dispersed = counts >> DISPERSED_BIT & 1;
    path.stage = counts >> STAGE_BIT;
    if (PATHS_NEED_HISTORY) {
        float4 history = queue[3 * capacity + index];
        path.normal = unit_or(octahedral_decode(as_uint(history.x)), 0.0f);
        path.travelled = history.y;
        path.media = as_ulong(history.zw);
    }
    *slot = as_uint(origin.w);
    return path;
}

// A shadow ray's planes: origin and slot; direction and length; light.
INLINE void queue_put_shadow(global float4 *queue, uint capacity, uint index, const Shadow *shadow,
                             uint slot) {
    queue[index] = (float4)(shadow->ray.origin, as_float(slot));
    queue[capacity + index] = (float4)(shadow->ray.direction, shadow->length);
    queue[2 * capacity + index] = shadow->light;
}

INLINE Shadow queue_get_shadow(global const float4 *queue, uint capacity, uint index, uint *slot) {
    float4 origin = queue[index], direction = queue[capacity + index];
    *slot = as_uint(origin.w);
    return (Shadow){{origin.xyz, direction.xyz}, direction.w, queue[2 * capacity + index]};
}

// The paths' hits are a fourth plane of the shadow queue, which then has the size of a denoiser's tensor.
INLINE void queue_put_hit(global float4 *shadows, uint capacity, uint index, Hit hit) {
    shadows[3 * capacity + index] =
        (float4)(as_float(hit.triangle), as_float(HAS(INSTANCES) ? hit.instance : 0), hit.weights);
}

INLINE Hit queue_get_hit(global const float4 *shadows, uint capacity, uint index) {
    float4 packed = shadows[3 * capacity + index];
    return (Hit){as_uint(packed.x), as_uint(packed.y), packed.zw};
}

#endif
