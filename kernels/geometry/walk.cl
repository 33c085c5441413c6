// BVH traversal in single steps, so that one loop can run a ray to its end and another can refill a warp.
#ifndef GEOMETRY_WALK_CL
#define GEOMETRY_WALK_CL

#include "geometry/coincident.cl"
#include "geometry/intersect.cl"
#include "geometry/sections.cl"
#include "material/texture.cl"

// Always a constant at the call, so each use compiles to a loop of its own.
enum WalkGoal {
    FIND_CLOSEST,
    FIND_BLOCKER,  // anything but a pane
    FIND_PANE,     // the closest
    FIND_TOUCHING, // the closest face that can lie against a medium's boundary
    FIND_DOMINANT, // the closest whose coverage is a half or more, so that chance plays no part
    FIND_MEDIUM,   // the closest face of a medium's solid; the lowest bit of its distance is set for a front
};

// The goals that look for the face that a ray sees.
INLINE bool goal_is_seen(enum WalkGoal goal) {
    return goal == FIND_CLOSEST || goal == FIND_DOMINANT;
}

enum WalkFlag {
    WALK_FROM_CAMERA = 1,   // FIND_CLOSEST and FIND_DOMINANT: does not see the backs of single-sided surfaces
    WALK_LEAVING = 2,       // FIND_TOUCHING: from a back face of a medium, not a front one
    WALK_MEETS_BLENDED = 4, // stops at a blended surface always, not just by the chance of its coverage
};

typedef struct Hit {
    uint triangle; // NONE for a miss
    uint instance; // that the walk was in
    float2 weights;
} Hit;

typedef struct Walk {
    Probe probe; // in the space of the current instance
    Ray world_ray;
    float start, limit; // of the search
    float2 span;        // where geometry is left by the sections; the ground counts outside it too
    uint node;          // the next child to visit, or one of the two marks
    uint instance;      // NONE in the top tree
    int pending;        // entries on the stack
    uint flags;
    Hit hit;
    float2 pane_span; // FIND_BLOCKER: distances of the nearest and the farthest pane passed, if y is above 0
    float slack;      // above 0 if the hit has a stacking: a face this much nearer or farther may lie on it
    bool front;       // of such a hit
} Walk;

#define WALK_DONE 0xffffffffu
#define WALK_LEAVE_INSTANCE 0xfffffffeu

// The most that one node, and one tree, leave on the stack; a wide tree is no deeper than its narrow one. And
// the most nodes in a row, during which a GPU's other lanes would wait with their triangles.
#ifdef WIDE_NODES
enum { NODE_PENDING = 7, TREE_PENDING = NODE_PENDING * BVH_MAX_PENDING, NODE_RUN = REPORT_STEPS };
#else
enum { NODE_PENDING = 4, TREE_PENDING = BVH_MAX_PENDING, NODE_RUN = 1 };
#endif
enum { STACK_SIZE = (HAS(INSTANCES) ? 2 : 1) * (TREE_PENDING + 1) + NODE_PENDING + 1 };

typedef struct Candidate {
    uint child;
    int entry; // its distance, or MISSED
} __attribute__((aligned(8))) Candidate;

// FIND_BLOCKER never shortens its ray, so it keeps only the children, in half the memory.
typedef Candidate *Stack;

INLINE bool walk_hides_backs(uint flags) {
    return HAS(SINGLE_SIDED) && flags & WALK_FROM_CAMERA;
}

// The search is narrowed to the span, unless something outside it may matter.
INLINE Walk walk_begin_within(const Scene *scene, Ray ray, float limit, uint flags, float2 span) {
    bool narrowed = scene_has_sections(scene) && !scene->frame.scene.has_ground;
    return (Walk){.probe = probe_create(ray),
                  .world_ray = ray,
                  .start = narrowed && !walk_hides_backs(flags) ? 0.999f * span.x : 0.0f,
                  .limit = narrowed ? fmin(limit, span.y) : limit,
                  .span = span,
                  .instance = scene->frame.scene.flat_instance,
                  .flags = flags,
                  .hit = {NONE, NONE},
                  .pane_span = (float2)(FAR_AWAY, 0.0f)};
}

