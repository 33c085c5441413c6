#include "import/inside_out.h"

#include "base/log.h"
#include "base/memory.h"
#include "scene/rig.h"

#include <cglm/cglm.h>

enum { MOST_TRIANGLES = 2000000, MOST_INSTANCES = 1000 }; // keep the search out of the load time

static bool material_seals(const MaterialFactors *factors) {
    uint32_t open = MATERIAL_DOUBLE_SIDED | MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND | MATERIAL_UNLIT;
    return !(factors->flags & open) && factors->transmission == 0 && factors->diffuse_transmission == 0 &&
           factors->emissive[0] + factors->emissive[1] + factors->emissive[2] == 0;
}

static Bounds instance_bounds(const Scene *scene, Instance instance) {
    return scene_bounds(&(Scene){.meshes = scene->meshes,
                                 .mesh_count = scene->mesh_count,
                                 .instances = &instance,
                                 .instance_count = 1});
}

// Equal for points in one cell of a fine grid, so that seams close. The coordinates lie within -1 and 1.
static uint64_t point_hash(const vec3 point) {
    uint64_t hash = 0;
    for (int i = 0; i < 3; i++) {
        hash = (hash + (uint64_t)(fminf(fmaxf(point[i], -1), 1) * 1000 + 1000.37f)) *
               UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash;
}

// In a closed mesh each edge is walked once each way, so an antisymmetric hash of the edges sums to zero.
static bool mesh_is_sealed_inward(const Scene *scene, uint32_t index) {
    const Mesh *mesh = &scene->meshes[index];
    for (uint32_t p = 0; p < mesh->primitive_count; p++)
        if (!material_seals(&scene->materials[mesh->primitives[p].material].factors))
            return false;
    Bounds bounds = instance_bounds(
        scene, (Instance){.mesh = index, .transform = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}});
    vec3 centre, corners[3], across;
    glm_vec3_center(bounds.min, bounds.max, centre);
    float scale = 1 / bounds_radius(&bounds);
    uint64_t edges = 0, hashes[3];
    double volume = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const Primitive *primitive = &mesh->primitives[p];
        for (size_t t = 0; t < primitive->triangle_count; t++) {
            for (size_t i = 0; i < 3; i++) {
                glm_vec3_sub(primitive->positions + 3 * (size_t)primitive->indices[3 * t + i], centre,
                             corners[i]);
                glm_vec3_scale(corners[i], scale, corners[i]);
                hashes[i] = point_hash(corners[i]);
            }
            for (int i = 0; i < 3; i++)
                edges += hashes[i] * hashes[(i + 1) % 3] * (hashes[i] - hashes[(i + 1) % 3]);
            glm_vec3_cross(corners[1], corners[2], across);
            volume += glm_vec3_dot(corners[0], across) / 6;
        }
    }
    return !edges && volume < -1e-4;
}

static bool bounds_meet(const Bounds *bounds, const float min[3], const float max[3]) {
    for (int i = 0; i < 3; i++)
        if (max[i] <= bounds->min[i] || min[i] >= bounds->max[i])
            return false;
    return true;
}

static bool instance_is_empty(const Scene *scene, const Bounds *all, uint32_t index) {
    const Bounds *own = &all[index];
    bool met = false;
    for (uint32_t i = 0; i < scene->instance_count; i++)
        met |= i != index && !scene->instances[i].hidden && bounds_meet(own, all[i].min, all[i].max);
    for (uint32_t i = 0; i < scene->light_count; i++)
        met |= scene->lights[i].type != LIGHT_DIRECTIONAL &&
               bounds_meet(own, scene->lights[i].position, scene->lights[i].position);
    for (uint32_t i = 0; i < scene->camera_count; i++)
        met |= bounds_meet(own, scene->cameras[i].camera.eye, scene->cameras[i].camera.eye);
    return !met;
}

// Through copies of its materials, which other meshes may share.
static bool mesh_make_double_sided(Scene *scene, Mesh *mesh, Error *error) {
    for (uint32_t p = 0; p < mesh->primitive_count && scene->material_count + 1 < SCENE_MAX_MATERIALS; p++) {
        Material *copy = ARRAY_PUSH(scene->materials, scene->material_count, error);
        if (!copy)
            return false;
        *copy = scene->materials[mesh->primitives[p].material];
        copy->factors.flags |= MATERIAL_DOUBLE_SIDED;
        mesh->primitives[p].material = scene->material_count - 1;
        if (!(copy->name = text_format(error, "%s (double-sided)", copy->name ? copy->name : "unnamed")))
            return false;
    }
    return true;
}

bool inside_out_repair(Importer *importer) {
    Scene *scene = importer->scene;
    if (scene->animation_count || scene->variants.count ||
        MAX(scene->instance_count, scene->mesh_count) > MOST_INSTANCES ||
        scene->light_count + scene->camera_count > MOST_INSTANCES ||
        scene_triangle_count(scene) > MOST_TRIANGLES)
        return true;
    Bounds *all = NULL; // measured once a mesh needs them
    uint32_t repaired = 0;
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        bool shown = false;
        for (uint32_t i = 0; i < scene->instance_count; i++)
            shown |= scene->instances[i].mesh == m && !scene->instances[i].hidden;
        bool black = shown && mesh_is_sealed_inward(scene, m);
        if (black && !all) {
            if (!(all = importer_scratch(importer, scene->instance_count, sizeof *all)))
                return false;
            for (uint32_t i = 0; i < scene->instance_count; i++)
                all[i] = instance_bounds(scene, scene->instances[i]);
        }
        for (uint32_t i = 0; black && i < scene->instance_count; i++)
            black = scene->instances[i].mesh != m || scene->instances[i].hidden ||
                    instance_is_empty(scene, all, i);
        if (black && !mesh_make_double_sided(scene, &scene->meshes[m], importer->error))
            return false;
        repaired += black;
    }
    if (repaired)
        log_line(LOG_NOTE,
                 "%s: closed meshes that face inward would be black, and are shown double-sided (meshes: %u)",
                 importer->path, repaired);
    return !repaired || rig_name_materials(scene, importer->error);
}
