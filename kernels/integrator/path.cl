// One step of a path: all that happens between two traced rays. Both integrators call path_advance.
#ifndef INTEGRATOR_PATH_CL
#define INTEGRATOR_PATH_CL

#include "geometry/caps.cl"
#include "integrator/path_caustics.cl"
#include "integrator/roulette.cl"
#include "integrator/scatter.cl"

// A path's first diffuse or glossy bounce, from its first rough surface to the next hit. The neural denoiser
// learns from it where indirect light comes from, and where surfaces shade each other.

// The direction and the closeness, in a byte each. Closeness falls from 1 to 0 as the bounce's length grows
// from none to 1,023 pixels. The result is never 0.
INLINE uint bounce_pack(const Frame *frame, Ray ray, float3 end) {
    float pixel = 2.0f * frame->lens.half_height / frame->height;
    if (!frame->lens.orthographic)
        pixel *= magnitude(ray.origin - VECTOR(frame->lens.eye));
    float closeness = saturate(1.0f - 0.1f * native_log2(1.0f + magnitude(end - ray.origin) / pixel));
    return as_uint(convert_uchar4((float4)(127.0f * ray.direction + 128.0f, 255.0f * closeness) + 0.5f));
}

INLINE float4 bounce_unpack(uint bits) {
    float4 bytes = convert_float4(as_uchar4(bits));
    return (float4)((bytes.xyz - 128.0f) * (1.0f / 127.0f), bytes.w * (1.0f / 255.0f));
}

enum { FACETED_FROM_DEPTH = 24 };

// For a kernel that traces its own rays.
INLINE Hit path_trace(const Scene *scene, const Path *path, uint *rays) {
    Hit hit = find_hit(scene, path->ray, FAR_AWAY, path_walk_flags(path), FIND_CLOSEST);
    *rays += 1;
    return hit_or_cap(scene, path->ray, hit, path->media, rays);
}

INLINE void rays_count(global uint *counters, uint rays) {
    atomic_add(counters + get_group_id(0) % RAY_COUNTERS * RAY_COUNTER_STRIDE, rays);
}

// The power heuristic, in a form that cannot overflow.
INLINE float mis_weight(float pdf, float other_pdf) {
    return 1.0f / (1.0f + square(other_pdf / pdf));
}

INLINE bool path_is_caught(const Path *path) {
    return HAS(SHADOW_CATCHER) && HAS(SOFT_ALPHA) && path->sight == SIGHT_CAUGHT;
}

// The area lights that the path's ray passes through; `ends` and `end` are as in area_light_distance. The
// camera does not see them.
INLINE float4 path_meet_area_lights(const Scene *scene, const Path *path, bool ends, float3 end) {
    float4 sum = 0.0f;
    for (uint i = 0; i < area_light_count(scene) && path->depth > 0 && !path_is_caught(path); i++) {
        global const AreaLight *light = scene->area_lights + i;
        float distance = area_light_distance(light, path->ray, ends, end);
        if (distance <= 0.0f)
            continue;
        float3 radiance = VECTOR(light->radiance) * media_transmittance(scene, path->media, distance);
        if (path->pdf > 0.0f)
            radiance *=
                mis_weight(path->pdf, area_light_pdf(scene, path_receiver(path), light, path->ray.direction,
                                                     path->travelled + distance));
        radiance *= path_caustic_weight(scene, path, CHOICE_AREA, average(VECTOR(light->radiance)));
        sum += light_for_film(scene, path->weight * radiance, path->depth);
    }
    return sum;
}

// The share of the backdrop in what the path's ray sees, unless it hits something other than a catcher.
INLINE float path_backdrop_share(const Scene *scene, const Path *path, Sampler sampler) {
    if (!scene->frame.transparent)
        return 0.0f;
    if (path->depth == 0 || path_is_caught(path))
        return 1.0f;
    return HAS_CLEAR_GLASS && path->sight == SIGHT_CLEAR
               ? backdrop_share(&scene->frame, sampler, path->ray.direction)
               : 0.0f;
}

// Before a backdrop no channel is quite zero, so that path_backdrop_weight can take the tint out again.
INLINE float3 path_tint(const Scene *scene, Sampler sampler) {
    return wavelength_color(sampler_pair(sampler, PAIR_WAVELENGTH).x) +
           (alpha_is_soft(&scene->frame) ? 1e-6f : 0.0f);
}

