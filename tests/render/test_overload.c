// Scenes that ask too much of the device.
#include "base/memory.h"
#include "render/renderer_internal.h"
#include "render/rig.h"

#include <string.h>

static void textures_shrink_to_fit_the_device(void **state) {
    (void)state;
    enum { SIDE = 1024 };
    uint8_t *stripes = (uint8_t *)new_floats((size_t)SIDE * SIDE);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i += 2)
        memset(stripes + 4 * i, 255, 4);
    Scene scene = {0};
    Material material = glow(1);
    material.textures[SLOT_EMISSIVE] = add_texture(&scene, SIDE, SIDE, stripes);
    add_wall(&scene, material, 0, 1);
    Device roomy = compute->device;
    compute->device.max_buffer_bytes = 2 << 20;
    Shot shot = shot_create(&scene, "none", INTEGRATOR_AUTO);
    compute->device = roomy;
    RenderSettings view = view_from((Point){0, 0, 1}, (Point){0}, 1);
    float *pixels = shot_render(&shot, &view, 1);
    for (size_t i = 0; i < 256; i++)
        require_near(pixels[4 * i], 0.36, 0.16); // grey, with no stripe left
    free(pixels);
    free(stripes);
    shot_free(&shot);
    scene_free(&scene);
}

static void too_many_triangles_are_refused_before_building(void **state) {
    (void)state;
    SceneSize size = {.triangles = 40000, .instances = 1};
    Device small = compute->device;
    small.max_buffer_bytes = 1 << 20;
    Error error;
    require_ok(device_scene_check_fit(size, NULL, &error) &&
               device_scene_check_fit(size, &compute->device, &error));
    assert_false(device_scene_check_fit((SceneSize){.triangles = 1, .instances = 40000}, &small, &error));
    assert_false(device_scene_check_fit(size, &small, &error));
    assert_non_null(strstr(error.message, "40000 unique triangles"));
}

static void a_map_shrinks_to_fit_the_device(void **state) {
    (void)state;
    Scene scene = {0};
    add_wall(&scene, matte(1), 0, 1);
    RenderSettings view = view_from((Point){0, 0, 1}, (Point){0}, 1);
    Color means[2];
    for (int cramped = 0; cramped < 2; cramped++) {
        Device roomy = compute->device;
        compute->device.max_buffer_bytes = cramped ? 2 << 20 : roomy.max_buffer_bytes; // the sky takes 8 MiB
        Shot shot = shot_create(&scene, "sky", INTEGRATOR_AUTO);
        compute->device = roomy;
        assert_int_equal(frame_create(&shot.inputs, &view).environment.width, cramped ? 512 : 1024);
        float *pixels = shot_render(&shot, &view, 64);
        means[cramped] = pixels_mean(pixels, 256);
        free(pixels);
        shot_free(&shot);
    }
    require_near(means[1].g, means[0].g, 0.01 * means[0].g);
    scene_free(&scene);
}

static Shot heap_shot(uint32_t triangles, uint32_t copies, Integrator integrator) {
    Scene scene = {0};
    add_heap(&scene, triangles);
    while (--copies)
        add_instance(&scene);
    Shot shot = shot_create(&scene, "studio", integrator);
    scene_free(&scene);
    return shot;
}

static void a_ray_without_end_is_an_error(void **state) {
    Shot shot = heap_shot(20000, 20000, *(Integrator *)*state);
    RenderSettings view = view_from((Point){0, 0, 4}, (Point){0}, 1);
    Error error;
    require_ok(renderer_restart(shot.renderer, &shot.inputs, &view, &error));
    assert_false(renderer_trace(shot.renderer, 1, &error));
    assert_non_null(strstr(error.message, "heaped"));
    shot_free(&shot);
}

static void a_batch_that_takes_too_long_is_parted_and_changes_no_bit(void **state) {
    Shot shot = heap_shot(4000, 1, *(Integrator *)*state);
    RenderSettings view = view_from((Point){0, 0, 4}, (Point){0}, 1);
    view.bounces = 1;
    view.guides = view.neural = view.adaptive = true;
    free(shot_render(&shot, &view, 3));
    float *passes[PASS_COUNT];
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        passes[pass] = shot_pass(&shot, &view, pass);
    uint64_t rays = renderer_progress(shot.renderer).rays;

    Error error;
    require_ok(renderer_restart(shot.renderer, &shot.inputs, &view, &error) &&
               renderer_trace(shot.renderer, 1, &error));
    shot.renderer->batch_reports = 100; // of about 2,000 that are needed
    require_ok(renderer_trace(shot.renderer, 2, &error));
    assert_int_equal(shot.renderer->batch_paths, BLOCK_PIXELS);
    assert_int_equal(renderer_progress(shot.renderer).rays, rays);
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        float *again = shot_pass(&shot, &view, pass);
        assert_memory_equal(again, passes[pass], sizeof(float) * 256 * pass_channels(pass));
        free(again);
        free(passes[pass]);
    }
    shot_free(&shot);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(textures_shrink_to_fit_the_device),
        cmocka_unit_test(a_map_shrinks_to_fit_the_device),
        cmocka_unit_test(too_many_triangles_are_refused_before_building),
        WITH_EACH_INTEGRATOR(a_ray_without_end_is_an_error),
        WITH_EACH_INTEGRATOR(a_batch_that_takes_too_long_is_parted_and_changes_no_bit)};
    return cmocka_run_group_tests(tests, rig_open, rig_close);
}
