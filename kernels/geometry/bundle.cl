// Walks many rays in one work-item of a CPU. A single walk mostly waits: for memory, and after branches that
// cannot be predicted. Here the rays take turns, a step each, and the usual steps have no branches, so the
// core overlaps them. What a ray finds does not depend on the others.
#ifndef GEOMETRY_BUNDLE_CL
#define GEOMETRY_BUNDLE_CL

#include "geometry/walk.cl"

#if defined(WIDE_NODES) && defined(__AVX2__)
#define BUNDLES

enum { BUNDLE_SIZE = 128 };

// A walk that outgrows this stack, or may have to report to the watchdog, starts again alone.
enum { STRAND_PENDING = 44, STRAND_TURNS = REPORT_STEPS / BVH_MAX_LEAF_ITEMS };

// One walk of a bundle.
typedef struct Strand {
    Walk walk;
    Candidate stack[1 + STRAND_PENDING + 9]; // the first holds WALK_DONE; a node always writes eight
} Strand;

// A list of some of a bundle's strands or paths.
typedef struct Roll {
    uint count;
    uint *members; // with room for ROLL_ROOM
} Roll;

enum { ROLL_ROOM = BUNDLE_SIZE + 1 };

// It writes in either case, which takes no branch.
INLINE void roll_add(Roll *roll, uint member, bool adds) {
    roll->members[roll->count] = member;
    roll->count += adds;
}

typedef int8 LooseInt8 __attribute__((aligned(4)));

INLINE int8 lanes_order(int8 keys, int8 partners, int8 greater) {
    return greater ? max(keys, partners) : min(keys, partners);
}

// A bitonic network. The greatest comes first.
INLINE int8 lanes_sort(int8 keys) {
    const int8 ones = (int8)(-1, 0, -1, 0, -1, 0, -1, 0), twos = (int8)(-1, -1, 0, 0, -1, -1, 0, 0);
    keys = lanes_order(keys, keys.s10325476, ones);
    keys = lanes_order(keys, keys.s32107654, twos);
    keys = lanes_order(keys, keys.s10325476, ones);
    keys = lanes_order(keys, keys.s76543210, (int8)(-1, -1, -1, -1, 0, 0, 0, 0));
    keys = lanes_order(keys, keys.s23016745, twos);
    return lanes_order(keys, keys.s10325476, ones);
}

// Entry `place` of the stack, which may be -1.
INLINE uint strand_child(const Strand *strand, int place, enum WalkGoal goal) {
    return goal == FIND_BLOCKER ? ((const uint *)strand->stack)[place + 2] : strand->stack[place + 1].child;
}

// Pushes the children that the ray enters, in the order of walk_node, and pops one.
INLINE void strand_node(const Scene *scene, Strand *strand, enum WalkGoal goal) {
    Walk *walk = &strand->walk;
    global const WideNode *node = (global const WideNode *)scene->nodes + walk->node;
    Entries entries;
    int8 missed = children_missed(node, &walk->probe, walk_start(walk), walk_reach(walk, goal), &entries);
    const int8 lanes = (int8)(0, 1, 2, 3, 4, 5, 6, 7);
    int8 keys = lanes_sort((goal == FIND_BLOCKER ? lanes : (entries.all & ~7) | lanes) | missed);
    int8 children = __builtin_ia32_permvarsi256(*(global const int8 *)node->children, keys);
    Stack stack = strand->stack + 1;
    int pending = walk->pending;
    if (goal == FIND_BLOCKER) {
        *(LooseInt8 *)((uint *)stack + pending) = children;
    } else {
        int16 both = (int16)(children, keys & ~7);
        *(LooseInt8 *)(stack + pending) = both.s08192a3b;
        *(LooseInt8 *)(stack + pending + 4) = both.s4c5d6e7f;
    }
    walk->pending = pending += 7 - popcount(lanes_mask(missed));
    walk->node = strand_child(strand, pending, goal);
}

// As shear, for two triangles.
INLINE float8 shear_pair(float8 a, float8 b, float8 c, float3 across) {
    float8 low = __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13),
           high = __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
    float8 x = __builtin_shufflevector(low, c, 0, 1, 8, 8, 4, 5, 12, 12),
           y = __builtin_shufflevector(low, c, 2, 3, 9, 9, 6, 7, 13, 13),
           z = __builtin_shufflevector(high, c, 0, 1, 10, 10, 4, 5, 14, 14);
    return MULTIPLY_ADD(x, across.x, MULTIPLY_ADD(y, across.y, z * across.z));
}

