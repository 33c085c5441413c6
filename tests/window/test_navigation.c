#include "check.h"

#include "viewer/navigation.h"

static const float VERTICAL[3] = {0, 1, 0}, QUARTER = 1.5707963f;
static const Camera FRONT = {.eye = {0, 0, 5}, .up = {0, 1, 0}, .fov = 90};

static void point_check(const float point[3], float x, float y, float z) {
    require(fabsf(point[0] - x) + fabsf(point[1] - y) + fabsf(point[2] - z) < 1e-4f,
            "%g %g %g is not %g %g %g", point[0], point[1], point[2], x, y, z);
}

static void orbiting_circles_the_target_and_stops_at_the_pole(void **state) {
    (void)state;
    Camera camera = FRONT;
    navigation_orbit(&camera, VERTICAL, QUARTER, 0);
    point_check(camera.eye, -5, 0, 0);
    for (int i = 0; i < 10; i++)
        navigation_orbit(&camera, VERTICAL, 0, 1);
    assert_true(camera.eye[1] > 4.99f && camera.eye[0] < 0);
    require_near(navigation_distance(&camera), 5, 1e-4);
    point_check(camera.target, 0, 0, 0);
    point_check(camera.up, 0, 1, 0);
}

static void a_camera_that_looks_straight_down_can_be_orbited(void **state) {
    (void)state;
    Camera camera = {.eye = {0, 5, 0}, .up = {0, 0, -1}, .fov = 40};
    navigation_orbit(&camera, VERTICAL, 0, -QUARTER);
    point_check(camera.eye, 0, 0, 5);
}

static void looking_and_flying_move_the_target(void **state) {
    (void)state;
    Camera camera = FRONT;
    navigation_look(&camera, VERTICAL, QUARTER, 0);
    point_check(camera.target, 5, 0, 5);
    navigation_fly(&camera, VERTICAL, (float[]){1, 2, 3});
    point_check(camera.eye, 3, 2, 6);
    point_check(camera.target, 8, 2, 6);
}

static void panning_keeps_the_target_plane_under_the_pointer(void **state) {
    (void)state;
    Camera camera = FRONT;
    navigation_pan(&camera, 0.5f, 0.1f);
    point_check(camera.target, -5, 1, 0);
    camera.ortho_height = 2;
    navigation_pan(&camera, -0.5f, 0);
    point_check(camera.eye, -4, 1, 5);
}

static void zooming_never_reaches_the_target_or_infinity(void **state) {
    (void)state;
    Camera camera = {.eye = {1000, 0, 5}, .target = {1000, 0, 0}, .up = {0, 1, 0}, .fov = 40, .near = 1};
    for (int i = 0; i < 500; i++)
        navigation_zoom(&camera, 0.5f, 1);
    assert_true(camera.eye[2] > 0.01f && camera.eye[2] < 1 && camera.near < camera.eye[2]);
    for (int i = 0; i < 500; i++)
        navigation_zoom(&camera, 2, 1);
    require_near(camera.eye[2], 1000, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orbiting_circles_the_target_and_stops_at_the_pole),
        cmocka_unit_test(a_camera_that_looks_straight_down_can_be_orbited),
        cmocka_unit_test(looking_and_flying_move_the_target),
        cmocka_unit_test(panning_keeps_the_target_plane_under_the_pointer),
        cmocka_unit_test(zooming_never_reaches_the_target_or_infinity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
