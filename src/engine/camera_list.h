// Lists of cameras in the transforms.json of NeRF data sets. docs/rendering.md gives the format.
#pragma once

#include "settings/settings.h"

#include <jansson.h>

// One frame of a list.
typedef struct ListedCamera {
    double to_world[4][4]; // by rows; the camera looks along its -Z, with +Y up
    uint32_t size[2];      // zeros if the list does not say
    // In pixels of `size`, or where that is not known, of any size. 0 stands for "not given".
    double focal[2], angle[2];
    double centre[2];
    bool has_centre[2];
    double ortho_height;
} ListedCamera;

typedef struct CameraList {
    ListedCamera *cameras;
    uint32_t count; // at least 1
} CameraList;

// Whatever the result, the caller frees list->cameras.
bool camera_list_read(const char *path, CameraList *list, Error *error);

// Fails unless the first three rows turn and move a camera, and the last is 0, 0, 0, 1. Errors call it
// `name`.
bool camera_matrix_check(double matrix[4][4], const char *name, Error *error);

// Whether the list gives a focal length or an angle.
bool listed_camera_has_focal(const ListedCamera *listed);

// Puts what the list says of the lens into `intrinsics`, for a picture of this size. Returns whether it says
// anything.
bool listed_camera_lens(const ListedCamera *listed, const uint32_t size[2], Intrinsics *intrinsics);

// Moves `camera` to the listed one, for a picture of this size. It keeps its aperture, its focus and its
// near plane, and its target stays about as far away as it is from the new eye.
void listed_camera_apply(const ListedCamera *listed, const uint32_t size[2], Camera *camera);

// Leaves only its place and its size.
void listed_camera_forget_lens(ListedCamera *listed);

// The matrix of ListedCamera.to_world.
void camera_to_world(const Camera *camera, double matrix[4][4]);

// A picture that a list is to name.
typedef struct ListedPicture {
    Camera camera;
    uint32_t size[2];
    const char *path;
    const char *depth_path; // may be NULL
} ListedPicture;

// A list to write, with no frames yet, and with the names of the scene's ids. The caller releases it.
json_t *camera_list_create(const Scene *scene, float depth_scale, Error *error);

// The folders of `list_path` and of the picture must exist, since its name is made relative to the list.
bool camera_list_add(json_t *list, const char *list_path, const ListedPicture *picture, Error *error);

bool camera_list_write(json_t *list, const char *path, Error *error);