// How many of two triangles come before the first that the ray's line crosses, by the very arithmetic of
// intersect_triangle.
INLINE uint pair_count_missed(global const Triangle *first, global const Triangle *second,
                              const Probe *probe) {
    float8 origin = (float8)(as_float4(probe->origin), as_float4(probe->origin));
    float8 a = (float8)(ROW(first, 0), ROW(second, 0)) - origin,
           b = (float8)(ROW(first, 1), ROW(second, 1)) - origin,
           c = (float8)(ROW(first, 2), ROW(second, 2)) - origin;
    float8 x = shear_pair(a, b, c, probe->across_x), y = shear_pair(a, b, c, probe->across_y);
    float8 left = x.s20116455 * y.s12005644, right = y.s20116455 * x.s12005644;
    // Any of a triangle's three bits carries into its fourth.
    uint less = (lanes_mask(left < right) & 0x77) + 0x77, more = (lanes_mask(right < left) & 0x77) + 0x77;
    return __builtin_ctz(((less ^ more) & 0x88) | 0x800) / 4;
}

// Passes over up to two triangles of the leaf. Returns whether it has stopped at something for walk_leaf.
INLINE bool strand_skip(const Scene *scene, Strand *strand, enum WalkGoal goal) {
    Walk *walk = &strand->walk;
    uint leaf = walk->node, others = leaf & (BVH_MAX_LEAF_ITEMS - 1);
    if (HAS(INSTANCES) && (walk->instance == NONE || leaf == WALK_LEAVE_INSTANCE))
        return true;
    global const Triangle *first = scene->triangles + leaf_first(leaf);
    uint missed = pair_count_missed(first, first + (others > 0), &walk->probe);
    int ends = (int)(others - missed) >> 31;
    uint rest = leaf + missed * (BVH_MAX_LEAF_ITEMS - 1),
         next = strand_child(strand, walk->pending - 1, goal);
    walk->pending += ends;
    walk->node = (next & ends) | (rest & ~ends);
    return missed < 2;
}

// The other steps pop without looking, so this drops the children that lie beyond a new hit.
INLINE void strand_leaf(const Scene *scene, Strand *strand, enum WalkGoal goal) {
    Walk *walk = &strand->walk;
    Stack stack = strand->stack + 1;
    walk_leaf(scene, walk, stack, goal);
    if (goal == FIND_BLOCKER)
        return;
    int kept = 0, reach = as_int(walk_reach(walk, goal));
#pragma nounroll
    for (int i = 0, count = walk->pending; i < count; i++) {
        Candidate candidate = stack[i];
        stack[kept] = candidate;
        kept += candidate.entry <= reach;
    }
    walk->pending = kept;
}

// It keeps what it has found so far.
INLINE void strand_finish_alone(const Scene *scene, Strand *strand, enum WalkGoal goal) {
    Walk *walk = &strand->walk;
    walk->probe = probe_create(walk->world_ray);
    walk->node = walk->pending = 0;
    walk->instance = scene->frame.scene.flat_instance;
    walk_finish(scene, walk, goal);
}

// Sorts the active strands by their next step, and asks for what it will read.
INLINE void bundle_regroup(const Scene *scene, const Strand *strands, Roll *active, Roll *nodes,
                           Roll *leaves) {
    uint count = active->count;
    active->count = nodes->count = leaves->count = 0;
    for (uint i = 0; i < count; i++) {
        uint member = active->members[i], node = strands[member].walk.node;
        if (__builtin_expect(strands[member].walk.pending > STRAND_PENDING, false))
            continue;
        roll_add(active, member, node != WALK_DONE);
        roll_add(nodes, member, node < BVH_LEAF);
        roll_add(leaves, member, as_int(node) < as_int(WALK_DONE));
    }
    for (uint i = 0; i < nodes->count; i++)
        lines_prefetch((global const WideNode *)scene->nodes + strands[nodes->members[i]].walk.node, 4);
    for (uint i = 0; i < leaves->count; i++)
        lines_prefetch(scene->triangles + leaf_first(strands[leaves->members[i]].walk.node), 2);
}

// As walk_finish, for `count` walks that have just begun. The goal is FIND_CLOSEST or FIND_BLOCKER.
INLINE void bundle_finish(const Scene *scene, Strand *strands, uint count, enum WalkGoal goal) {
    uint lists[4][ROLL_ROOM];
    Roll active = {0, lists[0]}, nodes = {0, lists[1]}, leaves = {0, lists[2]};
#pragma clang loop vectorize(disable)
    for (uint i = 0; i < count; i++) {
        strands[i].stack[0] = (Candidate){WALK_DONE, as_int(WALK_DONE)};
        roll_add(&active, i, true);
        roll_add(&nodes, i, true);
    }
    for (uint turn = 0; active.count && turn < STRAND_TURNS; turn++) {
        Roll crossing = {0, lists[3]};
        for (uint i = 0; i < nodes.count; i++)
            strand_node(scene, strands + nodes.members[i], goal);
        for (uint i = 0; i < leaves.count; i++)
            roll_add(&crossing, leaves.members[i], strand_skip(scene, strands + leaves.members[i], goal));
        for (uint i = 0; i < crossing.count; i++)
            strand_leaf(scene, strands + crossing.members[i], goal);
        bundle_regroup(scene, strands, &active, &nodes, &leaves);
    }
    for (uint i = 0; i < count; i++)
        if (strands[i].walk.node != WALK_DONE)
            strand_finish_alone(scene, strands + i, goal);
}

#endif
#endif
