#include "scene/pose.h"

#include "base/memory.h"
#include "scene/deform.h"
#include "scene/framing.h"
#include "scene/track.h"

#include <cglm/cglm.h>
#include <string.h>

static void matrix_compose(const float *values, mat4 matrix) {
    versor rotation;
    memcpy(rotation, values + NODE_ROTATION, sizeof rotation);
    glm_quat_normalize(rotation);
    glm_quat_mat4(rotation, matrix);
    for (int i = 0; i < 3; i++) {
        glm_vec3_scale(matrix[i], values[NODE_SCALE + i], matrix[i]);
        matrix[3][i] = values[NODE_TRANSLATION + i];
    }
}

static void nodes_pose(Rig *rig) {
    for (uint32_t i = 0; i < rig->node_count; i++) {
        Node *node = &rig->nodes[i];
        mat4 local;
        if (node->has_matrix)
            glm_mat4_copy(node->matrix, local);
        else
            matrix_compose(rig->values + node->values, local);
        if (node->parent == NONE)
            glm_mat4_copy(local, rig->world[i]);
        else
            glm_mat4_mul(rig->world[node->parent], local, rig->world[i]);
    }
}

static bool matrix_in_range(mat4 matrix) {
    for (int i = 0; i < 16; i++)
        if (!(fabsf(matrix[i / 4][i % 4]) < SCENE_LARGEST_COORDINATE))
            return false;
    return true;
}

// Gives a flattening matrix a little thickness, so that it has an inverse. False if it shrinks things to a
// line or a point.
static bool matrix_make_invertible(mat4 m) {
    double cofactors[3][3], determinant = 0, volume_bound = 1, area = 0;
    for (int i = 0; i < 3; i++) {
        const float *a = m[(i + 1) % 3], *b = m[(i + 2) % 3];
        for (int j = 0; j < 3; j++) {
            cofactors[i][j] =
                (double)a[(j + 1) % 3] * b[(j + 2) % 3] - (double)a[(j + 2) % 3] * b[(j + 1) % 3];
            area += cofactors[i][j] * cofactors[i][j];
        }
        determinant += m[0][i] * cofactors[0][i];
        volume_bound *= glm_vec3_norm(m[i]);
    }
    area = sqrt(area);
    double longest = fmaxf(glm_vec3_norm(m[0]), fmaxf(glm_vec3_norm(m[1]), glm_vec3_norm(m[2])));
    if (!(area > 1e-12 * longest))
        return false;
    if (fabs(determinant) > 1e-6 * volume_bound && fabs(determinant) > 1e-12 * area)
        return true;
    if (area < 1e-6 * longest * longest)
        return false;
    // The cofactors of a flattening matrix map the lost axis to the plane's normal.
    for (int i = 0; i < 9; i++)
        m[i / 3][i % 3] += (float)(1e-4 * cofactors[i / 3][i % 3] / sqrt(area));
    return true;
}

static void rows_from_matrix(mat4 matrix, float rows[3][4]) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            rows[row][column] = matrix[column][row];
}

// `world` is the rig's, or its last.
static void copy_place(const Attachment *attachment, size_t copy, float (*world)[4][4], mat4 matrix) {
    glm_mat4_identity(matrix);
    if (attachment->node != NONE)
        glm_mat4_copy(world[attachment->node], matrix);
    if (!attachment->copies)
        return;
    mat4 own;
    matrix_compose(attachment->copies + copy * NODE_WEIGHTS, own);
    glm_mat4_mul(matrix, own, matrix);
}

static void instance_add(Scene *scene, const Attachment *attachment, size_t copy) {
    mat4 matrix;
    copy_place(attachment, copy, scene->rig->world, matrix);
    if (!matrix_in_range(matrix) || !matrix_make_invertible(matrix))
        return;
    uint32_t index = scene->instance_count++;
    scene->instances[index].mesh = attachment->mesh;
    rows_from_matrix(matrix, scene->instances[index].transform);
    if (scene->last_transforms && scene->rig->last_world) {
        copy_place(attachment, copy, scene->rig->last_world, matrix);
        rows_from_matrix(matrix, scene->last_transforms[index]);
    }
}

