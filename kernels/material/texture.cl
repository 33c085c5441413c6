// Vertex attributes and textures at a point of a triangle.
#ifndef MATERIAL_TEXTURE_CL
#define MATERIAL_TEXTURE_CL

#include "geometry/scene.cl"

typedef struct MeshPoint {
    global const Part *part;
    uint3 vertices;
    float2 weights; // of the second and third vertex
} MeshPoint;

#define INTERPOLATE(point, a, b, c) ((a) + (point).weights.x * ((b) - (a)) + (point).weights.y * ((c) - (a)))

INLINE MeshPoint mesh_point(const Scene *scene, uint part_index, uint triangle_index, float2 weights) {
    global const Part *part = scene->parts + part_index;
    global const uint *indices = scene->attributes + part->indices + 3 * triangle_index;
    return (MeshPoint){part, (uint3)(indices[0], indices[1], indices[2]), weights};
}

// The same for a leaf's triangle, with the weights of its corners b and c.
INLINE MeshPoint mesh_point_of_leaf(const Scene *scene, uint part_index, uint triangle_index,
                                    float2 weights) {
    MeshPoint point = mesh_point(scene, part_index, triangle_index, weights);
    uint instance = point.part->instance;
    if (instance != NONE && scene->instances[instance].mirrored)
        point.vertices = point.vertices.xzy;
    return point;
}

INLINE float2 mesh_uv(global const uint *attributes, MeshPoint point, uint set) {
    uint offset = point.part->uvs[set];
    if (offset == NONE)
        return 0.0f;
    global const float2 *uvs = (global const float2 *)(attributes + offset);
    return INTERPOLATE(point, uvs[point.vertices.x], uvs[point.vertices.y], uvs[point.vertices.z]);
}

INLINE float4 mesh_color(const Scene *scene, MeshPoint point) {
    if (!HAS(VERTEX_COLORS) || point.part->colors == NONE)
        return 1.0f;
    global const ushort4 *colors = (global const ushort4 *)(scene->attributes + point.part->colors);
    float4 a = convert_float4(colors[point.vertices.x]), b = convert_float4(colors[point.vertices.y]);
    return INTERPOLATE(point, a, b, convert_float4(colors[point.vertices.z])) * (1.0f / 65535.0f);
}

// Within 0.03 % of the standard's curve, whose power 2.4 is a square times a polynomial in the root.
INLINE float3 srgb_decode(float3 encoded) {
    float3 y = (encoded + 0.055f) * (1.0f / 1.055f), s = sqrt(y) - 1.0f;
    float3 curve =
        y * y * (1.0f + s * (0.79840926f + s * (-0.09747519f + s * (-0.02717714f + s * -0.08720308f))));
    return encoded <= 0.04045f ? encoded * (1.0f / 12.92f) : curve;
}

// The two texels to either side of a coordinate, and the weight of the second.
INLINE int2 texel_span(float coordinate, int size, uint wrap, bool nearest, float *weight) {
    if (wrap == WRAP_REPEAT)
        coordinate -= floor(coordinate);
    else if (wrap == WRAP_MIRROR)
        coordinate = 1.0f - fabs(coordinate - 2.0f * floor(0.5f * coordinate) - 1.0f);
    float position = saturate(coordinate) * size + 0.5f;
    int second = (int)position;
    *weight = nearest ? (float)(position - second >= 0.5f) : position - second;
    int2 outside = wrap == WRAP_REPEAT ? (int2)(size - 1, 0) : (int2)(0, size - 1);
    return (int2)(second > 0 ? second - 1 : outside.x, second < size ? second : outside.y);
}

INLINE float4 wide_texel_read(global const uint *image, uint index, uint flags) {
    ushort4 texel = flags & TEXTURE_NO_ALPHA
                        ? (ushort4)(vload3(index, (global const ushort *)image), (ushort)65535)
                        : ((global const ushort4 *)image)[index];
    return convert_float4(texel) * (1.0f / 65535.0f);
}

// One branch serves all four, so that a GPU waits for them only once.
INLINE void texels_read(global const uint *image, int4 indices, uint flags, float4 texels[4]) {
    int at[4] = {indices.x, indices.y, indices.z, indices.w};
    if (flags & TEXTURE_16_BIT) {
#pragma unroll
        for (int i = 0; i < 4; i++)
            texels[i] = wide_texel_read(image, at[i], flags);
    } else {
#pragma unroll
        for (int i = 0; i < 4; i++)
            texels[i] = convert_float4(as_uchar4(image[at[i]])) * (1.0f / 255.0f);
    }
}

// A Lambertian scene reads few slots, and gains from inlining; with all of them the code would be huge.
#ifdef TEXTURES_OUT_OF_LINE
OUT_OF_LINE
#else
INLINE
#endif
float4 texture_read(global const uint *texels, global const TextureBinding *binding, float2 uv, bool srgb) {
    float4 to_u = ROW(binding, 0), to_v = ROW(binding, 1);
    uint4 layout = WORDS(binding, 2);
    int width = as_int(to_u.w), height = as_int(to_v.w);
    uint flags = layout.w;
    bool nearest = flags & TEXTURE_NEAREST;
    float right, down;
    int2 x = texel_span(dot(to_u.xy, uv) + to_u.z, width, layout.z & 0xff, nearest, &right);
    int2 rows = texel_span(dot(to_v.xy, uv) + to_v.z, height, layout.z >> 8, nearest, &down) * width;
    float4 corners[4];
    texels_read(texels + layout.x, rows.xxyy + x.xyxy, flags, corners);
#pragma unroll
    for (int i = 0; i < 4; i++)
        corners[i].xyz = srgb ? srgb_decode(corners[i].xyz) : corners[i].xyz;
    return mix(mix(corners[0], corners[1], right), mix(corners[2], corners[3], right), down);
}

INLINE bool slot_is_bound(global const DeviceMaterial *material, enum TextureSlot slot) {
    return HAS(TEXTURES) && material->textures[slot] != NONE;
}

// All ones where the slot has no texture.
INLINE float4 slot_read(const Scene *scene, global const DeviceMaterial *material, enum TextureSlot slot,
                        MeshPoint point, bool srgb) {
    if (!slot_is_bound(material, slot))
        return 1.0f;
    global const TextureBinding *binding = scene->bindings + material->textures[slot];
    return texture_read(scene->texels, binding, mesh_uv(scene->attributes, point, binding->uv_set), srgb);
}

// The chance that the surface is there at all.
INLINE float material_coverage(const Scene *scene, global const DeviceMaterial *material, MeshPoint point) {
    uint flags = material->factors.flags;
    if (!HAS(ALPHA) || !(flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND)))
        return 1.0f;
    float alpha = material->factors.base_color[3] * mesh_color(scene, point).w *
                  slot_read(scene, material, SLOT_BASE_COLOR, point, false).w *
                  slot_read(scene, material, SLOT_OPACITY, point, false).x;
    return flags & MATERIAL_ALPHA_MASK ? (float)(alpha >= material->factors.alpha_cutoff) : alpha;
}

#endif