INLINE Walk walk_begin(const Scene *scene, Ray ray, float limit, uint flags) {
    return walk_begin_within(scene, ray, limit, flags, sections_span(scene, ray));
}

INLINE uint leaf_first(uint leaf) {
    return (leaf & ~BVH_LEAF) >> BVH_LEAF_COUNT_BITS;
}

INLINE float walk_start(const Walk *walk) {
    return HAS(SECTIONS) ? walk->start : 0.0f;
}

INLINE float walk_reach(const Walk *walk, enum WalkGoal goal) {
    return HAS(COINCIDENT) && goal_is_seen(goal) ? walk->limit + walk->slack : walk->limit;
}

// Skips children that lie beyond a hit found since they were pushed.
INLINE void walk_pop(Walk *walk, Stack stack, enum WalkGoal goal) {
    walk->node = WALK_DONE;
    while (walk->pending > 0) {
        walk->pending--;
        if (goal == FIND_BLOCKER) {
            walk->node = ((uint *)stack)[walk->pending];
            break;
        }
        Candidate next = stack[walk->pending];
        if (next.entry <= as_int(walk_reach(walk, goal))) {
            walk->node = next.child;
            break;
        }
    }
}

INLINE void walk_push(Walk *walk, Stack stack, Candidate candidate, enum WalkGoal goal) {
    if (goal == FIND_BLOCKER)
        ((uint *)stack)[walk->pending++] = candidate.child;
    else
        stack[walk->pending++] = candidate;
}

INLINE bool walk_is_at_node(const Walk *walk) {
    return walk->node < BVH_LEAF;
}

INLINE bool walk_is_at_leaf(const Walk *walk) {
    return !walk_is_at_node(walk) && walk->node != WALK_DONE;
}

INLINE bool walk_passed_panes(const Walk *walk) {
    return HAS(THIN_TRANSMISSION) && walk->pane_span.y > 0.0f;
}

#ifdef WIDE_NODES
INLINE uint lowest_bit(uint bits) {
    return popcount(~bits & (bits - 1));
}

// A branch on the kind of child could not be predicted, so a mask chooses.
INLINE void child_prefetch(const Scene *scene, uint child) {
    uintptr_t node = (uintptr_t)((global const WideNode *)scene->nodes + child),
              leaf = (uintptr_t)(scene->triangles + leaf_first(child)), is_leaf = (long)as_int(child) >> 31;
    lines_prefetch((global const void *)(node + ((leaf - node) & is_leaf)), sizeof(WideNode) / 64);
}

// A walk mostly waits for memory, so it asks for a node or a leaf as soon as it knows that it may need it.
INLINE Candidate candidate_fetch(const Scene *scene, uint child, int entry) {
    child_prefetch(scene, child);
    return (Candidate){child, entry};
}

// Few children are entered, so each finds its place among the others by insertion.
INLINE void walk_node(const Scene *scene, Walk *walk, Stack stack, enum WalkGoal goal) {
    global const WideNode *node = (global const WideNode *)scene->nodes + walk->node;
    Entries entries;
    uint entered = 0xff ^ lanes_mask(children_missed(node, &walk->probe, walk_start(walk),
                                                     walk_reach(walk, goal), &entries));
    if (!entered) {
        walk_pop(walk, stack, goal);
        return;
    }
    Candidate next =
        candidate_fetch(scene, node->children[lowest_bit(entered)], entries.each[lowest_bit(entered)]);
    for (int bottom = walk->pending; entered &= entered - 1;) {
        Candidate other =
            candidate_fetch(scene, node->children[lowest_bit(entered)], entries.each[lowest_bit(entered)]);
        if (goal == FIND_BLOCKER) { // the builder has put the likeliest blocker first
            walk_push(walk, stack, other, goal);
        } else if (other.entry < next.entry) {
            walk_push(walk, stack, next, goal);
            next = other;
        } else {
            int place = walk->pending++;
            for (; place > bottom && stack[place - 1].entry < other.entry; place--)
                stack[place] = stack[place - 1];
            stack[place] = other;
        }
    }
    walk->node = next.child;
}
#else
INLINE void order_pair(Candidate *first, Candidate *second) {
    bool swap = second->entry < first->entry;
    Candidate nearer = {swap ? second->child : first->child, swap ? second->entry : first->entry};
    *second = (Candidate){swap ? first->child : second->child, swap ? first->entry : second->entry};
    *first = nearer;
}

