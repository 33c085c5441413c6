// Follows a bundle of paths in one work-item of a CPU: a bounce of all of them at a time.
#ifndef INTEGRATOR_PATH_BUNDLE_CL
#define INTEGRATOR_PATH_BUNDLE_CL

#include "film/accumulate.cl"
#include "geometry/bundle.cl"
#include "integrator/prefetch.cl"

#ifdef BUNDLES

// A path, and what it has gathered.
typedef struct Follower {
    Path path;
    Sampler sampler;
    Hit hit;
    Shadow shadow;
    float4 light;
    DirectLight direct;
} Follower;

typedef struct Bundle {
    Follower followers[BUNDLE_SIZE];
    Strand strands[BUNDLE_SIZE];
    uint rays;
} Bundle;

// Finds the hits of the paths that are alive. Those that hit nothing end, and leave the roll.
OUT_OF_LINE void bundle_trace(const Scene *scene, Bundle *bundle, Roll *alive) {
    uint count = alive->count, members[ROLL_ROOM];
    for (uint i = 0; i < count; i++) {
        const Path *path = &bundle->followers[alive->members[i]].path;
        bundle->strands[i].walk = walk_begin(scene, path->ray, FAR_AWAY, path_walk_flags(path));
    }
    bundle_finish(scene, bundle->strands, count, FIND_CLOSEST);
    Roll hits = {0, alive->members}, misses = {0, members};
    for (uint i = 0; i < count; i++) {
        uint member = hits.members[i];
        Follower *own = bundle->followers + member;
        own->hit =
            hit_or_cap(scene, own->path.ray, bundle->strands[i].walk.hit, own->path.media, &bundle->rays);
        roll_add(&hits, member, own->hit.triangle != NONE);
        roll_add(&misses, member, own->hit.triangle == NONE);
    }
    for (uint i = 0; i < misses.count; i++) {
        Follower *own = bundle->followers + misses.members[i];
        own->light += path_escape(scene, &own->path, own->sampler);
    }
    alive->count = hits.count;
    bundle->rays += count;
}

// Brings hits on one material together, so that shading's branches can be predicted.
INLINE void bundle_sort(const Scene *scene, const Bundle *bundle, const Roll *roll, uint *sorted) {
    enum { KINDS = 32 };
    uint places[KINDS] = {0}, kinds[BUNDLE_SIZE];
    for (uint i = 0; i < roll->count; i++) {
        kinds[i] = scene->triangles[bundle->followers[roll->members[i]].hit.triangle].material % KINDS;
        places[kinds[i]]++;
    }
    for (uint kind = 1; kind < KINDS; kind++)
        places[kind] += places[kind - 1];
    for (uint i = roll->count; i-- > 0;)
        sorted[--places[kinds[i]]] = roll->members[i];
}

// Advances the paths that are alive, and lists those that have a shadow ray. Prefetching runs three ahead.
OUT_OF_LINE void bundle_shade(const Scene *scene, Bundle *bundle, Roll *alive, Roll *shadowed) {
    uint count = alive->count, sorted[BUNDLE_SIZE];
    bundle_sort(scene, bundle, alive, sorted);
    alive->count = shadowed->count = 0;
    for (int i = -3; i < (int)count; i++) {
        if ((uint)(i + 3) < count)
            indices_prefetch(scene, bundle->followers[sorted[i + 3]].hit);
        if ((uint)(i + 2) < count)
            vertices_prefetch(scene, bundle->followers[sorted[i + 2]].hit);
        if ((uint)(i + 1) < count)
            texels_prefetch(scene, bundle->followers[sorted[i + 1]].hit);
        if (i < 0)
            continue;
        Follower *own = bundle->followers + sorted[i];
        PathStep step = path_advance(scene, &own->path, own->hit, own->sampler);
        bundle->rays += step.rays;
        own->light += step.light;
        if (step.bounce)
            own->direct = (DirectLight){own->light.xyz, step.bounce};
        own->shadow = step.shadow;
        roll_add(shadowed, sorted[i], step.shadow.length > 0.0f);
        roll_add(alive, sorted[i], step.alive);
    }
}

OUT_OF_LINE void bundle_shadow(const Scene *scene, Bundle *bundle, const Roll *shadowed) {
    for (uint i = 0; i < shadowed->count; i++) {
        const Shadow *shadow = &bundle->followers[shadowed->members[i]].shadow;
        bundle->strands[i].walk = walk_begin(scene, shadow->ray, shadow->length, 0);
    }
    bundle_finish(scene, bundle->strands, shadowed->count, FIND_BLOCKER);
    for (uint i = 0; i < shadowed->count; i++) {
        Follower *own = bundle->followers + shadowed->members[i];
        own->light += shadow_arrive(scene, own->shadow, &bundle->strands[i].walk, &bundle->rays);
    }
    bundle->rays += shadowed->count;
}

// Follows the batch's paths from slot `first` on. Returns the number of their rays.
OUT_OF_LINE uint bundle_follow(const Scene *scene, Batch batch, global const BlockTask *tasks, uint first,
                               global float4 *path_lights) {
    Bundle bundle;
    uint count = min((uint)BUNDLE_SIZE, batch_slot_count(batch) - first), lists[2][ROLL_ROOM];
    Roll alive = {0, lists[0]}, shadowed = {0, lists[1]};
    for (uint i = 0; i < count; i++) {
        FilmSample at = batch_sample(batch, tasks, scene->frame.film_width, first + i);
        bundle.followers[i] = (Follower){path_begin(camera_ray(&scene->frame, at)),
                                         film_sampler(&scene->frame, at), .direct = ALL_DIRECT};
        roll_add(&alive, i, film_holds(&scene->frame, at.pixel));
    }
    for (bundle.rays = 0; alive.count;) {
        bundle_trace(scene, &bundle, &alive);
        bundle_shade(scene, &bundle, &alive, &shadowed);
        bundle_shadow(scene, &bundle, &shadowed);
    }
    for (uint i = 0; i < count; i++) {
        path_lights[first + i] = bundle.followers[i].light;
        if (scene->frame.neural)
            direct_light_put(path_lights, batch, first + i, bundle.followers[i].direct);
    }
    return bundle.rays;
}

#endif
#endif
