#include "base/memory.h"
#include "import/gltf/accessor.h"
#include "import/gltf/values.h"
#include "import/vertices.h"

#include <stdlib.h>
#include <string.h>

// What a primitive's materials, over all variants, ask of its vertices.
typedef struct Needs {
    unsigned uv_sets;
    uint32_t tangent_set;
} Needs;

static uint32_t material_use(Gltf *gltf, const json_t *owner, Needs *needs) {
    uint32_t index = gltf_material_use(gltf, json_object_get(owner, "material"));
    if (index == NONE)
        return NONE;
    const Material *material = &gltf->scene->materials[index];
    needs->uv_sets |= material_uv_sets(material);
    if (needs->tangent_set == NONE)
        needs->tangent_set = tangents_uv_set(material);
    return index;
}

static bool mapping_add(Gltf *gltf, VariantMapping mapping) {
    VariantMapping *added =
        ARRAY_PUSH(gltf->scene->variant_mappings, gltf->scene->variant_mapping_count, gltf->error);
    if (added)
        *added = mapping;
    return added != NULL;
}

static const json_t *mappings_of(const json_t *primitive) {
    return json_object_get(value_extension(primitive, "KHR_materials_variants"), "mappings");
}

// `own` is the primitive with its own material.
static bool variants_read(Gltf *gltf, const json_t *json, VariantMapping own, Needs *needs) {
    const json_t *mappings = mappings_of(json);
    const json_t *mapping, *variant;
    foreach (mapping, m, mappings) {
        uint32_t material = material_use(gltf, mapping, needs);
        if (material == NONE)
            return false;
        foreach (variant, v, json_object_get(mapping, "variants"))
            if (value_whole(variant) < gltf->scene->variants.count &&
                !mapping_add(gltf, (VariantMapping){(uint32_t)value_whole(variant), own.mesh, own.primitive,
                                                    material}))
                return false;
    }
    return !mappings || mapping_add(gltf, own);
}

// Adds a primitive to the scene's last mesh. `deforming` is NULL, or gives the node and skin.
static bool primitive_add(Gltf *gltf, const json_t *json, const Deformer *deforming) {
    Scene *scene = gltf->scene;
    uint64_t mode = value_size(json, "mode", MODE_TRIANGLES);
    const json_t *positions = json_object_get(json_object_get(json, "attributes"), "POSITION");
    if (mode > MODE_FAN)
        return FAIL(gltf->error, "its mode is not valid");
    gltf->skipped_count += mode < MODE_TRIANGLES;
    if (mode < MODE_TRIANGLES || !positions)
        return true;
    Mesh *mesh = &scene->meshes[scene->mesh_count - 1];
    VariantMapping own = {NONE, scene->mesh_count - 1, mesh->primitive_count, NONE};
    Primitive *primitive = &mesh->primitives[mesh->primitive_count++];
    uint32_t mapping_count = scene->variant_mapping_count;
    Needs needs = {.uv_sets = 1, .tangent_set = NONE};
    if ((primitive->material = own.material = material_use(gltf, json, &needs)) == NONE ||
        !variants_read(gltf, json, own, &needs))
        return false;
    Deformer *deformer = NULL;
    if (deforming) {
        if (!(deformer = ARRAY_PUSH(scene->rig->deformers, scene->rig->deformer_count, gltf->error)))
            return false;
        *deformer = *deforming;
        deformer->mesh = own.mesh, deformer->primitive = own.primitive;
    }
    if (!gltf_primitive_read(gltf, json, needs.uv_sets, primitive, deformer))
        return false;
    if (!primitive->triangle_count) { // it has no vertices either, so it is taken back
        free(primitive->indices);
        primitive->indices = NULL;
        mesh->primitive_count--;
        scene->rig->deformer_count -= deformer != NULL;
        scene->variant_mapping_count = mapping_count;
        return true;
    }
    return tangents_generate(primitive, deformer, needs.tangent_set, gltf->error) &&
           (!deformer || vertices_keep_rest(primitive, deformer, gltf->error));
}

static bool mesh_add(Gltf *gltf, const json_t *json, const Deformer *deforming) {
    const json_t *primitives = json_object_get(json, "primitives"), *primitive;
    Mesh *mesh = ARRAY_PUSH(gltf->scene->meshes, gltf->scene->mesh_count, gltf->error);
    if (!mesh || !value_name(json, &mesh->name, gltf->error) ||
        !(mesh->primitives = memory_new(json_array_size(primitives), sizeof(Primitive), gltf->error)))
        return false;
    foreach (primitive, p, primitives)
        if (!primitive_add(gltf, primitive, deforming))
            return gltf_blame(gltf, "primitives", p);
    return true;
}

