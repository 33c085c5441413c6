// What the camera sees, without lighting: for denoisers, render passes, the debug views and picking.
#include "integrator/camera.cl"
#include "integrator/path.cl"

enum { MAX_GUIDE_BOUNCES = 8, MAX_GUIDE_HITS = 24 };

typedef struct Guide {
    float3 albedo, normal;
    float3 direct;  // emission and background at the first hit, which have no noise
    float4 surface; // as PASS_SURFACE
    float steps;    // of the first ray through the BVH
    FirstHit first;
    float3 motion; // of the first hit, to where it was in the last pose
    bool blended;  // the first hit is only partly there
} Guide;

// Whether to look on through this surface, and if so the sharpest way on: through it if light can pass.
INLINE bool guide_follows(const Bsdf *bsdf, float3 *direction, float3 *tint) {
    float sharp = 0.01f; // a GGX width whose blur is a few pixels
    if (!HAS(SPECULAR) || bsdf->alpha.x > sharp)
        return false;
    float3 in = mirrored(bsdf->out);
    if (bsdf_has(bsdf, LOBE_THIN) && bsdf->chances[LOBE_THIN] > 0.5f) {
        in = -bsdf->out;
    } else if (bsdf_has(bsdf, LOBE_GLASS) && bsdf->chances[LOBE_GLASS] > 0.5f) {
        if (largest(glass_fresnel(bsdf, bsdf->out.z)) < 0.5f)
            in = refract(bsdf->out, (float3)(0.0f, 0.0f, 1.0f), bsdf->glass_eta);
    } else if (bsdf->chances[LOBE_SPECULAR] + bsdf->chances[LOBE_COAT] < 0.9f ||
               largest(bsdf->albedo) < 0.2f) {
        return false;
    }
    *direction = unit(to_world(bsdf->basis, in));
    *tint *= bsdf->albedo;
    return true;
}

// A light seen in a mirror has no albedo, but its colour marks the same edges.
INLINE float3 albedo_of_light(float3 radiance) {
    return radiance / fmax(largest(radiance), 1.0f);
}

// The share of a surface's light that depends on the view.
INLINE float specular_share(const Bsdf *bsdf) {
    float share = bsdf->chances[LOBE_SPECULAR] + bsdf->chances[LOBE_COAT];
    if (bsdf_has(bsdf, LOBE_GLASS))
        share += bsdf->chances[LOBE_GLASS] * mix(0.5f, 1.0f, largest(glass_fresnel(bsdf, bsdf->out.z)));
    return share;
}

// Exactly zero for a surface that has not moved.
INLINE float3 surface_motion(const Scene *scene, const Surface *surface) {
    if (scene->frame.scene.last_transforms == NONE)
        return 0.0f;
    global const float *words = (global const float *)scene->attributes;
    global const float *last = words + scene->frame.scene.last_transforms + (size_t)12 * surface->instance;
    global const DeviceInstance *instance = scene->instances + surface->instance;
    MeshPoint point = surface->point;
    float3 shift = 0.0f;
    if (point.part->displacements != NONE) {
        global const float *shifts = words + point.part->displacements;
        shift = INTERPOLATE(point, vload3(point.vertices.x, shifts), vload3(point.vertices.y, shifts),
                            vload3(point.vertices.z, shifts));
    }
    float4 own = (float4)(transform_point(instance->to_object, surface->position), 1.0f);
    float motion[3];
    for (int row = 0; row < 3; row++)
        motion[row] =
            dot(vload4(row, last) - ROW(instance->to_world, row), own) + dot(vload4(row, last).xyz, shift);
    return VECTOR(motion);
}

