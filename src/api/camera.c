#include "api/camera.h"

#include <math.h>
#include <string.h>

#define CAMERA_FIRST_SIZE FIRST_SIZE(pinhole_camera, ortho_height)

static bool lens_check(const pinhole_camera *camera, Error *error) {
    bool has_intrinsics = camera->fx != 0 || camera->fy != 0 || camera->cx != 0 || camera->cy != 0;
    if (!(camera->ortho_height >= 0 && camera->ortho_height <= 1e18))
        return FAIL(error, "the camera's ortho_height must be from 0 to 1e18, not %g", camera->ortho_height);
    if (!has_intrinsics)
        return true;
    if (camera->ortho_height > 0)
        return FAIL(error, "the camera has both intrinsics and an ortho_height; give only one");
    if (!(camera->fx >= 1e-3 && camera->fx <= 1e9 && camera->fy >= 1e-3 && camera->fy <= 1e9))
        return FAIL(error, "the camera's focal lengths must be from 0.001 to 1e9 pixels, not %g and %g",
                    camera->fx, camera->fy);
    return (fabs(camera->cx) <= 1e9 && fabs(camera->cy) <= 1e9) ||
           FAIL(error, "the camera's principal point must lie within 1e9 pixels, not at %g, %g", camera->cx,
                camera->cy);
}

bool camera_take(Call *call, const pinhole_camera *theirs, ListedCamera *listed) {
    pinhole_camera own;
    if (!struct_take(call, &own, sizeof own, theirs, CAMERA_FIRST_SIZE))
        return false;
    if (!own.width != !own.height || own.width > RENDER_MAX_SIDE || own.height > RENDER_MAX_SIDE)
        return REFUSE(call, INVALID, "the camera's size is %ux%u; each side must be from 1 to %d", own.width,
                      own.height, RENDER_MAX_SIDE);
    *listed = (ListedCamera){.size = {own.width, own.height},
                             .focal = {own.fx, own.fy},
                             .centre = {own.cx, own.cy},
                             .has_centre = {own.fx != 0, own.fx != 0},
                             .ortho_height = own.ortho_height};
    memcpy(listed->to_world, own.to_world, sizeof own.to_world);
    return call_expect(call, PINHOLE_INVALID,
                       camera_matrix_check(own.to_world, "the camera's matrix", &call->error) &&
                           lens_check(&own, &call->error));
}

bool camera_give(Call *call, const pinhole_camera *own, pinhole_camera *theirs) {
    return struct_give(call, own, sizeof *own, theirs, CAMERA_FIRST_SIZE);
}

static pinhole_camera lens_describe(const uint32_t size[2], Intrinsics intrinsics, double ortho_height) {
    pinhole_camera camera = {.width = size[0], .height = size[1]};
    if (ortho_height > 0) {
        camera.ortho_height = ortho_height;
    } else if (intrinsics.focal[0] > 0) {
        camera.fx = intrinsics.focal[0];
        camera.fy = intrinsics.focal[1];
        camera.cx = intrinsics.centre[0];
        camera.cy = intrinsics.centre[1];
    }
    return camera;
}

pinhole_camera camera_describe(const Camera *camera, const uint32_t size[2]) {
    pinhole_camera described = lens_describe(size, camera_intrinsics(camera, size), camera->ortho_height);
    camera_to_world(camera, described.to_world);
    return described;
}

pinhole_camera listed_camera_describe(const ListedCamera *listed, const uint32_t size[2]) {
    Intrinsics intrinsics = {0};
    listed_camera_lens(listed, size, &intrinsics);
    pinhole_camera described = lens_describe(size, intrinsics, listed->ortho_height);
    memcpy(described.to_world, listed->to_world, sizeof described.to_world);
    return described;
}