INLINE void walk_node(const Scene *scene, Walk *walk, Stack stack, enum WalkGoal goal) {
    global const BvhNode *node = scene->nodes + walk->node;
    uint4 children = WORDS(node, 3);
    int4 entries = intersect_children(node, &walk->probe, walk_start(walk), walk_reach(walk, goal));
    Candidate a = {children.x, entries.x}, b = {children.y, entries.y};
    Candidate c = {children.z, entries.z}, d = {children.w, entries.w};
    if (goal != FIND_BLOCKER) { // the builder has put the likeliest blocker first
        order_pair(&a, &b);
        order_pair(&c, &d);
        order_pair(&a, &c);
        order_pair(&b, &d);
        order_pair(&b, &c);
    }
    walk->pending = min(walk->pending, STACK_SIZE - 5); // only a ray that overflowed to NaN gets this far
    if (d.entry != MISSED)
        walk_push(walk, stack, d, goal);
    if (c.entry != MISSED)
        walk_push(walk, stack, c, goal);
    if (b.entry != MISSED)
        walk_push(walk, stack, b, goal);
    if (a.entry != MISSED)
        walk->node = a.child;
    else
        walk_pop(walk, stack, goal);
}
#endif

// A triangle counts where its coverage is above this. The threshold is usually random, but it is the same for
// a ray and a triangle however many leaves hold that triangle.
INLINE float coverage_threshold(const Walk *walk, enum WalkGoal goal, uint part, uint index) {
    if (goal == FIND_DOMINANT)
        return 0.5f * BELOW_ONE;
    if (walk->flags & WALK_MEETS_BLENDED)
        return 0.0f;
    uint3 bits = as_uint3(walk->probe.origin) * 0x9e3779b9u + as_uint3(walk->probe.direction);
    return fraction_of(
        hash(bits.x + hash(bits.y + hash(bits.z + hash(index + hash(part + (walk->instance << 12)))))));
}

INLINE bool walk_is_cut(const Scene *scene, const Walk *walk, uint material, float distance) {
    return scene_has_sections(scene) && !(distance > walk->span.x && distance < walk->span.y) &&
           !(scene->materials[material].factors.flags & MATERIAL_SHADOW_CATCHER);
}

// Whether a triangle that the ray crosses counts, unless it is cut away. `ids` are its part, index and
// material.
INLINE bool walk_accepts(const Scene *scene, Walk *walk, enum WalkGoal goal, uint3 ids, Crossing crossing) {
    global const DeviceMaterial *material = scene->materials + ids.z;
    if (goal == FIND_MEDIUM)
        return (material->factors.flags & MATERIAL_MEDIUM || piece_of(scene, material, ids.x)) &&
               crossing.distance < walk->limit;
    if (goal == FIND_TOUCHING) {
        bool leaving = walk->flags & WALK_LEAVING;
        if (!(face_bounds_medium(material, piece_of(scene, material, ids.x)) ? crossing.front == leaving
                                                                             : leaving))
            return false;
    }
    if (goal_is_seen(goal) && walk_hides_backs(walk->flags) && !crossing.front &&
        !(material->factors.flags & MATERIAL_DOUBLE_SIDED) &&
        !face_bounds_medium(material, piece_of(scene, material, ids.x)))
        return false;
    if (HAS(THIN_TRANSMISSION) && goal == FIND_BLOCKER && material->factors.flags & MATERIAL_PANE &&
        !piece_of(scene, material, ids.x)) {
        walk->pane_span =
            (float2)(fmin(walk->pane_span.x, crossing.distance), fmax(walk->pane_span.y, crossing.distance));
        return false;
    }
    if (goal == FIND_PANE && !(material->factors.flags & MATERIAL_PANE))
        return false;
    if (HAS(ALPHA) && material->factors.flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND))
        return coverage_threshold(walk, goal, ids.x, ids.y) <
               material_coverage(scene, material, mesh_point_of_leaf(scene, ids.x, ids.y, crossing.weights));
    return true;
}

