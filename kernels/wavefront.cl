// The integrator for GPUs (Laine et al. 2013). A round traces all queued rays with a small kernel, and then
// shades the hits with a large one, which queues the next round's rays without gaps.
#include "lib/film.cl"
#include "lib/queues.cl"

kernel void wavefront_begin(Frame frame, Batch batch, global const BlockTask *tasks, global float4 *path_lights,
                            global float4 *paths, uint capacity, global RoundCounters *rounds) {
    uint slot = get_global_id(0);
    if (slot >= batch_slot_count(batch))
        return;
    FilmSample at = batch_sample(batch, tasks, frame.film_width, slot);
    if (!film_holds(&frame, at.pixel))
        return;
    Path path = path_begin(camera_ray(&frame, at));
    queue_put_path(paths, capacity, atomic_inc(&rounds->paths), &path, slot);
    path_lights[slot] = 0.0f;
}

// wavefront_round in integrator.c sets them in this order.
#define ROUND_PARAMETERS uint round, uint capacity, global RoundCounters *rounds, global const float4 *restrict paths, global float4 *restrict shadows, global float4 *restrict hits, global float4 *restrict path_lights, global uint *restrict pane_shadows

typedef struct RayQueues {
    global const float4 *paths, *shadows;
    global float4 *hits, *path_lights;
    global uint *pane_shadows;
    global RoundCounters *round;
    uint capacity;
} RayQueues;

// FIND_CLOSEST serves the path queue, and FIND_BLOCKER the shadow queue.
INLINE Walk queued_walk_begin(const Scene *scene, const RayQueues *queues, uint index, enum WalkGoal goal) {
    uint slot;
    if (goal == FIND_BLOCKER) {
        Shadow shadow = queue_get_shadow(queues->shadows, queues->capacity, index, &slot);
        return walk_begin(scene, shadow.ray, shadow.length, 0);
    }
    Path path = queue_get_path(queues->paths, queues->capacity, index, &slot);
    return walk_begin(scene, path.ray, FAR_AWAY, path_walk_flags(&path));
}

INLINE void queued_walk_end(const RayQueues *queues, const Walk *walk, uint index, enum WalkGoal goal) {
    if (goal == FIND_CLOSEST) {
        queues->hits[index] = hit_pack(walk->hit);
    } else if (walk->hit.triangle == NONE && HAS(THIN_TRANSMISSION) && walk->flags & WALK_MET_PANE) {
        queues->pane_shadows[atomic_inc(&queues->round->pane_shadows)] = index;
    } else if (walk->hit.triangle == NONE) {
        uint slot;
        Shadow shadow = queue_get_shadow(queues->shadows, queues->capacity, index, &slot);
        queues->path_lights[slot] += shadow.light;
    }
}

#if defined(DEVICE_NVIDIA) && TUNE_PERSISTENT
enum { WARP_SIZE = 32 };

INLINE uint warp_vote(bool condition) {
    uint lanes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }" : "=r"(lanes) : "r"((uint)condition));
    return lanes;
}

INLINE uint warp_first(uint value) {
    asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(value));
    return value;
}