// The path's weight as it would be in air and in white light: all wavelengths see the same backdrop.
INLINE float3 path_backdrop_weight(const Scene *scene, const Path *path, Sampler sampler) {
    if (path->depth == 0 || path_is_caught(path))
        return path->weight;
    float3 weight = path->weight * square(media_ior(scene, path->media, 0.0f));
    return HAS(DISPERSION) && path->dispersed ? weight / path_tint(scene, sampler) : weight;
}

INLINE float4 path_meet_environment(const Scene *scene, const Path *path) {
    float4 light = environment_eval(scene, path->ray.direction);
    float weight = path->pdf > 0.0f
                       ? mis_weight(path->pdf, environment_light_pdf(scene, path_receiver(path),
                                                                     path->ray.direction, light.w))
                       : 1.0f;
    weight *= path_caustic_weight(scene, path, CHOICE_MAP, light.w);
    return light_for_film(scene, path->weight * light.xyz * weight, path->depth);
}

INLINE float4 path_escape(const Scene *scene, const Path *path, Sampler sampler) {
    float share = path_backdrop_share(scene, path, sampler);
    float4 light = share < 1.0f ? path_meet_environment(scene, path) : (float4)(0.0f);
    if (share > 0.0f)
        light = (1.0f - share) * light +
                share * backdrop_light(&scene->frame, path_backdrop_weight(scene, path, sampler));
    return light + path_meet_area_lights(scene, path, false, 0.0f);
}

INLINE float3 surface_emission(const Scene *scene, const Surface *surface, float3 direction) {
    float cosine = dot(surface->face_normal, direction);
    return material_emission(scene, surface->material, surface->point, surface->front ? -cosine : cosine);
}

INLINE float4 path_meet_emitter(const Scene *scene, const Path *path, const Surface *surface) {
    float3 emission = surface_emission(scene, surface, path->ray.direction);
    if (largest(emission) <= 0.0f)
        return 0.0f;
    if (path->pdf > 0.0f)
        emission *= mis_weight(path->pdf,
                               emitter_light_pdf(scene, path_receiver(path), surface, path->ray.direction));
    if (path_is_caustic(path) && emitter_trail(scene, surface) != NONE)
        emission *= path_caustic_weight(scene, path, CHOICE_CLUSTERS,
                                        average(VECTOR(surface->material->factors.emissive)));
    return light_for_film(scene, path->weight * emission, path->depth);
}

// Goes straight on through a surface. This is no scattering event, and shadow rays pass panes likewise.
INLINE bool path_cross(Path *path, const Surface *surface) {
    float3 origin = surface_departure(surface, path->ray.direction, true);
    path->travelled += dot(origin - path->ray.origin, path->ray.direction);
    path->ray.origin = origin;
    return path->crossings++ < MAX_CROSSINGS && largest(path->weight) > 0.0f && is_finite(origin);
}

// The wavelength at this boundary. The first dispersive one tints the path with that wavelength's colour.
INLINE float path_wavelength(const Scene *scene, Path *path, Sampler sampler, Boundary boundary) {
    if (!media_disperse(scene, boundary.before) && !media_disperse(scene, boundary.beyond))
        return 0.0f;
    if (!path->dispersed)
        path->weight *= path_tint(scene, sampler);
    path->dispersed = true;
    return wavelength_of(sampler_pair(sampler, PAIR_WAVELENGTH).x);
}

// Whether the path still sees the backdrop after it scatters this way: through glass, or about inside it.
INLINE bool path_stays_clear(const Scene *scene, const Path *path, const Bsdf *bsdf, Boundary boundary,
                             bool transmitted) {
    return HAS_CLEAR_GLASS && alpha_is_soft(&scene->frame) && path->sight == SIGHT_CLEAR &&
           !bsdf_has(bsdf, LOBE_TRANSLUCENT) &&
           (transmitted || (boundary.before && bsdf_has(bsdf, LOBE_GLASS)));
}

