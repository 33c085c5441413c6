// Traces the wavefront's queued rays: plainly, or on NVIDIA with warps that refill themselves.
// It is a program of its own, to get a register limit of its own.
#include "integrator/queues.cl"
#include "integrator/warp.cl"

typedef struct RayQueues {
    global const PathRow *paths;
    global ShadowRow *shadows;
    global float4 *path_lights;
    global PaneRow *pane_shadows;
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
        queue_put_hit(queues->shadows, queues->capacity, index, walk->hit);
    } else if (walk->hit.triangle == NONE && walk_passed_panes(walk)) {
        PaneRow row = {.shadow = {.index = index, .span = {walk->pane_span.x, walk->pane_span.y}}};
        queues->pane_shadows[atomic_inc(&queues->round->pane_shadows)].bits = row.bits;
    } else if (walk->hit.triangle == NONE) {
        uint slot;
        Shadow shadow = queue_get_shadow(queues->shadows, queues->capacity, index, &slot);
        queues->path_lights[slot] += shadow.light;
    }
}

// A warp takes new rays once fewer of its lanes than this are busy. Camera rays are so alike that it is
// faster to keep them together to the end.
enum { REFILL_SCATTERED = 26, REFILL_CAMERA = 1 };

#ifdef DEVICE_NVIDIA
// Persistent threads (Aila and Laine 2009).
INLINE void trace_queue(const Scene *scene, const RayQueues *queues, uint count, global uint *taken,
                        enum WalkGoal goal, uint refill) {
    uint lane = get_local_id(0) % WARP_SIZE, index = NONE;
    uint next = 0, end = 0; // the part of the queue that this warp has claimed
    bool drained = count == 0;
    Candidate stack[STACK_SIZE];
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
            next = min(warp_first(lane == 0 ? atomic_add(taken, WARP_SIZE) : 0), count);
            end = min(next + WARP_SIZE, count);
            drained = end == count;
        }
        uint mine = next + lanes_before(idlers);
        next = min(next + popcount(idlers), end);
        if (idle && mine < end) {
            index = mine;
            walk = queued_walk_begin(scene, queues, index, goal);
        }
        uint busy = popcount(warp_vote(walk.node != WALK_DONE));
        if (busy == 0)
            return;
        uint enough = drained && next == end ? 1 : refill;
        // Steps are counted for the warp since it was filled, which costs less than counting each ray's.
        for (uint steps = 2; busy >= enough; steps += 2) {
#pragma unroll
            for (int i = 0; i < 2; i++)
                if (walk_is_at_node(&walk))
                    walk_node(scene, &walk, stack, goal);
#pragma unroll
            for (int i = 0; i < 2; i++)
                if (walk_is_at_leaf(&walk))
                    walk_leaf(scene, &walk, stack, goal);
            if (steps % REPORT_STEPS == 0 && walk.node != WALK_DONE)
                walk_report(scene, &walk, steps);
            busy = popcount(warp_vote(walk.node != WALK_DONE));
        }
    }
}
#else
INLINE void trace_queue(const Scene *scene, const RayQueues *queues, uint count, global uint *taken,
                        enum WalkGoal goal, uint refill) {
    for (uint index = get_global_id(0); index < count; index += get_global_size(0)) {
        Walk walk = queued_walk_begin(scene, queues, index, goal);
        walk_finish(scene, &walk, goal);
        queued_walk_end(queues, &walk, index, goal);
    }
}
#endif

// A path has at most one shadow ray in a round, so no two work-items add to the same light.
kernel void wavefront_trace(DECLARE(ROUND_PARAMETERS)) {
    Scene scene = SCENE_FROM_PARAMETERS;
    RayQueues queues = {paths, shadows, path_lights, pane_shadows, rounds + round, capacity};
    trace_queue(&scene, &queues, queues.round->paths, &queues.round->paths_taken, FIND_CLOSEST,
                round == 0 ? REFILL_CAMERA : REFILL_SCATTERED);
    trace_queue(&scene, &queues, queues.round->shadows, &queues.round->shadows_taken, FIND_BLOCKER,
                REFILL_SCATTERED);
}