// Whether a triangle that counts takes the place of the hit so far, or blocks the ray. If so, it sets the
// slack. A shadow ray to an emitter's back, or to a covered front, ends just beyond it, so that the cover
// blocks it.
INLINE bool walk_prefers(const Scene *scene, Walk *walk, enum WalkGoal goal, float4 a, float4 b, float4 c,
                         Crossing crossing) {
    if (!HAS(COINCIDENT) || !(goal_is_seen(goal) || (HAS(EMITTERS) && goal == FIND_BLOCKER)))
        return true;
    uint3 ids = as_uint3((float3)(a.w, b.w, c.w));
    uint stacking = stacking_of(scene, ids.x);
    float slack = stacking
                      ? stacking_slack(scene, stacking, walk->instance, cross(b.xyz - a.xyz, c.xyz - a.xyz),
                                       walk->probe.direction, crossing.distance)
                      : 0.0f;
    if (goal == FIND_BLOCKER)
        return !(stacking && walk->limit - crossing.distance < 16.0f * slack &&
                 (crossing.front ? stacking & STACKING_OPEN_FRONT
                                 : stacking & STACKING_OPEN_BACK ||
                                       largest(VECTOR(scene->materials[ids.z].factors.emissive)) > 0.0f));
    bool wins = crossing.distance < walk->limit;
    if (fabs(crossing.distance - walk->limit) < fmin(slack, walk->slack)) {
        global const Triangle *held = scene->triangles + walk->hit.triangle;
        ulong own = stacking_precedence(scene, stacking, ids, crossing.front);
        ulong other = stacking_precedence(scene, stacking_of(scene, held->part),
                                          (uint3)(held->part, held->index, held->material), walk->front);
        wins = own > other || (own == other && walk->instance > walk->hit.instance);
    }
    if (wins) {
        walk->slack = fmin(slack, crossing.distance);
        walk->front = crossing.front;
    }
    return wins;
}

// Moves between the two levels. Directions are not normalised, so distances stay in world units.
INLINE void walk_change_level(const Scene *scene, Walk *walk, Stack stack, enum WalkGoal goal) {
    Ray ray = walk->world_ray;
    if (walk->node == WALK_LEAVE_INSTANCE || walk->node == EMPTY_LEAF) {
        walk->instance = NONE;
        walk_pop(walk, stack, goal);
    } else {
        walk->instance = leaf_first(walk->node) - 1;
        global const DeviceInstance *instance = scene->instances + walk->instance;
        ray = (Ray){transform_point(instance->to_object, ray.origin),
                    transform_vector(instance->to_object, ray.direction)};
        walk->pending = min(walk->pending, TREE_PENDING); // so that walk_node never drops the mark
        walk_push(walk, stack, (Candidate){WALK_LEAVE_INSTANCE, 0}, goal);
        walk->node = is_finite(ray.origin) && is_finite(ray.direction) ? instance->root : EMPTY_LEAF;
    }
    walk->probe = probe_create(ray);
}