// Next-event estimation. Leaves the step with no shadow ray if the light adds nothing.
INLINE void path_sample_light(PathStep *step, const Scene *scene, const Path *path, const Surface *surface,
                              const Bsdf *bsdf, Boundary boundary, Receiver receiver, Guidance guidance,
                              float2 u, float choice, Sampler sampler) {
    LightSample sample = light_sample(scene, receiver, u, choice);
    if (!(sample.pdf > 0.0f))
        return;
    Scattering scattering = bsdf_eval(bsdf, sample.direction);
    float weight = sample.sizeless
                       ? 1.0f
                       : mis_weight(sample.pdf, scatter_pdf(guidance, sample.direction, scattering.pdf));
    if (HAS(CAUSTICS))
        weight *= path_caustic_shadow_weight(scene, path, surface, bsdf, &sample, scattering);
    if (HAS(GUIDING))
        weight /= step->lesson.shadow_survival;
    step->lesson.light_choice = sample.choice;
    step->lesson.light_chance = sample.choice_chance;
    float3 light = path->weight * scattering.value * sample.radiance * (weight / sample.pdf);
    if (!(largest(light) > 0.0f))
        return;
    bool transmitted = bsdf_is_transmission(bsdf, sample.direction);
    if (sample.distant && !sample.sizeless && path_stays_clear(scene, path, bsdf, boundary, transmitted))
        light *= 1.0f - backdrop_share(&scene->frame, sampler, sample.direction);
    Media media = transmitted ? boundary.beyond : boundary.before;
    Shadow *shadow = &step->shadow;
    *shadow = shadow_towards(surface, &sample, transmitted);
    if (!sample.distant)
        light *= media_transmittance(scene, media, shadow->length);
    shadow->light = light_for_film(scene, light, path->depth + 1);
    if (scene_has_caps(scene) &&
        find_cap(scene, shadow->ray, shadow->length, media, &step->rays).triangle != NONE)
        shadow->length = 0.0f;
}

INLINE bool path_meets_catcher(const Scene *scene, const Path *path, const Surface *surface,
                               Sampler sampler) {
    if (!HAS(SHADOW_CATCHER) || !(surface->material->factors.flags & MATERIAL_SHADOW_CATCHER) ||
        scene->frame.backdrop.real_ground || path_is_caught(path))
        return false;
    float share = path_backdrop_share(scene, path, sampler);
    return share > 0.0f && path_pair(path, sampler, PAIR_ROULETTE).y < share;
}

// The backdrop shows unless a shadow ray is blocked. For soft alpha it matters what blocks it, and how far
// off, so the path itself goes that way.
INLINE void path_catch(PathStep *step, const Scene *scene, Path *path, const Surface *surface,
                       Sampler sampler) {
    const Frame *frame = &scene->frame;
    float3 weight = path_backdrop_weight(scene, path, sampler);
    float fade = catcher_fade(frame, sampler);
    step->light += fade * backdrop_light(frame, weight);
    if (fade == 1.0f)
        return;
    Shadow shadow = shadow_for_catcher(scene, surface, sampler);
    if (alpha_is_soft(frame)) {
        *path = (Path){shadow.ray, (1.0f - fade) * weight, shadow.length, .depth = 1, .sight = SIGHT_CAUGHT};
        step->alive = shadow.length > 0.0f;
    } else {
        step->shadow = shadow;
        step->shadow.light = (1.0f - fade) * backdrop_light(frame, weight);
    }
}

// Takes a catcher's ray on through a face that lies `distance` along it. Shadows stay grey.
INLINE bool caught_path_cross(const Scene *scene, Path *path, const Surface *surface, const Bsdf *bsdf,
                              Boundary boundary, float distance) {
    path->weight *=
        catcher_transmittance(bsdf) * average(media_transmittance(scene, boundary.before, distance));
    path->media = boundary.beyond;
    path->pdf -= distance;
    return path_cross(path, surface);
}

