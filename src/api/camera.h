// Converts between the library's cameras and the engine's.
#pragma once

#include "api/call.h"
#include "engine/camera_list.h"

// Checks a caller's camera.
bool camera_take(Call *call, const pinhole_camera *theirs, ListedCamera *listed);

// Fills in a caller's camera.
bool camera_give(Call *call, const pinhole_camera *own, pinhole_camera *theirs);

pinhole_camera camera_describe(const Camera *camera, const uint32_t size[2]);

// For a picture of this size, which may be zeros if the list gives its lens in pixels or not at all.
pinhole_camera listed_camera_describe(const ListedCamera *listed, const uint32_t size[2]);