static void instances_pose(Scene *scene) {
    const Rig *rig = scene->rig;
    Instance ground = scene->instances[scene->has_ground ? scene->instance_count - 1 : 0];
    scene->instance_count = 0;
    for (uint32_t i = 0; i < rig->attachment_count; i++) {
        const Attachment *attachment = &rig->attachments[i];
        for (size_t copy = 0; copy < (attachment->copies ? attachment->copy_count : 1); copy++)
            instance_add(scene, attachment, copy);
    }
    if (scene->has_ground && scene->last_transforms)
        memcpy(scene->last_transforms[scene->instance_count], ground.transform, sizeof ground.transform);
    if (scene->has_ground)
        scene->instances[scene->instance_count++] = ground;
}

// Where a node is and looks, without its scale. A broken node stands at the origin and looks along -Z.
static void node_view(mat4 world, float position[3], float forward[3], float up[3]) {
    Camera view = {0};
    glm_vec3_zero(position);
    if (matrix_in_range(world)) {
        glm_vec3_copy(world[3], position);
        glm_vec3_negate_to(world[2], view.target);
        glm_vec3_copy(world[1], view.up);
    }
    vec3 right;
    camera_basis(&view, right, up, forward);
}

static void cameras_pose(Scene *scene) {
    Bounds bounds = scene_bounds(scene);
    for (uint32_t i = 0; i < scene->camera_count; i++) {
        Camera *camera = &scene->cameras[i].camera;
        vec3 forward, to_centre;
        node_view(scene->rig->world[scene->rig->camera_nodes[i]], camera->eye, forward, camera->up);
        glm_vec3_center(bounds.min, bounds.max, to_centre);
        glm_vec3_sub(to_centre, camera->eye, to_centre);
        // The last bound keeps the direction precise for an eye far from the origin.
        float distance = fmaxf(fmaxf(glm_vec3_dot(to_centre, forward), bounds_radius(&bounds) / 4),
                               1e-3f * glm_vec3_norm(camera->eye));
        glm_vec3_copy(camera->eye, camera->target);
        glm_vec3_muladds(forward, distance, camera->target);
    }
}

bool scene_track_motion(Scene *scene, Error *error) {
    Rig *rig = scene->rig;
    if (!rig || scene->last_transforms)
        return true;
    for (uint32_t i = 0; i < rig->deformer_count; i++) {
        Primitive *primitive = &scene->meshes[rig->deformers[i].mesh].primitives[rig->deformers[i].primitive];
        if (primitive->positions && !primitive->last_positions &&
            !(primitive->last_positions =
                  memory_copy(primitive->positions, primitive->vertex_count, 3 * sizeof(float), error)))
            return false;
    }
    return (rig->last_world || (rig->last_world = memory_new(rig->node_count, sizeof *rig->world, error))) &&
           (scene->last_transforms = memory_new(rig->most_instances, sizeof *scene->last_transforms, error));
}

void scene_pose(Scene *scene, uint32_t animation, float seconds) {
    Rig *rig = scene->rig;
    if (!rig)
        return;
    memcpy(rig->values, rig->rest, rig->value_count * sizeof(float));
    for (uint32_t i = 0; animation != NONE && i < scene->animations[animation].track_count; i++) {
        const AnimationTrack *track = &scene->animations[animation].tracks[i];
        track_sample(track, seconds, rig->values + track->target);
    }
    scene->pose_count++;
    if (rig->last_world)
        memcpy(rig->last_world, rig->world, rig->node_count * sizeof *rig->world);
    nodes_pose(rig);
    instances_pose(scene);
    for (uint32_t i = 0; i < rig->deformer_count; i++)
        deformer_apply(&rig->deformers[i], scene);
    for (uint32_t i = 0; i < scene->light_count; i++)
        node_view(rig->world[rig->light_nodes[i]], scene->lights[i].position, scene->lights[i].direction,
                  (vec3){0});
    if (scene->camera_count)
        cameras_pose(scene);
}