// For a ray that hit something; path_escape is for the others.
INLINE PathStep path_advance(const Scene *scene, Path *path, Hit hit, Sampler sampler) {
    PathStep step = {(float4)(0.0f)};
    bool last = path->depth >= scene->frame.bounces;
    if (last && !HAS(EMITTERS) && !HAS(AREA_LIGHTS) && !HAS(THIN_TRANSMISSION) && !HAS(VOLUME) &&
        !HAS(SHADOW_CATCHER))
        return step;
    Surface surface = surface_along(scene, hit, path->ray);
    step.light = path_meet_area_lights(scene, path, true, surface.position);
    if (path_meets_catcher(scene, path, &surface, sampler)) {
        path_catch(&step, scene, path, &surface, sampler);
        return step;
    }
    bool caught = path_is_caught(path);
    float distance = magnitude(surface.position - path->ray.origin);
    if (caught) {
        float spared = distance >= path->pdf ? 1.0f
                       : path->crossings     ? 0.0f
                                             : catcher_falloff(&scene->frame, distance);
        step.light = spared * backdrop_light(&scene->frame, path->weight);
        path->weight *= 1.0f - spared;
        if (!HAS_CLEAR_GLASS || spared == 1.0f)
            return step;
    }
    Boundary boundary = boundary_at(scene, &surface, path->media, path->ray.direction, &step.rays);
    if (!caught) {
        path->weight *= media_transmittance(scene, boundary.before, distance);
        step.light += path_meet_emitter(scene, path, &surface);
    }
    if (boundary.hidden && !caught) {
        path->media = boundary.beyond;
        path->pdf = path->share = 0.0f; // it does stop shadow rays
        step.alive = path_cross(path, &surface);
        return step;
    }
    bool pane = HAS(THIN_TRANSMISSION) && surface.material->factors.flags & MATERIAL_PANE && !surface.piece;
    if (material_is_unlit(surface.material) || (last && !pane && !caught))
        return step;

    // Smooth normals on a coarse solid can hold light in total reflection for ever; its true faces cannot.
    if (surface_bounds_medium(&surface) && path->depth >= FACETED_FROM_DEPTH)
        surface.normal = surface.face_normal;
    Bsdf bsdf;
    float wavelength =
        surface_bounds_medium(&surface) && !caught ? path_wavelength(scene, path, sampler, boundary) : 0.0f;
    material_bsdf(&bsdf, scene, &surface, -path->ray.direction,
                  boundary_eta(scene, &surface, boundary, wavelength));
    if (HAS_CLEAR_GLASS && caught) {
        step.alive = caught_path_cross(scene, path, &surface, &bsdf, boundary, distance);
        return step;
    }
    Receiver receiver = {surface.position, bsdf_transmits(&bsdf) ? (float3)(0.0f) : bsdf.diffuse_normal};
    Lesson *lesson = &step.lesson;
    float2 lots = HAS(GUIDING) || HAS(CAUSTICS) ? path_pair(path, sampler, PAIR_LEARNT) : (float2)(0.0f);
    float gathered_size = 0.0f;
    BsdfSample sample = {path->ray.direction, bsdf_pane_transmittance(&bsdf), 0.0f, LOBE_THIN};
    if (!last) {
        receiver.cell = guide_find(scene, surface.position, surface.face_normal);
        *lesson = (Lesson){surface.position, surface.face_normal, receiver.cell,
                           average(path->weight * (bsdf.albedo + 0.01f)), bsdf_wide_share(&bsdf)};
        path_plan(scene, path, lesson);
        Guidance guidance = guidance_at(scene, receiver.cell, surface.face_normal, &bsdf);
        gathered_size = path_gather(&step, scene, path, &surface, &bsdf, guidance, sampler,
                                    fraction_of(hash(as_uint(lots.x) ^ as_uint(lots.y) << 8)));
        float2 choices = path_pair(path, sampler, PAIR_CHOICES);
        if (bsdf_is_rough(&bsdf) && (!HAS(GUIDING) || lots.x < lesson->shadow_survival))
            path_sample_light(&step, scene, path, &surface, &bsdf, boundary, receiver, guidance,
                              path_pair(path, sampler, PAIR_LIGHT), choices.x, sampler);
        sample = scatter_sample(&bsdf, guidance, path_pair(path, sampler, PAIR_SCATTER), choices.y);
    }
    path->weight *= sample.weight;
    bool transmitted = bsdf_is_transmission(&bsdf, sample.direction);
    path->media = transmitted ? boundary.beyond : boundary.before;
    if (pane && sample.lobe == LOBE_THIN && sample.pdf == 0.0f) {
        step.alive = path_cross(path, &surface);
        return step;
    }
    if (path->stage != STAGE_SMOOTH &&
        (sample.pdf == 0.0f || scattering_narrow_share(sample.scattering) > 0.5f))
        lesson->cast = average(path->weight);
    if (scene_has_photons(scene))
        path_follow_caustic(scene, path, &surface, &bsdf, &sample, gathered_size, lots.y);
    if (scene->frame.neural && path->stage == STAGE_DIRECT)
        step.bounce = bounce_pack(&scene->frame, path->ray, surface.position);
    path->stage += path->stage == STAGE_DIRECT || (path->stage == STAGE_SMOOTH && bsdf_is_rough(&bsdf));
    path->ray = (Ray){surface_departure(&surface, sample.direction, transmitted), sample.direction};
    if (HAS_CLEAR_GLASS && !path_stays_clear(scene, path, &bsdf, boundary, transmitted))
        path->sight = SIGHT_TURNED;
    path->pdf = sample.pdf;
    path->normal = receiver.normal;
    path->cell = receiver.cell;
    path->travelled = 0.0f;
    step.alive = path_survives(scene, path, sampler, &lesson->survival) &&
                 is_finite(path->ray.origin + path->ray.direction);
    path->depth++;
    return step;
}

#endif
