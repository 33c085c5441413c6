// Asks for what shading a hit will read. Each step needs what the one before it asked for, so a bundle takes
// them a few paths apart.
#ifndef INTEGRATOR_PREFETCH_CL
#define INTEGRATOR_PREFETCH_CL

#include "geometry/bundle.cl"

#ifdef BUNDLES

INLINE void indices_prefetch(const Scene *scene, Hit hit) {
    global const Triangle *triangle = scene->triangles + hit.triangle;
    global const uint *indices =
        scene->attributes + scene->parts[triangle->part].indices + 3 * triangle->index;
    __builtin_prefetch(indices);
    __builtin_prefetch(indices + 2);
}

// An attribute of `words` a vertex. One that the part lacks costs no branch: any word will do.
INLINE void attribute_prefetch(const Scene *scene, uint offset, uint words, uint3 vertices) {
    uint3 at = (offset + words * vertices) & -(uint)(offset != NONE);
    __builtin_prefetch(scene->attributes + at.x);
    __builtin_prefetch(scene->attributes + at.y);
    __builtin_prefetch(scene->attributes + at.z);
}

INLINE void vertices_prefetch(const Scene *scene, Hit hit) {
    global const Triangle *triangle = scene->triangles + hit.triangle;
    MeshPoint point = mesh_point(scene, triangle->part, triangle->index, hit.weights);
    attribute_prefetch(scene, point.part->normals, 1, point.vertices);
    attribute_prefetch(scene, point.part->uvs[0], 2, point.vertices);
}

// It takes every texture for one of 8 bits that repeats, on the first coordinates. A wrong guess does no
// harm.
INLINE void texels_prefetch(const Scene *scene, Hit hit) {
    global const Triangle *triangle = scene->triangles + hit.triangle;
    global const DeviceMaterial *material = scene->materials + triangle->material;
    uint slots = 0;
    for (uint slot = 0; slot < SLOT_COUNT; slot++)
        slots |= (uint)(material->textures[slot] != NONE) << slot;
    if (!slots)
        return;
    float2 uv = mesh_uv(scene->attributes,
                        mesh_point_of_leaf(scene, triangle->part, triangle->index, hit.weights), 0);
    for (; slots; slots &= slots - 1) {
        global const TextureBinding *binding = scene->bindings + material->textures[lowest_bit(slots)];
        float4 to_u = ROW(binding, 0), to_v = ROW(binding, 1);
        int width = as_int(to_u.w), height = as_int(to_v.w);
        float u = dot(to_u.xy, uv) + to_u.z, v = dot(to_v.xy, uv) + to_v.z;
        int x = (int)(saturate(u - floor(u)) * width - 0.5f),
            y = (int)(saturate(v - floor(v)) * height - 0.5f);
        global const uint *texel = scene->texels + WORDS(binding, 2).x + y * width + x;
        __builtin_prefetch(texel);
        __builtin_prefetch(texel + 1);
        __builtin_prefetch(texel + width);
        __builtin_prefetch(texel + width + 1);
    }
}

#endif
#endif