// Blended surfaces are composited by their coverage. Met by chance, as paths meet them, they would put the
// colour's own noise into the guides, and a denoiser would take it for detail.
KERNEL_BODY void guide_trace(Guide *guide, const Scene *scene, Ray ray) {
    *guide = (Guide){(float3)(0.0f)};
    float3 forward = VECTOR(scene->frame.lens.forward), tint = 1.0f;
    float3 followed_normal = 0.0f; // of the latest mirror or glass, for a ray that then leaves the scene
    float slant = dot(ray.direction, forward),
          depth = dot(ray.origin - VECTOR(scene->frame.lens.eye), forward);
    float share = 1.0f; // that the blended surfaces so far let through
    uint flags = WALK_FROM_CAMERA | WALK_MEETS_BLENDED;
    Media media = 0;
    for (uint hits = 0, bounce = 0, rays = 0; is_finite(ray.origin + ray.direction); hits++) {
        Walk walk = walk_begin(scene, ray, FAR_AWAY, flags);
        uint steps = walk_to_surface(scene, &walk, FIND_CLOSEST, media);
        guide->steps = hits ? guide->steps : steps;
        if (walk.hit.triangle == NONE) {
            float3 radiance = environment_eval(scene, ray.direction).xyz;
            if (!(flags & WALK_FROM_CAMERA))
                radiance += area_lights_radiance(scene, ray, false, 0.0f);
            if (bounce)
                guide->albedo += share * tint * albedo_of_light(radiance);
            else if (!scene->frame.transparent)
                guide->direct += share * radiance;
            guide->normal += share * followed_normal;
            guide->surface.w += share;
            break;
        }
        Surface surface = surface_along(scene, walk.hit, ray);
        Boundary boundary = boundary_at(scene, &surface, media, ray.direction, &rays);
        float3 emission = surface_emission(scene, &surface, ray.direction);
        if (!(flags & WALK_FROM_CAMERA))
            emission += area_lights_radiance(scene, ray, true, surface.position);
        Bsdf bsdf;
        material_bsdf(&bsdf, scene, &surface, -ray.direction,
                      boundary.hidden ? 1.0f : boundary_eta(scene, &surface, boundary, 0.0f));
        tint *= media_transmittance(scene, boundary.before, walk.limit);
        depth += slant * walk.limit;
        bool last = hits == MAX_GUIDE_HITS || bounce == MAX_GUIDE_BOUNCES;
        float coverage = last ? 1.0f : material_coverage(scene, surface.material, surface.point);
        coverage = coverage > 0.999f ? 1.0f : coverage;
        float weight = share * coverage;
        if (hits == 0) {
            guide->first.depth = depth;
            guide->first.instance = surface.instance + 1;
            guide->blended = coverage < 1.0f;
        }
        if (bounce == 0) {
            guide->direct += weight * emission;
            guide->surface.yz +=
                weight * (float2)(saturate(-dot(bsdf.diffuse_normal, ray.direction)), specular_share(&bsdf));
        }
        if (share > 0.5f && share - weight <= 0.5f) { // history follows the surface that shows most
            guide->first.seen_depth = depth;
            guide->first.seen_id =
                hash(guide->first.seen_id + hash(surface.instance) + surface.material_index) | 1;
            if (bounce == 0)
                guide->motion = surface_motion(scene, &surface);
        }
        bool transmitted = true;
        if (coverage < 1.0f || last || material_is_unlit(surface.material) ||
            !guide_follows(&bsdf, &ray.direction, &tint)) {
            guide->albedo +=
                weight *
                fmin(tint * (bsdf.albedo + (bounce ? albedo_of_light(emission) : (float3)(0.0f))), 1.0f);
            guide->normal += weight * bsdf.diffuse_normal;
            guide->surface.xw +=
                weight * (float2)(HAS(SPECULAR) ? sqrt(bsdf.alpha.x) : 1.0f, largest(emission) > 0.0f);
            share -= weight;
            if (share < 1e-3f)
                break;
        } else {
            transmitted = bsdf_is_transmission(&bsdf, ray.direction);
            media = transmitted ? boundary.beyond : boundary.before;
            if (!transmitted ||
                surface_bounds_medium(&surface)) // behind a pane, a path is still the camera's
                flags = WALK_MEETS_BLENDED;
            followed_normal = bsdf.diffuse_normal;
            bounce++;
        }
        ray.origin = surface_departure(&surface, ray.direction, transmitted);
    }
}

// The depth and the instance of the surface that a path along this ray meets.
INLINE void first_hit_by_chance(FirstHit *first, const Scene *scene, Ray ray) {
    Walk walk = walk_begin(scene, ray, FAR_AWAY, WALK_FROM_CAMERA);
    walk_to_surface(scene, &walk, FIND_CLOSEST, 0);
    float3 forward = VECTOR(scene->frame.lens.forward);
    bool hit = walk.hit.triangle != NONE;
    first->depth = hit ? dot(ray.origin - VECTOR(scene->frame.lens.eye), forward) +
                             dot(ray.direction, forward) * walk.limit
                       : 0.0f;
    first->instance = hit ? surface_along(scene, walk.hit, ray).instance + 1 : 0;
}

