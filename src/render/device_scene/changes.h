// Remembers the pose that the device holds, to find what has changed since and how far it has moved.
#pragma once

#include "render/device_scene/geometry.h"

typedef struct Snapshot {
    Instance *instances;
    bool *in_motion; // for each instance: on the device its last transform differs from its present one
    struct MeshSnapshot *meshes;
    uint32_t instance_count, mesh_count, pose_count;
    bool tracks_motion;
} Snapshot;

typedef struct Changes {
    bool *instances,
        *meshes;   // for each of the scene's: it is new, or has been moved, hidden, shown or deformed
    bool geometry; // any of those
    bool trees;    // something changed that is not dynamic, so the trees must be built again
    bool layout;   // so must the parts and attributes: with the trees, or to make room for motion
    bool pose;     // time has moved on, by an edit or by scene_pose
} Changes;

// Of a scene whose device scene has just been built.
bool snapshot_take(Snapshot *snapshot, const Scene *scene, Error *error);

bool changes_find(Changes *changes, const Snapshot *snapshot, const Scene *scene, Error *error);

// Takes the scene's present pose into the snapshot. If the scene tracks motion, the one that it replaces is
// uploaded as the last pose. All else must have been uploaded.
bool snapshot_advance(Snapshot *snapshot, const Scene *scene, const Changes *changes,
                      const Geometry *geometry, SceneArrays *arrays, Error *error);

void changes_free(Changes *changes);
void snapshot_free(Snapshot *snapshot);
