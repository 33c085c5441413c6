// The node tree behind a scene, which importers fill and scene_pose plays. Matrices are by columns, as in
// cglm and glTF. Unlike the scene's, these numbers may hold any bits; indices must be in range.
#pragma once

#include "scene/scene.h"

// Where a node's numbers lie in Rig.rest, from Node.values.
enum { NODE_TRANSLATION = 0, NODE_ROTATION = 3, NODE_SCALE = 7, NODE_WEIGHTS = 10 };

typedef struct Node {
    char *name;      // may be NULL
    uint32_t parent; // below its own index, or NONE
    uint32_t values, weight_count;
    bool has_matrix; // which then replaces translation, rotation and scale
    float matrix[4][4];
} Node;

typedef enum Interpolation { INTERPOLATION_LINEAR, INTERPOLATION_STEP, INTERPOLATION_CUBIC } Interpolation;

// Drives `width` numbers of Rig.values from `target`.
typedef struct AnimationTrack {
    uint32_t target, width;
    uint32_t key_count; // at least 1
    bool is_rotation;
    Interpolation interpolation;
    float *times;
    float *keys; // `width` a key; for cubic ones three times that: in-tangent, value, out-tangent
} AnimationTrack;

// A mesh on a node.
typedef struct Attachment {
    uint32_t node; // NONE for a skinned mesh, whose vertices are in world space
    uint32_t mesh;
    uint32_t copy_count;
    float *copies; // NULL, or a translation, rotation and scale (NODE_WEIGHTS numbers) for each instance
} Attachment;

typedef struct Skin {
    uint32_t joint_count;
    uint32_t *joints; // nodes
    float (*inverse_binds)[4][4];
} Skin;

enum { DEFORM_POSITION, DEFORM_NORMAL, DEFORM_TANGENT, DEFORM_COUNT };

// Offsets of 3 floats a vertex; any may be NULL.
typedef struct MorphTarget {
    float *offsets[DEFORM_COUNT];
} MorphTarget;

// What rewrites the vertices of one primitive.
typedef struct Deformer {
    uint32_t mesh, primitive;
    uint32_t node;             // holds the morph weights
    uint32_t skin;             // or NONE
    float *rest[DEFORM_COUNT]; // copies of the attributes that the primitive has
    MorphTarget *targets;
    uint32_t target_count;    // at most the node's weight_count
    uint32_t influence_count; // a vertex; 0 without a skin
    float *influences;        // pairs of joint and weight; those of joints that the skin lacks are ignored
} Deformer;

typedef struct Rig {
    Node *nodes;
    float *rest, *values; // the nodes' numbers at rest, and as posed
    Attachment *attachments;
    Skin *skins;
    Deformer *deformers;
    uint32_t node_count, value_count, attachment_count, skin_count, deformer_count;
    uint32_t *light_nodes, *camera_nodes; // one for each of the scene's; both point along their node's -Z
    float (*world)[4][4];                 // of each node, as posed
    float (*last_world)[4][4];            // NULL, or the same in the pose before
    size_t most_instances;                // that a pose can have, with the ground
    float (*joint_matrices)[4][4];        // room for the largest skin
} Rig;

// Allocates what posing writes to, Scene.instances included, for a rig that is otherwise complete.
bool rig_finish(Scene *scene, Error *error);

// Frees the scene's rig and animations.
void rig_free(Scene *scene);
