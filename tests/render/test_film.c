// However the work is cut up, the film must come out the same.
#include "base/memory.h"
#include "render/rig.h"

#include <string.h>

enum { WIDTH = 37, HEIGHT = 21, PIXELS = WIDTH * HEIGHT }; // fits no block and no work-group

static RenderSettings everything_view(void) {
    RenderSettings view = view_from((Point){0.3f, 0.2f, 4}, (Point){0}, 0);
    view.width = WIDTH;
    view.height = HEIGHT;
    view.bounces = 20;
    view.camera.aperture = 0.02f;
    return view;
}

static Shot everything_shot(Integrator integrator) {
    Scene scene = scene_of_everything();
    Shot shot = shot_create(&scene, "studio", integrator);
    scene_free(&scene);
    return shot;
}

static void require_same_color(Shot *shot, const RenderSettings *view, const float *expected,
                               double tolerance) {
    float *color = shot_pass(shot, view, PASS_COLOR);
    for (int i = 0; i < 4 * PIXELS; i++)
        require_near(color[i], expected[i], tolerance * (1 + expected[i]));
    free(color);
}

static void calls_parts_and_tiles_change_no_bit(void **state) {
    Shot shot = everything_shot(*(Integrator *)*state);
    RenderSettings view = everything_view();
    float *whole = shot_render(&shot, &view, 7);
    Error error;
    require_ok(renderer_restart(shot.renderer, &shot.inputs, &view, &error) &&
               renderer_trace(shot.renderer, 2, &error));
    while (renderer_progress(shot.renderer).samples < 4)
        require_ok(renderer_trace_part(shot.renderer, 100, &error));
    require_ok(renderer_trace_part(shot.renderer, 100, &error) && renderer_trace(shot.renderer, 3, &error));
    assert_int_equal(renderer_progress(shot.renderer).paths, 7 * PIXELS);
    require_same_color(&shot, &view, whole, 0);

    const Region tiles[] = {{0, 0, 1, 1}, {5, 3, 17, 9}, {36, 0, 1, 21}};
    for (size_t i = 0; i < COUNT_OF(tiles); i++) {
        view.tile = tiles[i];
        float *tile = shot_render(&shot, &view, 7);
        for (size_t y = 0; y < view.tile.height; y++)
            assert_memory_equal(tile + 4 * y * view.tile.width,
                                whole + 4 * ((view.tile.y + y) * WIDTH + view.tile.x),
                                4 * sizeof(float) * view.tile.width);
        free(tile);
    }
    free(whole);
    shot_free(&shot);
}

// They draw the same samples, so only rounding can send a few paths another way.
static void both_integrators_trace_the_same_paths(void **state) {
    (void)state;
    Shot megakernel = everything_shot(INTEGRATOR_MEGAKERNEL),
         wavefront = everything_shot(INTEGRATOR_WAVEFRONT);
    RenderSettings view = everything_view();
    for (int variant = 0; variant < 3; variant++) {
        view.transparent = variant > 0;
        view.bounces = variant < 2 ? 20 : 0;
        float *a = shot_render(&megakernel, &view, 4), *b = shot_render(&wavefront, &view, 4);
        int differing = 0;
        for (int i = 0; i < 4 * PIXELS; i++)
            differing += fabsf(a[i] - b[i]) > 1e-3f * (1 + a[i]);
        require(differing < 4 * PIXELS / 50, "%d values differ", differing);
        require_near((double)renderer_progress(wavefront.renderer).rays /
                         renderer_progress(megakernel.renderer).rays,
                     1, 0.01);
        free(a);
        free(b);
    }
    shot_free(&megakernel);
    shot_free(&wavefront);
}

