#include "scene/rig.h"

#include "base/memory.h"

#include <stdlib.h>

bool rig_finish(Scene *scene, Error *error) {
    Rig *rig = scene->rig;
    size_t instance_count = 0, joint_count = 0;
    for (uint32_t i = 0; i < rig->attachment_count; i++)
        instance_count += rig->attachments[i].copies ? rig->attachments[i].copy_count : 1;
    for (uint32_t i = 0; i < rig->skin_count; i++)
        joint_count = MAX(joint_count, rig->skins[i].joint_count);
    rig->most_instances = instance_count + 1;
    return (scene->instances = memory_new(rig->most_instances, sizeof(Instance), error)) &&
           (rig->values = memory_new(rig->value_count, sizeof(float), error)) &&
           (rig->world = memory_new(rig->node_count, sizeof *rig->world, error)) &&
           (rig->joint_matrices = memory_new(joint_count, sizeof *rig->joint_matrices, error));
}

static void deformer_free(Deformer *deformer) {
    for (int a = 0; a < DEFORM_COUNT; a++) {
        free(deformer->rest[a]);
        for (uint32_t t = 0; t < deformer->target_count; t++)
            free(deformer->targets[t].offsets[a]);
    }
    free(deformer->targets);
    free(deformer->influences);
}

static void animation_free(Animation *animation) {
    for (uint32_t i = 0; i < animation->track_count; i++) {
        free(animation->tracks[i].times);
        free(animation->tracks[i].keys);
    }
    free(animation->tracks);
    free(animation->name);
}

void rig_free(Scene *scene) {
    for (uint32_t i = 0; i < scene->animation_count; i++)
        animation_free(&scene->animations[i]);
    free(scene->animations);
    Rig *rig = scene->rig;
    if (!rig)
        return;
    for (uint32_t i = 0; i < rig->attachment_count; i++)
        free(rig->attachments[i].copies);
    for (uint32_t i = 0; i < rig->node_count; i++)
        free(rig->nodes[i].name);
    for (uint32_t i = 0; i < rig->skin_count; i++) {
        free(rig->skins[i].joints);
        free(rig->skins[i].inverse_binds);
    }
    for (uint32_t i = 0; i < rig->deformer_count; i++)
        deformer_free(&rig->deformers[i]);
    void *arrays[] = {rig->nodes, rig->rest,       rig->values,        rig->attachments,
                      rig->skins, rig->deformers,  rig->light_nodes,   rig->camera_nodes,
                      rig->world, rig->last_world, rig->joint_matrices};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    free(rig);
}
