// Chooses among emissive triangles, points and spots by what each may give to a point
// (Conty Estevez and Kulla 2018).
#ifndef LIGHT_LIGHT_TREE_CL
#define LIGHT_LIGHT_TREE_CL

#include "geometry/sections.cl"
#include "integrator/guide.cl"

typedef struct Receiver {
    float3 position;
    float3 normal; // zero if light counts from all sides
    uint cell;     // of the guide
} Receiver;

// (cosine, sine) of the first angle less the second, or of 0 if that is negative.
INLINE float2 angle_less(float2 a, float2 b) {
    return CHOOSE(a.x > b.x, (float2)(1.0f, 0.0f), (float2)(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y));
}

INLINE float2 angle_of(float cosine) {
    return (float2)(cosine, root(1.0f - cosine * cosine));
}

// Roughly the irradiance from the node. It is 0 only where none of its lights can shine.
INLINE float light_importance(const Scene *scene, global const LightNode *node, Receiver receiver) {
    float4 sphere = ROW(node, 0), cone = ROW(node, 1);
#ifdef LIGHTS_BY_POWER // the baseline that bench/ measures the tree against
    return cone.z;
#endif
    uint link = as_uint(cone.w);
    if (!(link & LIGHT_UNCUT) && sections_remove(scene, sphere.xyz, sphere.w))
        return 0.0f;
    float3 offset = receiver.position - sphere.xyz;
    float squared = dot(offset, offset) + 1e-30f, inverse_distance = rsqrt(squared);
    float sine = sphere.w * inverse_distance;
    float falloff = cone.z / GREATER(squared, 0.25f * sphere.w * sphere.w);
    if (sine >= 1.0f)
        return falloff;
    float2 subtended = angle_of(sine).yx;
    float facing = dot(unit(octahedral_decode(as_uint(cone.x))), offset) * inverse_distance;
    facing = link & LIGHT_TWO_SIDED ? fabs(facing) : facing;
    float emitted = angle_less(angle_less(angle_of(facing), angle_of(cone.y)), subtended).x;
    if (HAS(PUNCTUAL) && link & LIGHT_PUNCTUAL)
        emitted = facing >= cone.y - 1e-3f;
    float received = angle_less(angle_of(-dot(receiver.normal, offset) * inverse_distance), subtended).x;
    // A coat or a bent normal may see a little past the receiver's horizon.
    received = dot(receiver.normal, receiver.normal) > 0.0f ? GREATER(received, 0.01f) : 1.0f;
    return falloff * GREATER(emitted, 0.0f) * received;
}

// The chance of turning to the first of two children. Their parent is number `place` in a heap, unless it
// lies within a cluster.
INLINE float light_tree_split(const Scene *scene, global const LightNode *children, Receiver receiver,
                              uint place) {
    float first = light_importance(scene, children, receiver),
          both = first + light_importance(scene, children + 1, receiver);
    float split = both > 0.0f && both < INFINITY ? first / both : 0.5f;
    return place < CLUSTERS ? guide_split(scene, receiver.cell, SPLIT_TREE + place, split) : split;
}

typedef struct TreeSample {
    uint link; // a leaf's
    float chance;
    uint cluster;
    float cluster_chance;
} TreeSample;

// Both chances are times the one that is given.
INLINE TreeSample light_tree_sample(const Scene *scene, Receiver receiver, float u, float chance) {
    uint link = scene->light_nodes[1].link, refill = as_uint(u), place = 1;
    float cluster_chance = chance;
    for (float resolution = 1.0f; !(link & LIGHT_LEAF);) {
        global const LightNode *children = scene->light_nodes + (link & LIGHT_INDEX);
        float split = light_tree_split(scene, children, receiver, place);
        bool first = sample_choice(&u, split);
        chance *= first ? split : 1.0f - split;
        if (place < CLUSTERS) {
            place = 2 * place + !first;
            cluster_chance = chance;
        }
        resolution *= first ? split : 1.0f - split;
        link = children[!first].link;
        if (resolution < 0x1p-10f) { // the choices have used up many of u's bits
            refill = hash(refill + as_uint(receiver.position.x + receiver.position.y + receiver.position.z) +
                          link);
            u = fraction_of(refill);
            resolution = 1.0f;
        }
    }
    return (TreeSample){link, chance, (place << (clz(place) - clz((uint)CLUSTERS))) - CLUSTERS,
                        cluster_chance};
}

// The turns that lead to a triangle, or NONE if the tree does not hold it.
INLINE uint light_tree_trail(const Scene *scene, uint instance, uint primitive, uint index) {
    uint table = scene->trails[instance];
    uint list = table == NONE ? NONE : scene->trails[table + primitive];
    return list == NONE ? NONE : scene->trails[list + index];
}

// The chance that light_tree_sample takes this trail.
INLINE float light_tree_chance(const Scene *scene, Receiver receiver, uint trail) {
    if (trail == NONE)
        return 0.0f;
    float chance = 1.0f;
    for (uint link = scene->light_nodes[1].link, place = 1; !(link & LIGHT_LEAF); trail >>= 1) {
        global const LightNode *children = scene->light_nodes + (link & LIGHT_INDEX);
        float split = light_tree_split(scene, children, receiver, place);
        chance *= trail & 1 ? 1.0f - split : split;
        link = children[trail & 1].link;
        place = place < CLUSTERS ? 2 * place + (trail & 1) : place;
    }
    return chance;
}

#endif