static void rays_are_counted(void **state) {
    Scene scene = {0};
    add_wall(&scene, matte(1), 0, 9);
    add_light(&scene, (Light){.type = LIGHT_DIRECTIONAL, .direction = {0, 0, -1}, .intensity = {1, 1, 1}});
    Shot shot = shot_create(&scene, "none", *(Integrator *)*state);
    RenderSettings view = everything_view();
    free(shot_render(&shot, &view, 5));
    assert_int_equal(renderer_progress(shot.renderer).rays, 3 * 5 * PIXELS); // camera, shadow and bounce
    shot_free(&shot);
    scene_free(&scene);
}

// A glowing wall that is too bright for a float to sum fills the top 8 rows.
static void samples_that_are_not_finite_are_dropped_and_counted(void **state) {
    Scene scene = {0};
    add_quad(&scene, glow(1), (Point){0, 9, 0}, (Point){9, 0, 0}, (Point){0, 9, 0});
    scene.materials[0].factors.emissive[0] = 1e31f;
    Shot shot = shot_create(&scene, "1,1,1", *(Integrator *)*state);
    shot.may_drop_samples = true;
    RenderSettings view = view_from((Point){0, 0, 4}, (Point){0}, 1);
    for (uint32_t samples = 3; samples > 0; samples--) { // each restart begins the count anew
        float *pixels = shot_render(&shot, &view, samples);
        assert_int_equal(renderer_progress(shot.renderer).dropped_samples, 8 * 16 * samples);
        require_near(pixels_mean(pixels, 256).r, 0.5, 1e-6);
        free(pixels);
    }
    shot_free(&shot);
    scene_free(&scene);
}

// A small device reads a film in several strips.
static void reading_in_strips_changes_no_bit(void **state) {
    (void)state;
    Shot shot = everything_shot(INTEGRATOR_AUTO);
    RenderSettings view = everything_view();
    view.guides = view.neural = true;
    free(shot_render(&shot, &view, 3));
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        float *whole = shot_pass(&shot, &view, pass);
        Device roomy = compute->device;
        compute->device.memory_bytes = 1 << 18;
        float *strips = shot_pass(&shot, &view, pass);
        compute->device = roomy;
        assert_memory_equal(whole, strips, sizeof(float) * PIXELS * pass_channels(pass));
        free(whole);
        free(strips);
    }
    shot_free(&shot);
}

static void a_restored_film_goes_on_where_it_stopped(void **state) {
    (void)state;
    Shot shot = everything_shot(INTEGRATOR_AUTO);
    RenderSettings view = everything_view();
    view.guides = view.neural = view.adaptive = view.transparent = true;
    float *passes[PASS_COUNT], *expected[PASS_COUNT];
    free(shot_render(&shot, &view, 3));
    Error error;
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        passes[pass] = shot_pass(&shot, &view, pass);
    require_ok(renderer_trace(shot.renderer, 2, &error));
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        expected[pass] = shot_pass(&shot, &view, pass);
    require_ok(renderer_restart(shot.renderer, &shot.inputs, &view, &error) &&
               renderer_restore(shot.renderer, (const float *const *)passes, 3, &error) &&
               renderer_trace(shot.renderer, 2, &error));
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        float *resumed = shot_pass(&shot, &view, pass);
        for (unsigned i = 0; i < PIXELS * pass_channels(pass); i++)
            require_near(resumed[i], expected[pass][i], 1e-6 * (1 + fabsf(resumed[i])));
        free(resumed);
        free(passes[pass]);
        free(expected[pass]);
    }
    shot_free(&shot);
}

