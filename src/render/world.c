#include "render/world_internal.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

// Meshes that are used several times are flattened too if that copies no more triangles than this in all.
// A small scene then needs no top tree.
enum { FREE_TRIANGLE_COPIES = 1 << 16 };

// Its corners, its indices and its share of the nodes.
enum { LEAST_TRIANGLE_BYTES = sizeof(Triangle) + 12 + 8 };

static const char *const ARRAY_PURPOSES[WORLD_ARRAY_COUNT] = {
    "the BVH",        "the triangles",        "the instances", "the mesh parts", "the vertex attributes",
    "the materials",  "the texture bindings", "the textures",  "the lights",     "the emissive triangles",
    "the light tree", "the light tree"};

void *world_array_new(World *world, WorldArray array, size_t count, size_t item_size, Error *error) {
    free(world->host[array].data);
    world->host[array] = (HostArray){memory_new(count, item_size, error), count * item_size};
    return world->host[array].data;
}

MeshUse *world_mesh_uses(const Scene *scene, Error *error) {
    MeshUse *uses = memory_new(scene->mesh_count, sizeof *uses, error);
    if (!uses)
        return NULL;
    uint64_t copies = 0;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        uint32_t index = scene->instances[i].mesh;
        uses[index] = uses[index] == MESH_UNUSED ? MESH_FLATTENED : MESH_INSTANCED;
        const Mesh *mesh = &scene->meshes[index];
        for (uint32_t p = 0;
             uses[index] == MESH_INSTANCED && p < mesh->primitive_count && copies <= FREE_TRIANGLE_COPIES;
             p++)
            copies += MAX(mesh->primitives[p].triangle_count, 1);
    }
    for (uint32_t i = 0; copies <= FREE_TRIANGLE_COPIES && i < scene->mesh_count; i++)
        uses[i] = MIN(uses[i], MESH_FLATTENED);
    return uses;
}

bool world_check_fit(SceneSize size, const Device *device, Error *error) {
    static const Device SMALLEST = {
        .name = "the smallest device", .max_buffer_bytes = 128 << 20, .memory_bytes = 512 << 20};
    device = device ? device : &SMALLEST;
    uint64_t all = size.triangles * LEAST_TRIANGLE_BYTES + size.instances * sizeof(Placement);
    uint64_t largest = MAX(size.triangles * sizeof(Triangle), size.instances * sizeof(Placement));
    return (all <= device->memory_bytes && largest <= device->max_buffer_bytes) ||
           FAIL(error,
                "the scene (%" PRIu64 " unique triangles; instances: %" PRIu64 ") needs %" PRIu64
                " MiB or more, %" PRIu64 " of them in one buffer; %s has %" PRIu64 " MiB, and allows %" PRIu64
                " in one",
                size.triangles, size.instances, all >> 20, largest >> 20, device->name,
                device->memory_bytes >> 20, device->max_buffer_bytes >> 20);
}

World *world_build(const Scene *scene, BvhEffort effort, Error *error) {
    World *world = memory_new(1, sizeof *world, error);
    MeshUse *uses = world ? world_mesh_uses(scene, error) : NULL;
    bool ok = uses && world_build_placements(world, scene, error) &&
              world_build_attributes(world, scene, uses, error) &&
              world_build_trees(world, scene, uses, effort, error) && world_build_lights(world, scene, error);
    free(uses);
    if (!ok) {
        world_destroy(&world);
        return NULL;
    }
    world->features = world_features(scene);
    world->pose = scene->pose_count;
    return world;
}

// Moves the arrays that wait on the host to the device.
static bool upload_arrays(World *world, Error *error) {
    for (int i = 0; i < WORLD_ARRAY_COUNT; i++) {
        HostArray *array = &world->host[i];
        if (array->data && !buffer_create(&world->buffers[i], world->compute, array->size, array->data,
                                          ARRAY_PURPOSES[i], error))
            return false;
        free(array->data);
        array->data = NULL;
    }
    return true;
}

bool world_upload(World *world, const Scene *scene, Compute *compute, const World *same_images,
                  Error *error) {
    world->compute = compute;
    if (!upload_arrays(world, error)) // first, since textures can shrink to what is left
        return false;
    if (same_images) {
        world->textures = same_images->textures;
        world->textures->users++;
    } else {
        world->textures = texture_store_create(compute, scene, error);
    }
    return world->textures && world_build_materials(world, scene, error) && upload_arrays(world, error);
}

bool world_update_materials(World *world, const Scene *scene, Error *error) {
    world->features = world_features(scene);
    return world_build_materials(world, scene, error) &&
           (world->emission_hash == world_emission_hash(scene) || world_build_lights(world, scene, error)) &&
           upload_arrays(world, error);
}

void world_destroy(World **world) {
    if (!*world)
        return;
    for (int i = 0; i < WORLD_ARRAY_COUNT; i++) {
        free((*world)->host[i].data);
        buffer_free(&(*world)->buffers[i]);
    }
    texture_store_release(&(*world)->textures);
    free((*world)->first_parts);
    free(*world);
    *world = NULL;
}