// Persistent threads (Aila and Laine 2009): a warp replaces its finished rays once enough lanes are idle,
// and holds triangle tests back until enough lanes have one.
INLINE void trace_queue(const Scene *scene, const RayQueues *queues, uint count, global uint *taken, enum WalkGoal goal, local uint *fast) {
    uint lane = get_local_id(0) % WARP_SIZE, index = NONE;
    uint next = 0, end = 0; // the part of the queue that this warp has claimed
    bool drained = count == 0;
#if TUNE_LOCAL_STACK
    uint slow[STACK_SIZE];
    Stack stack = {fast, slow};
#elif TUNE_DISTANCE
    uint2 stack[STACK_SIZE];
#else
    uint stack[STACK_SIZE];
#endif
    Walk walk;
    walk.node = WALK_DONE;
    for (;;) {
        bool idle = walk.node == WALK_DONE;
        if (idle && index != NONE) {
            queued_walk_end(queues, &walk, index, goal);
            index = NONE;
        }
        uint idlers = warp_vote(idle);
        if (next == end && !drained) {
            next = min(warp_first(lane == 0 ? atomic_add(taken, TUNE_CHUNK) : 0), count);
            end = min(next + TUNE_CHUNK, count);
            drained = end == count;
        }
        uint mine = next + popcount(idlers & ((1u << lane) - 1));
        next = min(next + popcount(idlers), end);
        if (idle && mine < end) {
            index = mine;
            walk = queued_walk_begin(scene, queues, index, goal);
        }
        uint busy = popcount(warp_vote(walk.node != WALK_DONE));
        if (busy == 0)
            return;
        uint enough = drained && next == end ? 1 : TUNE_REFILL;
        while (busy >= enough) {
#pragma unroll
            for (int i = 0; i < TUNE_NODE_STEPS; i++)
                if (walk_is_at_node(&walk))
                    walk_node(scene, &walk, stack, goal);
            bool at_leaf = !walk_is_at_node(&walk) && walk.node != WALK_DONE;
            uint leaves = popcount(warp_vote(at_leaf));
            if (leaves * TUNE_LEAF_RATIO >= busy && at_leaf) {
                walk_leaf(scene, &walk, stack, goal);
#if TUNE_LEAF_STEPS == 2
                if (!walk_is_at_node(&walk) && walk.node != WALK_DONE)
                    walk_leaf(scene, &walk, stack, goal);
#endif
            }
            busy = popcount(warp_vote(walk.node != WALK_DONE));
        }
    }
}
#else
INLINE void trace_queue(const Scene *scene, const RayQueues *queues, uint count, global uint *taken, enum WalkGoal goal, local uint *fast) {
    for (uint index = get_global_id(0); index < count; index += get_global_size(0)) {
        Walk walk = queued_walk_begin(scene, queues, index, goal);
        walk_finish(scene, &walk, goal);
        queued_walk_end(queues, &walk, index, goal);
    }
}
#endif

// A path has at most one shadow ray in a round, so no two work-items add to the same light.
kernel void wavefront_trace(SCENE_PARAMETERS, ROUND_PARAMETERS) {
    Scene scene = SCENE_FROM_PARAMETERS;
    RayQueues queues = {paths, shadows, hits, path_lights, pane_shadows, rounds + round, capacity};
#if TUNE_LOCAL_STACK
    local uint memory[TUNE_LOCAL_STACK * TUNE_GROUP];
    local uint *fast = memory + get_local_id(0);
#else
    local uint *fast = 0;
#endif
    trace_queue(&scene, &queues, queues.round->paths, &queues.round->paths_taken, FIND_CLOSEST, fast);
    trace_queue(&scene, &queues, queues.round->shadows, &queues.round->shadows_taken, FIND_BLOCKER, fast);
}

kernel void wavefront_panes(SCENE_PARAMETERS, ROUND_PARAMETERS) {
    if (!HAS(THIN_TRANSMISSION))
        return;
    Scene scene = SCENE_FROM_PARAMETERS;
    uint count = rounds[round].pane_shadows, rays = 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
        uint slot;
        Shadow shadow = queue_get_shadow(shadows, capacity, pane_shadows[i], &slot);
        path_lights[slot] += shadow_through_panes(&scene, shadow, &rays);
    }
    if (rays)
        atomic_add(&rounds[round].extra_rays, rays);
}

kernel void wavefront_shade(SCENE_PARAMETERS, ROUND_PARAMETERS, global float4 *restrict next_paths, Batch batch, global const BlockTask *restrict tasks) {
    Scene scene = SCENE_FROM_PARAMETERS;
    uint count = rounds[round].paths;
    for (uint index = get_global_id(0); index < count; index += get_global_size(0)) {
        uint slot;
        Path path = queue_get_path(paths, capacity, index, &slot);
        Sampler sampler = film_sampler(&scene.frame, batch_sample(batch, tasks, frame.film_width, slot));
        PathStep step = path_advance(&scene, &path, hit_unpack(hits[index]), sampler);
        if (any(step.light != 0.0f))
            path_lights[slot] += step.light;
        if (step.shadow.length > 0.0f)
            queue_put_shadow(shadows, capacity, atomic_inc(&rounds[round + 1].shadows), &step.shadow, slot);
        if (step.alive)
            queue_put_path(next_paths, capacity, atomic_inc(&rounds[round + 1].paths), &path, slot);
        if (step.rays)
            atomic_add(&rounds[round].extra_rays, step.rays);
    }
}
