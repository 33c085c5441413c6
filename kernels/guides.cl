// What the camera sees, without lighting: for denoisers, render passes, the debug views and picking.
#include "lib/camera.cl"
#include "lib/path.cl"

enum { MAX_GUIDE_BOUNCES = 8 };

typedef struct Guide {
    float3 albedo, normal;
    float3 direct; // emission and background at the first hit, which have no noise
    float steps;   // of the first ray through the BVH
    FirstHit first;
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

INLINE Guide guide_trace(const Scene *scene, Ray ray) {
    Guide guide = {(float3)(0.0f)};
    float3 forward = VECTOR(scene->frame.lens.forward), tint = 1.0f;
    float slant = dot(ray.direction, forward),
          depth = dot(ray.origin - VECTOR(scene->frame.lens.eye), forward);
    Media media = 0;
    for (uint bounce = 0, rays = 0; is_finite(ray.origin + ray.direction); bounce++) {
        Walk walk = walk_begin(scene, ray, FAR_AWAY, bounce ? 0 : WALK_FROM_CAMERA);
        uint steps = walk_finish(scene, &walk, FIND_CLOSEST);
        guide.steps = bounce ? guide.steps : steps;
        if (walk.hit.triangle == NONE) {
            float3 radiance = environment_eval(scene, ray.direction).xyz;
            if (bounce)
                guide.albedo = tint * albedo_of_light(radiance);
            else if (!scene->frame.transparent)
                guide.direct = radiance;
            break;
        }
        Surface surface = surface_at(scene, walk.hit, ray.direction);
        Boundary boundary = boundary_at(scene, &surface, media, ray.direction, &rays);
        float3 emission = surface_emission(scene, &surface, ray.direction);
        depth += slant * walk.limit;
        if (bounce == 0) {
            guide.first.depth = depth;
            guide.first.instance = surface.placement + 1;
            guide.direct = emission;
        }
        Bsdf bsdf;
        material_bsdf(&bsdf, scene, &surface, -ray.direction,
                      boundary.hidden ? 1.0f : boundary_eta(scene, &surface, boundary, 0.0f));
        tint *= media_transmittance(scene, boundary.before, walk.limit);
        guide.normal = bsdf.diffuse_normal;
        guide.first.seen_depth = depth;
        guide.first.seen_id =
            hash(guide.first.seen_id + hash(surface.placement) + surface.material_index) | 1;
        if (bounce == MAX_GUIDE_BOUNCES || material_is_unlit(surface.material) ||
            !guide_follows(&bsdf, &ray.direction, &tint)) {
            guide.albedo =
                fmin(tint * (bsdf.albedo + (bounce ? albedo_of_light(emission) : (float3)(0.0f))), 1.0f);
            break;
        }
        bool transmitted = bsdf_is_transmission(&bsdf, ray.direction);
        media = transmitted ? boundary.beyond : boundary.before;
        ray.origin = surface_departure(&surface, ray.direction, transmitted);
    }
    return guide;
}

// One work-item a pixel, with the very camera rays of the batch's paths. The sums' w hold the BVH steps
// (with albedo) and the number of samples (with the normal).
kernel void guides_gather(SCENE_PARAMETERS, Batch batch, global const BlockTask *tasks,
                          global float4 *albedo_sums, global float4 *normal_sums, global float4 *direct_sums,
                          global FirstHit *first_hits) {
    Scene scene = SCENE_FROM_PARAMETERS;
    uint block = get_global_id(0) / BLOCK_PIXELS, inside = get_global_id(0) % BLOCK_PIXELS;
    if (block >= batch.count || watchdog->laps > frame.most_laps)
        return;
    scene.frame.most_laps =
        NONE; // these sums cannot be taken back, and the paths have shown that there is time
    FilmSample at = batch_sample(batch, tasks, frame.film_width, batch_slot(batch, block, 0, inside));
    if (!film_holds(&scene.frame, at.pixel))
        return;
    uint pixel = at.pixel.y * frame.film_width + at.pixel.x;
    float4 albedo = 0.0f, normal = 0.0f, direct = 0.0f;
    if (at.sample) {
        albedo = albedo_sums[pixel];
        normal = normal_sums[pixel];
        direct = direct_sums[pixel];
    }
    for (uint end = at.sample + batch.samples; at.sample < end; at.sample++) {
        Guide guide = guide_trace(&scene, camera_ray(&scene.frame, at));
        if (is_finite(guide.albedo + guide.normal + guide.direct)) {
            albedo += (float4)(guide.albedo, guide.steps);
            normal.xyz += guide.normal;
            direct.xyz += guide.direct;
        }
        normal.w += 1.0f;
        if (at.sample == 0)
            first_hits[pixel] = guide.first;
    }
    albedo_sums[pixel] = albedo;
    normal_sums[pixel] = normal;
    direct_sums[pixel] = direct;
}

kernel void guides_pick(SCENE_PARAMETERS, float x, float y, global PickResult *result) {
    if (get_global_id(0) > 0)
        return;
    Scene scene = SCENE_FROM_PARAMETERS;
    Ray ray = lens_ray(&scene.frame.lens, (float2)(x, y), 0.0f);
    Hit hit = find_hit(&scene, ray, FAR_AWAY, WALK_FROM_CAMERA, FIND_CLOSEST);
    *result = (PickResult){.instance = NONE, .material = NONE};
    if (hit.triangle == NONE)
        return;
    Surface surface = surface_at(&scene, hit, ray.direction);
    float3 p = surface.position;
    *result = (PickResult){{p.x, p.y, p.z},
                           dot(p - VECTOR(frame.lens.eye), VECTOR(frame.lens.forward)),
                           surface.placement,
                           surface.material_index};
}
