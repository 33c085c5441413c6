// What a path carries from one vertex to the next, and what each step gives back.
#ifndef INTEGRATOR_PATH_STATE_CL
#define INTEGRATOR_PATH_STATE_CL

#include "light/backdrop.cl"
#include "light/photon_map.cl"

// Direct light is all that a path finds up to the first hit after its first rough surface. So a mirror or
// smooth glass shows direct light, while their caustics are indirect.
enum PathStage { STAGE_SMOOTH, STAGE_DIRECT, STAGE_INDIRECT };

// What a path would make of the backdrop.
enum PathSight {
    SIGHT_CLEAR,  // it has only gone through glass, and so sees it
    SIGHT_TURNED, // it sees the environment and the ground as they are
    SIGHT_CAUGHT, // it has become a catcher's shadow ray, and `pdf` holds the length that it has left
};

typedef struct Path {
    Ray ray;
    float3 weight;
    float pdf;       // of the last scattering, by solid angle; 0 if light sampling could not have found it
    uint depth;      // scattering events so far
    uint crossings;  // surfaces passed without scattering
    uint stage;      // a PathStage
    uint sight;      // a PathSight
    bool dispersed;  // it has taken one wavelength
    float3 normal;   // of the Receiver at the last scattering
    float travelled; // from there to the ray's origin
    Media media;

    uint cell;       // of the guide, at the last scattering
    float yardstick; // the indirect light that the guide expected at the first wide lobe; 0 before that
    float reach;     // the joined receiver_reach of the vertices that photons could get to from the ray
    float share;     // the last vertex's caster_share, times the reach of those before it
    float bsdf_pdf;  // `pdf` as it would be without a guide
} Path;

// What a vertex teaches. Only learning reads it.
typedef struct Lesson {
    float3 position, normal;
    uint cell;
    float weight;     // of the path, times the albedo; 0 if there was no vertex
    float wide_share; // as in bsdf_wide_share
    uint light_choice;
    float light_chance;
    float shadow_survival, survival; // the chances of Russian roulette, for both rays
    float cast;                      // the path's weight, if it went on by a narrow lobe after a receiver
    float gathered;                  // the light of photons
    Merge merge;
} Lesson;

typedef struct PathStep {
    float4 light; // for the film, as in Shadow
    Shadow shadow;
    bool alive;
    uint bounce; // from bounce_pack, if Frame.neural and `light` is the last that is direct; or 0
    uint rays;   // traced by the step itself
    Lesson lesson;
} PathStep;

INLINE Path path_begin(Ray ray) {
    return (Path){ray, (float3)(1.0f)};
}

INLINE uint path_walk_flags(const Path *path) {
    return path->depth == 0 ? WALK_FROM_CAMERA : 0;
}

INLINE Receiver path_receiver(const Path *path) {
    return (Receiver){path->ray.origin - path->travelled * path->ray.direction, path->normal, path->cell};
}

// `depth` counts the scattering events on the way from the light.
INLINE float4 light_for_film(const Scene *scene, float3 light, uint depth) {
    float limit = scene->frame.clamp, peak = largest(light);
    return (float4)(limit > 0.0f && depth > 1 && peak > limit ? light * (limit / peak) : light, 0.0f);
}

INLINE float2 path_pair(const Path *path, Sampler sampler, uint pair) {
    uint vertex = path->depth + path->crossings;
    return vertex == 0 ? sampler_blue_pair(sampler, pair)
                       : sampler_pair(sampler, pair + vertex * PAIRS_PER_VERTEX);
}

#endif
