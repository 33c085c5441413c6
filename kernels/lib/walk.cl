// BVH traversal in single steps, so that one loop can run a ray to its end and another can refill a warp.
#ifndef LIB_WALK_CL
#define LIB_WALK_CL

#include "lib/intersect.cl"
#include "lib/texture.cl"

// Always a constant at the call, so each use compiles to a loop of its own.
enum WalkGoal {
    FIND_CLOSEST,
    FIND_BLOCKER,  // anything but a pane
    FIND_PANE,     // the closest
    FIND_TOUCHING, // the closest face that can lie against a medium's boundary
};

enum WalkFlag {
    WALK_FROM_CAMERA = 1, // FIND_CLOSEST: does not see the backs of single-sided surfaces
    WALK_LEAVING = 2,     // FIND_TOUCHING: from a back face of a medium, not a front one
    WALK_MET_PANE = 4,    // set by FIND_BLOCKER
};

typedef struct Hit {
    uint triangle;  // NONE for a miss
    uint placement; // that the walk was in
    float2 weights;
} Hit;

typedef struct Walk {
    Probe probe; // in the space of the current placement
    Ray world_ray;
    float limit;
    uint node; // the next child to visit, or one of the two marks
    uint placement; // NONE in the top tree
    int pending;    // entries on the stack
    uint flags;
    Hit hit;
} Walk;

#define WALK_DONE 0xffffffffu
#define WALK_LEAVE_PLACEMENT 0xfffffffeu

enum { STACK_SIZE = (HAS(INSTANCES) ? 2 : 1) * (BVH_MAX_PENDING + 1) + 5 };

#if TUNE_LOCAL_STACK
typedef struct Stack {
    local uint *fast;
    uint *slow;
} Stack;
#define STACK_PUT(stack, i, value) do { if ((i) < TUNE_LOCAL_STACK) (stack).fast[(i) * TUNE_GROUP] = (value); else (stack).slow[i] = (value); } while (0)
#define STACK_GET(stack, i) ((i) < TUNE_LOCAL_STACK ? (stack).fast[(i) * TUNE_GROUP] : (stack).slow[i])
#elif TUNE_DISTANCE
typedef uint2 *Stack;
#else
typedef uint *Stack;
#define STACK_PUT(stack, i, value) (stack)[i] = (value)
#define STACK_GET(stack, i) (stack)[i]
#endif

INLINE Walk walk_begin(const Scene *scene, Ray ray, float limit, uint flags) {
    return (Walk){probe_create(ray), ray, limit, 0, scene->frame.world.flat_placement, 0, flags, {NONE, NONE}};
}

#if TUNE_DISTANCE
INLINE void walk_pop(Walk *walk, Stack stack) {
    walk->node = WALK_DONE;
    while (walk->pending > 0) {
        uint2 e = stack[--walk->pending];
        if (e.y <= as_uint(walk->limit)) {
            walk->node = e.x;
            break;
        }
    }
}
INLINE void walk_push_if(Walk *walk, Stack stack, uint child, int entry) {
    if (entry != MISSED)
        stack[walk->pending++] = (uint2)(child, entry);
}
#else
INLINE void walk_pop(Walk *walk, Stack stack) {
    walk->node = WALK_DONE;
    if (walk->pending > 0) {
        walk->pending--;
        walk->node = STACK_GET(stack, walk->pending);
    }
}

INLINE void walk_push_if(Walk *walk, Stack stack, uint child, int entry) {
#ifdef DEVICE_CPU
    stack[walk->pending] = child; // a store costs less than a branch that cannot be predicted
    walk->pending += entry != MISSED;
#else
    if (entry != MISSED) {
        STACK_PUT(stack, walk->pending, child);
        walk->pending++;
    }
#endif
}
#endif

INLINE bool walk_is_at_node(const Walk *walk) {
    return walk->node < BVH_LEAF;
}

// Each is a child and its entry distance.
INLINE void order_pair(int2 *first, int2 *second) {
    bool swap = second->y < first->y;
    int2 nearer = swap ? *second : *first;
    *second = swap ? *first : *second;
    *first = nearer;
}

INLINE void walk_node(const Scene *scene, Walk *walk, Stack stack, enum WalkGoal goal) {
    global const BvhNode *node = scene->nodes + walk->node;
    int4 children = as_int4(WORDS(node, 3)), entries = intersect_children(node, &walk->probe, walk->limit);
    int2 a = (int2)(children.x, entries.x), b = (int2)(children.y, entries.y);
    int2 c = (int2)(children.z, entries.z), d = (int2)(children.w, entries.w);
    walk->pending = min(walk->pending, STACK_SIZE - 5); // only a ray that overflowed to NaN gets this far
    if (goal == FIND_BLOCKER && TUNE_SHADOW_ORDER == 1) {
        walk_push_if(walk, stack, d.x, d.y);
        walk_push_if(walk, stack, c.x, c.y);
        walk_push_if(walk, stack, b.x, b.y);
    } else {
        if (goal == FIND_BLOCKER && TUNE_SHADOW_ORDER == 2) {
            a.y = a.y == MISSED ? MISSED : ~a.y;
            b.y = b.y == MISSED ? MISSED : ~b.y;
            c.y = c.y == MISSED ? MISSED : ~c.y;
            d.y = d.y == MISSED ? MISSED : ~d.y;
        }
        order_pair(&a, &b);
        order_pair(&c, &d);
        order_pair(&a, &c);
        if (TUNE_SORT >= 4)
            order_pair(&b, &d);
        if (TUNE_SORT >= 5)
            order_pair(&b, &c);
        walk_push_if(walk, stack, d.x, d.y);
        if (TUNE_SORT >= 5) {
            walk_push_if(walk, stack, c.x, c.y);
            walk_push_if(walk, stack, b.x, b.y);
        } else {
            walk_push_if(walk, stack, b.x, b.y);
            walk_push_if(walk, stack, c.x, c.y);
        }
    }
    if (a.y != MISSED)
        walk->node = a.x;
    else
        walk_pop(walk, stack);
}

