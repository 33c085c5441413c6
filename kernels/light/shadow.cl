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

enum { CATCHER_CANDIDATES = 16 };

// A ray to one of several candidate lights, chosen by what each would give unshadowed; so the share of such
// rays that get through is close to the share of light that does. Every other candidate follows the cosine,
// to find the parts of the environment that light_sample leaves to scattered rays.
INLINE Shadow shadow_for_catcher(const Scene *scene, const Surface *surface, Sampler sampler) {
    Receiver receiver = {surface->position, surface->face_normal};
    LightSample chosen = {surface->face_normal, .distant = true};
    float total = 0.0f, choice = sampler_pair(sampler, PAIR_ROULETTE).x;
    for (uint i = 0; i < CATCHER_CANDIDATES; i++) {
        Sampler candidate = sampler;
        candidate.index = sampler.index >> 3 | reverse_bits(i / 2);
        float2 u = sampler_pair(candidate, PAIR_LIGHT + i % 2);
        LightSample sample = {lambert_sample(receiver.normal, u).direction, .distant = true};
        if (i % 2) {
            float4 light = environment_eval(scene, sample.direction);
            sample.radiance = light.xyz;
            sample.pdf = environment_light_pdf(scene, receiver, light.w);
        } else {
            sample = light_sample(scene, receiver, u, sampler_pair(candidate, PAIR_CHOICES).x);
        }
        float cosine = saturate(dot(sample.direction, receiver.normal));
        float pdf = sample.pdf + (sample.distant && !sample.sizeless ? cosine * INVERSE_PI : 0.0f);
        float weight = pdf > 0.0f ? luminance(sample.radiance) * cosine / pdf : 0.0f;
        total += weight;
        if (weight > 0.0f && sample_choice(&choice, weight / total))
            chosen = sample;
    }
    return shadow_towards(surface, &chosen, false);
}

#endif