static void adaptive_sampling_spends_where_it_is_noisy(void **state) {
    (void)state;
    Shot shot = everything_shot(INTEGRATOR_AUTO);
    RenderSettings view = everything_view();
    view.width = 64; // the sides show only the background
    view.seed = 1;
    float *reference = shot_render(&shot, &view, 1024);
    view.seed = 0;
    view.adaptive = true;
    Error error;
    require_ok(renderer_restart(shot.renderer, &shot.inputs, &view, &error));
    for (bool done = false; !done;)
        require_ok(renderer_refine(shot.renderer, 0.08f, 4096, &done, &error));
    RenderProgress progress = renderer_progress(shot.renderer);
    assert_true(progress.noise <= 0.08f && progress.most_samples >= 3 * progress.samples);
    float *color = shot_pass(&shot, &view, PASS_COLOR);
    size_t pixels = (size_t)view.width * HEIGHT;
    double squared = 0, dark = 0.1 * pixels_mean(reference, pixels).g;
    for (size_t i = 1; i < 4 * pixels; i += 4)
        squared += pow(color[i] - reference[i], 2) / (pow(reference[i], 2) + pow(dark, 2)) / pixels;
    require_near(sqrt(squared), 0.07, 0.03);
    free(color);
    free(reference);
    shot_free(&shot);
}

static void guides_and_picking_see_the_surface(void **state) {
    (void)state;
    Scene scene = {0};
    add_wall(&scene, matte(0.25f), 3, 9);
    add_wall(&scene, metal(0), 0, 9);
    Shot shot = shot_create(&scene, "none", INTEGRATOR_AUTO);
    RenderSettings view = view_from((Point){0, 0, 2}, (Point){0}, 0);
    view.guides = true;
    free(shot_render(&shot, &view, 2));
    const float expected[PASS_COUNT] = {[PASS_ALBEDO] = 0.25f, [PASS_NORMAL] = -1,  [PASS_DEPTH] = 2,
                                        [PASS_ID] = 2,         [PASS_MATERIAL] = 2, [PASS_FIRST_HIT] = 2};
    for (Pass pass = PASS_ALBEDO; pass <= PASS_FIRST_HIT; pass++) {
        float *pixels = shot_pass(&shot, &view, pass);
        require_near(pixels[pass_channels(pass) - 1], expected[pass], 1e-5); // the wall, in the mirror
        if (pass == PASS_FIRST_HIT)
            require_near(pixels[0], 2, 1e-5); // the depth of the mirror itself
        free(pixels);
    }
    Pick pick;
    Error error;
    require_ok(renderer_pick(shot.renderer, 1, 0, &pick, &error));
    assert_true(pick.hit && pick.instance == 1 && pick.material == 1);
    require_near(pick.position[1], 2 * tan(20 * M_PI / 180), 1e-5);
    shot_free(&shot);
    scene_free(&scene);
}

static void edited_materials_take_effect(void **state) {
    (void)state;
    Scene scene = {0};
    add_wall(&scene, matte(1), 0, 9);
    add_wall(&scene, matte(0), 1, 0.01f);
    Shot shot = shot_create(&scene, "none", INTEGRATOR_AUTO);
    scene.materials[1] = glow(1e4f);
    scene.materials[0] = matte(0.5f);
    Error error;
    require_ok(device_scene_update(shot.device_scene, &scene, &error));
    RenderSettings view = view_from((Point){0, 0, 0.5f}, (Point){0}, 0.01f);
    float *pixels = shot_render(&shot, &view, 4);
    require_near(pixels_mean(pixels, 256).g, 0.5 * 4 / M_PI, 0.005); // only light sampling gets this close
    free(pixels);
    shot_free(&shot);
    scene_free(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_EACH_INTEGRATOR(calls_parts_and_tiles_change_no_bit),
        WITH_EACH_INTEGRATOR(rays_are_counted),
        WITH_EACH_INTEGRATOR(samples_that_are_not_finite_are_dropped_and_counted),
        cmocka_unit_test(reading_in_strips_changes_no_bit),
        cmocka_unit_test(both_integrators_trace_the_same_paths),
        cmocka_unit_test(a_restored_film_goes_on_where_it_stopped),
        cmocka_unit_test(adaptive_sampling_spends_where_it_is_noisy),
        cmocka_unit_test(guides_and_picking_see_the_surface),
        cmocka_unit_test(edited_materials_take_effect)};
    return cmocka_run_group_tests(tests, rig_open, rig_close);
}