// The same for a ray and a triangle, however many leaves hold that triangle.
INLINE float coverage_threshold(const Walk *walk, uint part, uint index) {
    uint3 bits = as_uint3(walk->probe.origin) * 0x9e3779b9u + as_uint3(walk->probe.direction);
    return fraction_of(hash(bits.x + hash(bits.y + hash(bits.z + hash(index + hash(part + (walk->placement << 12)))))));
}

// Whether a triangle that the ray crosses counts. `ids` are its part, index and material.
INLINE bool walk_accepts(const Scene *scene, Walk *walk, enum WalkGoal goal, uint3 ids, Crossing crossing) {
    global const DeviceMaterial *material = scene->materials + ids.z;
    if (goal == FIND_TOUCHING) {
        bool leaving = walk->flags & WALK_LEAVING;
        if (!(material->factors.flags & MATERIAL_MEDIUM ? crossing.front == leaving : leaving))
            return false;
    }
    if (HAS(SINGLE_SIDED) && goal == FIND_CLOSEST && walk->flags & WALK_FROM_CAMERA && !crossing.front &&
        !(material->factors.flags & (MATERIAL_DOUBLE_SIDED | MATERIAL_MEDIUM)))
        return false;
    if (HAS(THIN_TRANSMISSION) && goal == FIND_BLOCKER && material->factors.flags & MATERIAL_PANE) {
        walk->flags |= WALK_MET_PANE;
        return false;
    }
    if (goal == FIND_PANE && !(material->factors.flags & MATERIAL_PANE))
        return false;
    if (HAS(ALPHA) && material->factors.flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND))
        return coverage_threshold(walk, ids.x, ids.y) <
               material_coverage(scene, material, mesh_point_of_leaf(scene, ids.x, ids.y, crossing.weights));
    return true;
}

// Moves between the two levels. Directions are not normalised, so distances stay in world units.
INLINE void walk_change_level(const Scene *scene, Walk *walk, Stack stack) {
    Ray ray = walk->world_ray;
    if (walk->node == WALK_LEAVE_PLACEMENT || walk->node == EMPTY_LEAF) {
        walk->placement = NONE;
        walk_pop(walk, stack);
    } else {
        walk->placement = ((walk->node & ~BVH_LEAF) >> BVH_LEAF_COUNT_BITS) - 1;
        global const Placement *placement = scene->placements + walk->placement;
        ray = (Ray){transform_point(placement->to_object, ray.origin), transform_vector(placement->to_object, ray.direction)};
        walk_push_if(walk, stack, WALK_LEAVE_PLACEMENT, 0);
        walk->node = is_finite(ray.origin) && is_finite(ray.direction) ? placement->root : EMPTY_LEAF;
    }
    walk->probe = probe_create(ray);
}

// Tests the first triangle of the leaf, and leaves the rest as a shorter leaf.
INLINE void walk_leaf(const Scene *scene, Walk *walk, Stack stack, enum WalkGoal goal) {
    if (HAS(INSTANCES) && (walk->placement == NONE || walk->node == WALK_LEAVE_PLACEMENT)) {
        walk_change_level(scene, walk, stack);
        return;
    }
    uint triangle = (walk->node & ~BVH_LEAF) >> BVH_LEAF_COUNT_BITS;
    global const Triangle *corners = scene->triangles + triangle;
    float4 a = ROW(corners, 0), b = ROW(corners, 1), c = ROW(corners, 2);
    Crossing crossing;
    if (intersect_triangle(a.xyz, b.xyz, c.xyz, &walk->probe, walk->limit, &crossing) &&
        walk_accepts(scene, walk, goal, as_uint3((float3)(a.w, b.w, c.w)), crossing)) {
        walk->hit = (Hit){triangle, walk->placement, crossing.weights};
        if (goal == FIND_BLOCKER) {
            walk->node = WALK_DONE;
            return;
        }
        walk->limit = crossing.distance;
    }
    if (walk->node & (BVH_MAX_LEAF_ITEMS - 1))
        walk->node += BVH_MAX_LEAF_ITEMS - 1; // the next item, and one fewer
    else
        walk_pop(walk, stack);
}

// Runs a walk to its end, and returns the number of steps.
INLINE uint walk_finish(const Scene *scene, Walk *walk, enum WalkGoal goal) {
#if TUNE_LOCAL_STACK
    Stack stack = {0, 0};
#elif TUNE_DISTANCE
    uint2 stack[STACK_SIZE];
#else
    uint stack[STACK_SIZE];
#endif
    uint steps = 0;
    while (walk->node != WALK_DONE) {
#if TUNE_IFIF
        if (walk_is_at_node(walk))
            walk_node(scene, walk, stack, goal);
        if (!walk_is_at_node(walk) && walk->node != WALK_DONE)
            walk_leaf(scene, walk, stack, goal);
        steps++;
#else
        for (; walk_is_at_node(walk); steps++)
            walk_node(scene, walk, stack, goal);
        for (; !walk_is_at_node(walk) && walk->node != WALK_DONE; steps++)
            walk_leaf(scene, walk, stack, goal);
#endif
    }
    return steps;
}

INLINE Hit find_hit(const Scene *scene, Ray ray, float limit, uint flags, enum WalkGoal goal) {
    Walk walk = walk_begin(scene, ray, limit, flags);
    walk_finish(scene, &walk, goal);
    return walk.hit;
}

#endif
