#include "scene/ground.h"

#include "base/memory.h"
#include "scene/framing.h"

#include <math.h>

static bool material_add(Scene *scene, Error *error) {
    if (scene->material_count >= SCENE_MAX_MATERIALS)
        return FAIL(error, "the ground needs a material, and the scene has all %d", SCENE_MAX_MATERIALS);
    Material *materials =
        memory_resize(scene->materials, scene->material_count + 1, sizeof *materials, error);
    if (!materials)
        return false;
    scene->materials = materials;
    Material *material = &materials[scene->material_count++];
    *material = material_default();
    for (int i = 0; i < 3; i++)
        material->factors.base_color[i] = 0.5f;
    material->factors.metallic = material->factors.specular = 0;
    material->factors.flags = MATERIAL_SHADOW_CATCHER;
    return (material->name = text_format(error, "ground")) != NULL;
}

// A square about the origin that faces up, of the scene's last material.
static bool mesh_add(Scene *scene, float half, Error *error) {
    Mesh *meshes = memory_resize(scene->meshes, (size_t)scene->mesh_count + 1, sizeof *meshes, error);
    if (!meshes)
        return false;
    scene->meshes = meshes;
    Primitive *quad = memory_new(1, sizeof *quad, error);
    if (!quad)
        return false;
    meshes[scene->mesh_count++] = (Mesh){.primitives = quad, .primitive_count = 1};
    const float corners[] = {-half, 0, -half, -half, 0, half, half, 0, half, half, 0, -half};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    quad->material = scene->material_count - 1;
    if (!(quad->positions = memory_copy(corners, COUNT_OF(corners), sizeof(float), error)) ||
        !(quad->indices = memory_copy(indices, COUNT_OF(indices), sizeof(uint32_t), error)))
        return false;
    quad->vertex_count = 4, quad->triangle_count = 2;
    return true;
}

bool scene_add_ground(Scene *scene, Error *error) {
    if (scene->has_ground)
        return true;
    if (!scene->rig) { // a rig keeps room for the ground
        Instance *grown =
            memory_resize(scene->instances, (size_t)scene->instance_count + 1, sizeof *grown, error);
        if (!grown)
            return false;
        scene->instances = grown;
    }
    Bounds bounds = scene_bounds(scene);
    float radius = bounds_radius(&bounds);
    if (!material_add(scene, error) || !mesh_add(scene, 100 * radius, error))
        return false;
    float gap = 2e-4f * radius + 1e-6f * fabsf(bounds.min[1]); // clear of faces that lie on the bottom
    scene->instances[scene->instance_count++] = (Instance){scene->mesh_count - 1,
                                                           {{1, 0, 0, (bounds.min[0] + bounds.max[0]) / 2},
                                                            {0, 1, 0, bounds.min[1] - gap},
                                                            {0, 0, 1, (bounds.min[2] + bounds.max[2]) / 2}}};
    scene->has_ground = true;
    return true;
}
