// The integrator for GPUs (Laine et al. 2013). A round traces all queued rays (wavefront_trace.cl), and then
// shades the hits, which queues the next round's rays without gaps.
#include "film/accumulate.cl"
#include "integrator/queues.cl"
#include "integrator/warp.cl"

// A group takes its places in the queue at once, since atomics on one counter take turns.
kernel void wavefront_begin(DECLARE(WAVEFRONT_BEGIN_PARAMETERS)) {
    local uint begun, first;
    uint slot = get_global_id(0);
    FilmSample at = batch_sample(batch, tasks, frame.film_width, min(slot, batch_slot_count(batch) - 1));
    bool begins = slot < batch_slot_count(batch) && film_holds(&frame, at.pixel);
    if (get_local_id(0) == 0)
        begun = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint rank = begins ? atomic_inc(&begun) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): this work-item has cleared it.
        first = atomic_add(&rounds->paths, begun);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!begins)
        return;
    Path path = path_begin(camera_ray(&frame, at));
    queue_put_path(paths, capacity, first + rank, &path, slot);
    path_lights[slot] = 0.0f;
    if (frame.neural)
        direct_light_put(path_lights, batch, slot, ALL_DIRECT);
}

kernel void wavefront_panes(DECLARE(ROUND_PARAMETERS)) {
    if (!HAS(THIN_TRANSMISSION))
        return;
    Scene scene = SCENE_FROM_PARAMETERS;
    uint count = rounds[round].pane_shadows, rays = 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
        uint slot;
        PaneRow row = {pane_shadows[i].bits};
        Shadow shadow = queue_get_shadow(shadows, capacity, row.shadow.index, &slot);
        path_lights[slot] += shadow_through_panes(&scene, shadow, VECTOR2(row.shadow.span), &rays);
    }
    if (rays)
        atomic_add(&rounds[round].extra_rays, rays);
}

// Replaces a queued hit by the cap that lies before it, if one does.
INLINE void queued_hit_cap(const Scene *scene, global const PathRow *paths, global ShadowRow *shadows,
                           uint capacity, uint index, global RoundCounters *round) {
    uint slot, rays = 0;
    Path path = queue_get_path(paths, capacity, index, &slot);
    Hit hit = hit_or_cap(scene, path.ray, queue_get_hit(shadows, capacity, index), path.media, &rays);
    queue_put_hit(shadows, capacity, index, hit);
    if (rays)
        atomic_add(&round->extra_rays, rays);
}

// Hits of one kind take much the same way through path_advance. The rare and slow kinds come first.
enum { HIT_KINDS = HAS(SPECULAR) ? 8 : 1 };

INLINE uint hit_kind(const Scene *scene, uint triangle) {
    if (HIT_KINDS == 1)
        return 0;
    global const DeviceMaterial *material = scene->materials + scene->triangles[triangle].material;
    uint flags = material->factors.flags, textured = slot_is_bound(material, SLOT_BASE_COLOR);
    if (flags & MATERIAL_MATTE)
        return 7 - textured;
    if (flags & (MATERIAL_MEDIUM | MATERIAL_PANE))
        return 0;
    if (HAS(CLEARCOAT) && material->factors.clearcoat > 0.0f)
        return 1;
    return material->factors.metallic > 0.0f ? 2 + textured : 5 - textured;
}

#ifdef UNIT_ITEMS
#define SHADE_GROUP_SIZE UNIT_ITEMS
#else
#define SHADE_GROUP_SIZE GROUP_SIZE
#endif

// A group first settles the paths that hit nothing and lists the others by kind, so that the long way through
// path_advance is taken by full warps that stay together.
kernel WHOLE_UNIT void wavefront_shade(DECLARE(WAVEFRONT_SHADE_PARAMETERS)) {
    enum { MOST = SHADE_PATHS_PER_ITEM * SHADE_GROUP_SIZE, FILLING_PATHS = 1 << 17 };
    Scene scene = SCENE_FROM_PARAMETERS;
    local uint listed[MOST], kind_counts[HIT_KINDS], taken;
    local ushort places[MOST]; // a hit's rank within its kind, above that kind
    uint count = rounds[round].paths, item = get_local_id(0), items = get_local_size(0), slot;
    // A short queue is spread over more groups.
    uint each = clamp(count / FILLING_PATHS, (uint)((count + get_global_size(0) - 1) / get_global_size(0)),
                      (uint)SHADE_PATHS_PER_ITEM);
    uint first = get_group_id(0) * items * each, span = min(count - min(first, count), items * each);
    for (uint kind = item; kind < HIT_KINDS; kind += items)
        kind_counts[kind] = 0;
    if (item == 0)
        taken = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = item; i < span; i += items) {
        uint index = first + i;
        if (scene_has_caps(&scene))
            queued_hit_cap(&scene, paths, shadows, capacity, index, rounds + round);
        uint triangle = queue_get_hit(shadows, capacity, index).triangle;
        if (triangle != NONE) {
            uint kind = hit_kind(&scene, triangle);
            places[i] = atomic_inc(kind_counts + kind) * HIT_KINDS + kind;
        } else {
            places[i] = USHRT_MAX;
            Path path = queue_get_path(paths, capacity, index, &slot);
            FilmSample at = batch_sample(batch, tasks, frame.film_width, slot);
            path_lights[slot] += path_escape(&scene, &path, film_sampler(&scene.frame, at));
        }
    }
    barrier(HAS(SECTIONS) ? CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
    uint listed_count = 0, rays = 0;
    for (uint kind = 0; kind < HIT_KINDS && span; kind++)
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): another work-item has cleared it.
        listed_count += kind_counts[kind];
    for (uint i = item; i < span; i += items) {
        if (places[i] == USHRT_MAX)
            continue;
        uint place = places[i] / HIT_KINDS, own = places[i] % HIT_KINDS;
#pragma unroll
        for (uint kind = 0; kind + 1 < HIT_KINDS; kind++)
            place += kind < own ? kind_counts[kind] : 0;
        listed[place] = first + i;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // Kinds differ in cost, so whoever is done first takes the next hits.
    for (uint i = item; warp_any(i < listed_count); i = items + atomic_inc(&taken)) {
        Path path;
        PathStep step = {(float4)(0.0f)};
        if (i < listed_count) {
            Hit hit = queue_get_hit(shadows, capacity, listed[i]);
            path = queue_get_path(paths, capacity, listed[i], &slot);
            Sampler sampler = film_sampler(&scene.frame, batch_sample(batch, tasks, frame.film_width, slot));
            step = path_advance(&scene, &path, hit, sampler);
        }
        uint2 next = counters_take(&rounds[round + 1].paths, step.alive, step.shadow.length > 0.0f);
        if (any(step.light != 0.0f))
            path_lights[slot] += step.light;
        if (step.bounce)
            direct_light_put(path_lights, batch, slot, (DirectLight){path_lights[slot].xyz, step.bounce});
        if (step.shadow.length > 0.0f)
            queue_put_shadow(shadows, capacity, next.y, &step.shadow, slot);
        if (step.alive)
            queue_put_path(next_paths, capacity, next.x, &path, slot);
        rays += step.rays;
    }
    if (rays)
        atomic_add(&rounds[round].extra_rays, rays);
}