// Tests the first triangle of the leaf, and leaves the rest as a shorter leaf.
INLINE void walk_leaf(const Scene *scene, Walk *walk, Stack stack, enum WalkGoal goal) {
    if (HAS(INSTANCES) && (walk->instance == NONE || walk->node == WALK_LEAVE_INSTANCE)) {
        walk_change_level(scene, walk, stack, goal);
        return;
    }
    uint triangle = leaf_first(walk->node);
    global const Triangle *corners = scene->triangles + triangle;
    float4 a = ROW(corners, 0), b = ROW(corners, 1), c = ROW(corners, 2);
    Crossing crossing;
    if (intersect_triangle(a.xyz, b.xyz, c.xyz, &walk->probe, walk_reach(walk, goal), &crossing)) {
        if (goal == FIND_MEDIUM) // so that faces that touch have different distances
            crossing.distance = as_float((as_uint(crossing.distance) | 1) + 1 + crossing.front);
        bool cut = walk_is_cut(scene, walk, as_uint(c.w), crossing.distance);
        bool opens =
            goal != FIND_BLOCKER && walk_hides_backs(walk->flags) && crossing.distance <= walk->span.x;
        if ((!cut || opens) && walk_accepts(scene, walk, goal, as_uint3((float3)(a.w, b.w, c.w)), crossing) &&
            (cut || walk_prefers(scene, walk, goal, a, b, c, crossing))) {
            // Through an opening that a section has made, the camera sees the insides of single-sided shapes.
            if (cut) {
                *walk = walk_begin_within(scene, walk->world_ray, FAR_AWAY, walk->flags & ~WALK_FROM_CAMERA,
                                          walk->span);
                return;
            }
            walk->hit = (Hit){triangle, walk->instance, crossing.weights};
            if (goal == FIND_BLOCKER) {
                walk->node = WALK_DONE;
                return;
            }
            walk->limit = crossing.distance;
        }
    }
    if (walk->node & (BVH_MAX_LEAF_ITEMS - 1))
        walk->node += BVH_MAX_LEAF_ITEMS - 1; // the next item, and one fewer
    else
        walk_pop(walk, stack, goal);
}

INLINE bool watchdog_stops(global Watchdog *watchdog, uint most_reports, uint steps) {
    if (steps >= MOST_WALK_STEPS)
        atomic_or(&watchdog->endless, 1);
    return (most_reports != NONE && atomic_inc(&watchdog->reports) >= most_reports) ||
           atomic_or(&watchdog->endless, 0);
}

// Call it after every REPORT_STEPS steps. A walk that it stops ends as a miss, which never reaches a picture.
INLINE void walk_report(const Scene *scene, Walk *walk, uint steps) {
    if (watchdog_stops(scene->watchdog, scene->frame.most_reports, steps)) {
        walk->node = WALK_DONE;
        walk->hit.triangle = NONE;
        walk->pane_span.y = 0.0f;
    }
}

// Runs a walk to its end, and returns the number of steps. With the watchdog in the inner loop, shading
// glass would be a tenth slower.
INLINE uint walk_finish(const Scene *scene, Walk *walk, enum WalkGoal goal) {
    Candidate stack[STACK_SIZE];
    uint steps = 0;
    for (uint next_report = REPORT_STEPS;; next_report += REPORT_STEPS) {
        while (walk->node != WALK_DONE && steps < next_report) {
            for (uint run = 0; run < NODE_RUN && walk_is_at_node(walk); run++) {
                walk_node(scene, walk, stack, goal);
                steps++;
            }
            if (walk_is_at_leaf(walk)) {
                walk_leaf(scene, walk, stack, goal);
                steps++;
            }
        }
        if (walk->node == WALK_DONE)
            return steps;
        walk_report(scene, walk, steps);
    }
}

INLINE Hit find_hit(const Scene *scene, Ray ray, float limit, uint flags, enum WalkGoal goal) {
    Walk walk = walk_begin(scene, ray, limit, flags);
    walk_finish(scene, &walk, goal);
    return walk.hit;
}

#endif