// One work-item a pixel, with the very camera rays of the batch's paths. The sums' w hold the BVH steps
// (with albedo) and the number of samples (with the normal).
kernel void guides_gather(DECLARE(GUIDES_GATHER_PARAMETERS)) {
    Scene scene = SCENE_FROM_PARAMETERS;
    uint block = get_global_id(0) / BLOCK_PIXELS, inside = get_global_id(0) % BLOCK_PIXELS;
    if (block >= batch.count || watchdog->reports > frame.most_reports)
        return;
    scene.frame.most_reports =
        NONE; // these sums cannot be taken back, and the paths have shown that there is time
    FilmSample at = batch_sample(batch, tasks, frame.film_width, batch_slot(batch, block, 0, inside));
    if (!film_holds(&scene.frame, at.pixel))
        return;
    uint pixel = at.pixel.y * frame.film_width + at.pixel.x;
    float4 albedo = 0.0f, normal = 0.0f, direct = 0.0f, surface = 0.0f;
    if (at.sample) {
        albedo = albedo_sums[pixel];
        normal = normal_sums[pixel];
        direct = direct_sums[pixel];
        if (frame.neural)
            surface = surface_sums[pixel];
    }
    for (uint end = at.sample + batch.samples; at.sample < end; at.sample++) {
        Ray ray = camera_ray(&scene.frame, at);
        Guide guide;
        guide_trace(&guide, &scene, ray);
        if (is_finite(guide.albedo + guide.normal + guide.direct + guide.surface.xyz)) {
            albedo += (float4)(guide.albedo, guide.steps);
            normal.xyz += guide.normal;
            direct.xyz += guide.direct;
            surface += guide.surface;
        }
        normal.w += 1.0f;
        if (at.sample > 0)
            continue;
        if (HAS(ALPHA) && guide.blended)
            first_hit_by_chance(&guide.first, &scene, ray);
        first_hits[pixel] = guide.first;
        if (frame.neural && frame.scene.last_transforms != NONE)
            vstore3(guide.motion, pixel, motions);
    }
    albedo_sums[pixel] = albedo;
    normal_sums[pixel] = normal;
    direct_sums[pixel] = direct;
    if (frame.neural)
        surface_sums[pixel] = surface;
}

// The passes of PASS_GROUP_CENTRE, with one work-item for each pixel of the batch's blocks.
kernel void guides_centre(DECLARE(GUIDES_CENTRE_PARAMETERS)) {
    Scene scene = SCENE_FROM_PARAMETERS;
    if (get_global_id(0) == 0)
        watchdog->finished = 1;
    uint2 pixel = batch_sample(batch, 0, frame.film_width, get_global_id(0)).pixel;
    if (get_global_id(0) >= batch_slot_count(batch) || !film_holds(&scene.frame, pixel))
        return;
    float2 place = convert_float2(picture_pixel(&scene.frame, pixel)) + 0.5f;
    Ray ray = lens_ray(&scene.frame.lens, place / (float2)(frame.width, frame.height), 0.0f);
    Walk walk = walk_begin(&scene, ray, FAR_AWAY, WALK_FROM_CAMERA);
    if (is_finite(ray.origin + ray.direction))
        walk_to_surface(&scene, &walk, FIND_DOMINANT, 0);
    uint index = pixel.y * frame.film_width + pixel.x;
    if (walk.hit.triangle == NONE) {
        depths[index] = ids[index] = material_ids[index] = 0.0f;
        return;
    }
    Surface surface = surface_along(&scene, walk.hit, ray);
    depths[index] = frame.lens.near + dot(ray.direction, VECTOR(frame.lens.forward)) * walk.limit;
    ids[index] = surface.instance + 1;
    material_ids[index] = surface.material_index + 1;
}

// Looks each of a pass's ids up in a table that starts at id 1.
kernel void guides_mask(DECLARE(GUIDES_MASK_PARAMETERS)) {
    uint pixel = get_global_id(0);
    if (pixel >= pixel_count)
        return;
    uint id = (uint)ids[pixel];
    mask[pixel] = id > 0 && id <= table_size ? table[id - 1] : 0;
}

kernel void guides_pick(DECLARE(GUIDES_PICK_PARAMETERS)) {
    if (get_global_id(0) > 0)
        return;
    Scene scene = SCENE_FROM_PARAMETERS;
    Ray ray = lens_ray(&scene.frame.lens, (float2)(x, y), 0.0f);
    Walk walk = walk_begin(&scene, ray, FAR_AWAY, WALK_FROM_CAMERA);
    walk_to_surface(&scene, &walk, FIND_CLOSEST, 0);
    *result = (PickResult){.instance = NONE, .material = NONE};
    if (walk.hit.triangle == NONE)
        return;
    Surface surface = surface_along(&scene, walk.hit, ray);
    float3 p = surface.position;
    *result = (PickResult){{p.x, p.y, p.z},
                           dot(p - VECTOR(frame.lens.eye), VECTOR(frame.lens.forward)),
                           surface.instance,
                           surface.material_index};
}
