// A path's side of caustics: it gathers photons, and leaves them their share of the light that it finds.
#ifndef INTEGRATOR_PATH_CAUSTICS_CL
#define INTEGRATOR_PATH_CAUSTICS_CL

#include "integrator/path_state.cl"

// Whether photons could also bring the light that the path's ray meets.
INLINE bool path_is_caustic(const Path *path) {
    return HAS(CAUSTICS) && path->share > 0.0f && path->depth <= CAUSTIC_MOST_DEPTH;
}

// The share of such light that is left to the path. `choice` and `peak` are as in LightSample.
INLINE float path_caustic_weight(const Scene *scene, const Path *path, uint choice, float peak) {
    if (!path_is_caustic(path))
        return 1.0f;
    LightSample light = {.choice = choice, .peak = peak};
    float sharpness = light_sharpness(scene, path_receiver(path).position, &light);
    return caustic_path_weight(caster_density(path->share, path->bsdf_pdf, sharpness));
}

// The same for a shadow ray's light, of which only the part that narrow lobes scatter is a caustic.
INLINE float path_caustic_shadow_weight(const Scene *scene, const Path *path, const Surface *surface,
                                        const Bsdf *bsdf, const LightSample *light, Scattering scattering) {
    if (!(scattering.narrow > 0.0f && path->reach > 0.0f) || path->depth >= CAUSTIC_MOST_DEPTH ||
        !scattering_reverses(surface, bsdf, light->direction))
        return 1.0f;
    float density = caster_density(caster_share(scene, surface, bsdf, light->direction), scattering.pdf,
                                   light_sharpness(scene, surface->position, light));
    return mix(1.0f, caustic_path_weight(path->reach * density), scattering_narrow_share(scattering));
}

// Adds the photons that have landed here. Returns the size of their cell, or 0 if this is no receiver. A path
// that may go on to see the backdrop must not gather the light that lies behind that. Past the first
// rough surface, the path's own noise hides that of a single photon.
INLINE float path_gather(PathStep *step, const Scene *scene, const Path *path, const Surface *surface,
                         const Bsdf *bsdf, Guidance guidance, Sampler sampler, float choice) {
    if (!scene_has_photons(scene) || !bsdf_is_rough(bsdf) ||
        (HAS_CLEAR_GLASS && alpha_is_soft(&scene->frame) && path->sight == SIGHT_CLEAR &&
         bsdf_transmits(bsdf)))
        return 0.0f;
    int level;
    float size = photon_cell_size(scene, surface->position, &level);
    Gatherer gatherer = {path->weight,
                         path->depth,
                         HAS(DISPERSION) && path->dispersed ? sampler_pair(sampler, PAIR_WAVELENGTH).x
                                                            : -1.0f,
                         path->reach,
                         path->stage == STAGE_SMOOTH ? -1.0f : choice,
                         guidance};
    float3 light = photons_gather(scene, surface, bsdf, gatherer, size, level, &step->lesson.merge);
    step->light += light_for_film(scene, light, 2);
    step->lesson.gathered = average(light);
    return size;
}

// A vertex that has gathered, in a cell of `size`, is a receiver. If photons can pass it, the receivers
// before it stay, and share each caustic with it.
INLINE void path_follow_caustic(const Scene *scene, Path *path, const Surface *surface, const Bsdf *bsdf,
                                const BsdfSample *sample, float size, float choice) {
    bool narrow = sample->pdf == 0.0f || choice < scattering_narrow_share(sample->scattering);
    bool passes = narrow && scattering_reverses(surface, bsdf, sample->direction);
    float earlier = passes ? path->reach : 0.0f;
    path->share = earlier > 0.0f ? earlier * caster_share(scene, surface, bsdf, sample->direction) : 0.0f;
    path->bsdf_pdf = sample->scattering.pdf;
    path->reach = reaches_joined(earlier, receiver_reach(scene, surface, bsdf, size, sample->direction,
                                                         passes ? path->bsdf_pdf : sample->pdf));
}

#endif
