// The integrator for CPUs. A work-item follows a bundle of paths where the compiler offers AVX2, and
// otherwise one.
#include "film/accumulate.cl"
#include "integrator/path_bundle.cl"

#ifdef BUNDLES
// The host knows nothing of bundles, and launches a work-item for each path. Most have nothing to do.
kernel void trace_paths(DECLARE(TRACE_PATHS_PARAMETERS)) {
    uint slot = get_global_id(0);
    if (slot >= batch_slot_count(batch) || slot % BUNDLE_SIZE)
        return;
    Scene scene = SCENE_FROM_PARAMETERS;
    rays_count(ray_counters, bundle_follow(&scene, batch, tasks, slot, path_lights));
}
#else
// Returns the number of its rays.
KERNEL_BODY uint path_follow(const Scene *scene, FilmSample at, float4 *all, DirectLight *direct) {
    Sampler sampler = film_sampler(&scene->frame, at);
    Path path = path_begin(camera_ray(&scene->frame, at));
    float4 light = 0.0f;
    uint rays = 0;
    for (bool alive = true; alive;) {
        Hit hit = path_trace(scene, &path, &rays);
        if (hit.triangle == NONE) {
            light += path_escape(scene, &path, sampler);
            break;
        }
        PathStep step = path_advance(scene, &path, hit, sampler);
        rays += step.rays;
        light += step.light;
        if (step.bounce)
            *direct = (DirectLight){light.xyz, step.bounce};
        if (step.shadow.length > 0.0f)
            light += shadow_trace(scene, step.shadow, &rays);
        alive = step.alive;
    }
    *all = light;
    return rays;
}

kernel void trace_paths(DECLARE(TRACE_PATHS_PARAMETERS)) {
    Scene scene = SCENE_FROM_PARAMETERS;
    uint slot = get_global_id(0);
    if (slot >= batch_slot_count(batch))
        return;
    FilmSample at = batch_sample(batch, tasks, frame.film_width, slot);
    if (!film_holds(&scene.frame, at.pixel))
        return;
    float4 light;
    DirectLight direct = ALL_DIRECT;
    rays_count(ray_counters, path_follow(&scene, at, &light, &direct));
    path_lights[slot] = light;
    if (frame.neural)
        direct_light_put(path_lights, batch, slot, direct);
}
#endif
