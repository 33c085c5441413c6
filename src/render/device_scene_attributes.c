// Packs vertex attributes, which stay in their mesh's space and are stored once however often it is placed.
#include "render/device_scene_internal.h"

#include "base/memory.h"
#include "platform/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

uint32_t octahedral_encode(const float vector[3]) {
    float sum = fabsf(vector[0]) + fabsf(vector[1]) + fabsf(vector[2]);
    if (!(sum > 0.0f && isfinite(sum)))
        return NO_DIRECTION;
    float x = vector[0] / sum, y = vector[1] / sum;
    float u = vector[2] < 0.0f ? copysignf(1.0f - fabsf(y), x) : x,
          v = vector[2] < 0.0f ? copysignf(1.0f - fabsf(x), y) : y;
    return (uint16_t)lrintf(u * 32767.0f) | (uint32_t)(uint16_t)lrintf(v * 32767.0f) << 16;
}

// Offsets are even, so that pairs of words can be read at once.
static uint32_t reserve(uint64_t *words, const void *attribute, uint64_t count) {
    uint64_t offset = *words;
    if (!attribute)
        return NONE;
    *words += count + count % 2;
    return (uint32_t)offset;
}

static Part lay_out(const Primitive *primitive, uint32_t index, uint64_t *words) {
    uint64_t vertices = primitive->vertex_count;
    Part part = {.instance = NONE, .primitive = index};
    part.indices = reserve(words, primitive->indices, 3 * (uint64_t)primitive->triangle_count);
    part.normals = reserve(words, primitive->normals, vertices);
    part.tangents = reserve(words, primitive->tangents, vertices);
    part.displacements = reserve(words, primitive->last_positions, 3 * vertices);
    part.colors = reserve(words, primitive->colors, 2 * vertices);
    for (int set = 0; set < MAX_UV_SETS; set++)
        part.uvs[set] = reserve(words, primitive->uvs[set], 2 * vertices);
    return part;
}

typedef struct Packing {
    const Scene *scene;
    const uint32_t *mesh_parts; // the first part that holds each mesh, or NONE
    const Part *parts;
    uint32_t *words;
} Packing;

static uint32_t fraction_16(float value) {
    return value > 0.0f ? (uint32_t)lrintf(MIN(value, 1.0f) * 65535.0f) : 0;
}

static void pack_primitive(const Primitive *primitive, const Part *part, uint32_t *words) {
    size_t vertices = primitive->vertex_count;
    if (primitive->indices)
        memcpy(words + part->indices, primitive->indices, 3 * sizeof(uint32_t) * primitive->triangle_count);
    for (size_t i = 0; primitive->normals && i < vertices; i++)
        words[part->normals + i] = octahedral_encode(primitive->normals + 3 * i);
    for (size_t i = 0; primitive->tangents && i < vertices; i++)
        words[part->tangents + i] =
            (octahedral_encode(primitive->tangents + 4 * i) & ~1u) | (primitive->tangents[4 * i + 3] < 0.0f);
    for (size_t i = 0; primitive->colors && i < 2 * vertices; i++)
        words[part->colors + i] =
            fraction_16(primitive->colors[2 * i]) | fraction_16(primitive->colors[2 * i + 1]) << 16;
    for (size_t i = 0; primitive->last_positions && i < 3 * vertices; i++) {
        float displacement = primitive->last_positions[i] - primitive->positions[i];
        memcpy(words + part->displacements + i, &displacement, sizeof displacement);
    }
    for (int set = 0; set < MAX_UV_SETS; set++)
        if (primitive->uvs[set])
            memcpy(words + part->uvs[set], primitive->uvs[set], 2 * sizeof(float) * vertices);
}

static void pack_mesh(void *context, size_t index) {
    const Packing *packing = context;
    const Mesh *mesh = &packing->scene->meshes[index];
    for (uint32_t p = 0; packing->mesh_parts[index] != NONE && p < mesh->primitive_count; p++)
        pack_primitive(&mesh->primitives[p], &packing->parts[packing->mesh_parts[index] + p], packing->words);
}

// A flattened instance gets parts of its own; all instances of an instanced mesh share theirs.
static uint64_t number_parts(DeviceScene *device_scene, const Scene *scene, const MeshUse *uses,
                             uint32_t *mesh_parts) {
    uint64_t count = 0;
    memset(mesh_parts, 0xff, scene->mesh_count * sizeof *mesh_parts);
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        uint32_t mesh = scene->instances[i].mesh;
        bool shared = uses[mesh] == MESH_INSTANCED && mesh_parts[mesh] != NONE;
        device_scene->first_parts[i] = shared ? mesh_parts[mesh] : (uint32_t)count;
        mesh_parts[mesh] = MIN(mesh_parts[mesh], device_scene->first_parts[i]);
        count += shared ? 0 : scene->meshes[mesh].primitive_count;
    }
    return count;
}

static bool build_parts(DeviceScene *device_scene, const Scene *scene, const MeshUse *uses,
                        uint32_t *mesh_parts, Error *error) {
    Part *parts = device_scene_array_new(
        device_scene, ARRAY_PARTS, number_parts(device_scene, scene, uses, mesh_parts), sizeof *parts, error);
    if (!parts)
        return false;
    uint64_t words = 0;
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        for (uint32_t p = 0; mesh_parts[m] != NONE && p < scene->meshes[m].primitive_count; p++)
            parts[mesh_parts[m] + p] = lay_out(&scene->meshes[m].primitives[p], p, &words);
    size_t transform_bytes = scene->instance_count * sizeof *scene->last_transforms;
    device_scene->info.last_transforms =
        reserve(&words, scene->last_transforms, transform_bytes / sizeof(uint32_t));
    if (words >= NONE)
        return FAIL(error, "the vertex attributes need %.1f GiB; the limit is 16 GiB",
                    (double)words / (1 << 28));
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        uint32_t mesh = scene->instances[i].mesh;
        for (uint32_t p = 0; uses[mesh] == MESH_FLATTENED && p < scene->meshes[mesh].primitive_count; p++) {
            parts[device_scene->first_parts[i] + p] = parts[mesh_parts[mesh] + p];
            parts[device_scene->first_parts[i] + p].instance = i;
        }
    }
    Packing packing = {
        scene, mesh_parts, parts,
        device_scene_array_new(device_scene, ARRAY_ATTRIBUTES, words, sizeof(uint32_t), error)};
    if (!packing.words)
        return false;
    parallel_for(scene->mesh_count, pack_mesh, &packing);
    if (scene->last_transforms)
        memcpy(packing.words + device_scene->info.last_transforms, scene->last_transforms, transform_bytes);
    return true;
}

bool device_scene_build_attributes(DeviceScene *device_scene, const Scene *scene, const MeshUse *uses,
                                   Error *error) {
    if (!(device_scene->first_parts = memory_new(scene->instance_count, sizeof(uint32_t), error)))
        return false;
    uint32_t *mesh_parts = memory_new(scene->mesh_count, sizeof *mesh_parts, error);
    bool ok = mesh_parts && build_parts(device_scene, scene, uses, mesh_parts, error);
    free(mesh_parts);
    return ok;
}