static bool primitive_materials_read(Gltf *gltf, const json_t *json) {
    uint64_t mode = value_size(json, "mode", MODE_TRIANGLES);
    if (mode < MODE_TRIANGLES || !json_object_get(json_object_get(json, "attributes"), "POSITION"))
        return true;
    if (gltf_material_use(gltf, json_object_get(json, "material")) == NONE)
        return false;
    const json_t *mapping;
    foreach (mapping, m, mappings_of(json))
        if (gltf_material_use(gltf, json_object_get(mapping, "material")) == NONE)
            return false;
    return true;
}

bool gltf_mesh_materials_read(Gltf *gltf) {
    const json_t *mesh, *primitive;
    foreach (mesh, m, gltf_array(gltf, "meshes"))
        foreach (primitive, p, gltf->meshes[m].shown ? json_object_get(mesh, "primitives") : NULL)
            if (!primitive_materials_read(gltf, primitive)) {
                gltf_blame(gltf, "primitives", p);
                return gltf_blame(gltf, "meshes", m);
            }
    return true;
}

// EXT_mesh_gpu_instancing.
static bool copies_read(Gltf *gltf, const json_t *node, Attachment *attachment) {
    static const struct {
        const char *name;
        uint32_t offset, width;
    } parts[] = {
        {"TRANSLATION", NODE_TRANSLATION, 3}, {"ROTATION", NODE_ROTATION, 4}, {"SCALE", NODE_SCALE, 3}};
    const json_t *attributes =
        json_object_get(value_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    for (size_t p = 0; p < COUNT_OF(parts); p++) {
        const json_t *reference = json_object_get(attributes, parts[p].name);
        if (!reference)
            continue;
        if (!attachment->copies) {
            if ((attachment->copy_count = accessor_count(gltf, reference)) == NONE ||
                !(attachment->copies = memory_new(attachment->copy_count, sizeof NODE_IDENTITY, gltf->error)))
                return false;
            for (size_t i = 0; i < attachment->copy_count; i++)
                memcpy(attachment->copies + i * NODE_WEIGHTS, NODE_IDENTITY, sizeof NODE_IDENTITY);
        }
        float *values = accessor_read_floats(gltf, reference, parts[p].width,
                                             &(Selection){.count = attachment->copy_count});
        if (!values)
            return false;
        for (size_t i = 0; i < attachment->copy_count; i++)
            memcpy(attachment->copies + i * NODE_WEIGHTS + parts[p].offset, values + i * parts[p].width,
                   parts[p].width * sizeof(float));
        free(values);
    }
    return true;
}

static bool attachment_add(Gltf *gltf, uint32_t rig_node, const json_t *node, const json_t *reference) {
    Scene *scene = gltf->scene;
    const json_t *json = gltf_item(gltf, "meshes", reference), *skin = json_object_get(node, "skin");
    if (!json || (skin && !gltf_item(gltf, "skins", skin)))
        return false;
    MeshFacts *facts = gltf_mesh_facts(gltf, (uint32_t)value_whole(reference));
    Deformer deforming = {.node = rig_node,
                          .skin = skin && facts->has_joints ? (uint32_t)value_whole(skin) : NONE};
    bool deformed = deforming.skin != NONE || facts->target_count;
    if ((deformed || !facts->shared) && !mesh_add(gltf, json, deformed ? &deforming : NULL))
        return gltf_blame(gltf, "meshes", value_whole(reference));
    if (!deformed && !facts->shared)
        facts->shared = scene->mesh_count;
    uint32_t mesh = (deformed ? scene->mesh_count : facts->shared) - 1;
    if (!scene->meshes[mesh].primitive_count)
        return true;
    Attachment *attachment = ARRAY_PUSH(scene->rig->attachments, scene->rig->attachment_count, gltf->error);
    if (!attachment)
        return false;
    *attachment = (Attachment){.node = deforming.skin == NONE ? rig_node : NONE, .mesh = mesh};
    return copies_read(gltf, node, attachment);
}

bool gltf_meshes_read(Gltf *gltf) {
    for (uint32_t i = 0; i < gltf->scene->rig->node_count; i++) {
        const json_t *node = gltf_node_json(gltf, i), *mesh = json_object_get(node, "mesh");
        if (mesh && gltf->origins[i].visible && !attachment_add(gltf, i, node, mesh))
            return gltf_blame(gltf, "nodes", gltf->origins[i].node);
    }
    return true;
}
