// Shadow rays: aiming them, and following them through panes.
#ifndef LIGHT_SHADOW_CL
#define LIGHT_SHADOW_CL

#include "light/lights.cl"

// Light is (red, green, blue, transparency): what a pixel's alpha lacks travels like a fourth colour.
typedef struct Shadow {
    Ray ray;
    float length; // 0 if there is no ray
    float4 light; // reaches the film unless the ray is blocked
} Shadow;

INLINE Shadow shadow_towards(const Surface *surface, const LightSample *sample, bool transmitted) {
    Shadow shadow = {{surface_departure(surface, sample->direction, transmitted), sample->direction},
                     FAR_AWAY};
    if (!sample->distant) {
        float3 offset = sample->target - shadow.ray.origin;
        shadow.length = magnitude(offset);
        shadow.ray.direction = offset / shadow.length;
        shadow.length *= 1.0f - 0x1p-18f;
    }
    if (!is_finite(shadow.ray.origin + shadow.ray.direction))
        shadow.length = 0.0f;
    return shadow;
}

// What gets through the panes along a ray that nothing else blocks. They all lie within `pane_span`.
INLINE float4 shadow_through_panes(const Scene *scene, Shadow shadow, float2 pane_span, uint *rays) {
    shadow.ray.origin += 0.9f * pane_span.x * shadow.ray.direction;
    shadow.length = fmin(shadow.length, 1.1f * pane_span.y) - 0.9f * pane_span.x;
    for (uint crossed = 0; crossed <= MAX_CROSSINGS; crossed++) {
        Hit hit = find_hit(scene, shadow.ray, shadow.length, 0, FIND_PANE);
        *rays += 1;
        if (hit.triangle == NONE)
            return shadow.light;
        Surface surface = surface_at(scene, hit, shadow.ray.direction);
        Bsdf bsdf;
        material_bsdf(&bsdf, scene, &surface, -shadow.ray.direction, 0.0f);
        float3 transmittance = bsdf_pane_transmittance(&bsdf);
        if (!(largest(transmittance) > 0.0f))
            break;
        shadow.light *= (float4)(transmittance, average(transmittance));
        float3 origin = surface_departure(&surface, shadow.ray.direction, true);
        shadow.length -= dot(origin - shadow.ray.origin, shadow.ray.direction);
        shadow.ray.origin = origin;
    }
    return 0.0f;
}

// What gets through, once the walk for a blocker has ended.
INLINE float4 shadow_arrive(const Scene *scene, Shadow shadow, const Walk *walk, uint *rays) {
    if (walk->hit.triangle != NONE)
        return 0.0f;
    return walk_passed_panes(walk) ? shadow_through_panes(scene, shadow, walk->pane_span, rays)
                                   : shadow.light;
}

// What gets through, for a kernel that traces its own rays.
INLINE float4 shadow_trace(const Scene *scene, Shadow shadow, uint *rays) {
    Walk walk = walk_begin(scene, shadow.ray, shadow.length, 0);
    walk_finish(scene, &walk, FIND_BLOCKER);
    *rays += 1;
    return shadow_arrive(scene, shadow, &walk, rays);
}

#endif
