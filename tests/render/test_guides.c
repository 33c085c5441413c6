// What a film gathers for the denoisers, beyond albedo and normals.
#include "base/memory.h"
#include "render/renderer_internal.h"
#include "render/rig.h"

enum { PIXELS = 256 };

static RenderSettings guided_view(Point eye, float height) {
    RenderSettings view = view_from(eye, (Point){0}, height);
    view.guides = view.neural = true;
    return view;
}

static Color pass_mean(Shot *shot, const RenderSettings *view, Pass pass) {
    float *pixels = shot_pass(shot, view, pass);
    Color mean = pixels_mean(pixels, PIXELS);
    free(pixels);
    return mean;
}

// Inside a box that emits 1 and reflects half, n bounces add 2^-n.
static void indirect_light_is_what_takes_two_bounces_or_more(void **state) {
    Scene scene = {0};
    Material wall = glow(1);
    wall.factors.base_color[0] = wall.factors.base_color[1] = wall.factors.base_color[2] = 0.5f;
    add_box(&scene, wall, (Point){-2, -2, -2}, (Point){2, 2, 2});
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        if (mirrored) // which shows direct light as direct
            add_wall(&scene, metal(0), 0, 0.06f);
        Shot shot = shot_create(&scene, "none", *(Integrator *)*state);
        RenderSettings view = guided_view((Point){0, 0, 1}, 0.1f);
        free(shot_render(&shot, &view, 64));
        require_near(pass_mean(&shot, &view, PASS_COLOR).g, 2, 0.02);
        require_near(pass_mean(&shot, &view, PASS_INDIRECT).g, 0.5, 0.02);
        Color surface = pass_mean(&shot, &view, PASS_SURFACE);
        require_near(surface.g, 1, 1e-4);
        require_near(surface.b, mirrored, 1e-4);
        require_near(surface.a, 1, 1e-4);
        shot_free(&shot);
    }
    scene_free(&scene);
}

// A wall at z = 0 faces another at z = 2. Both glow, so all directions bring the same light, and their mean
// cosine is 2/3.
static void the_bounce_points_to_the_indirect_light_and_knows_its_distance(void **state) {
    Scene scene = {0};
    Material wall = glow(1);
    wall.factors.base_color[0] = wall.factors.base_color[1] = wall.factors.base_color[2] = 0.5f;
    add_box(&scene, wall, (Point){-900, -900, 0}, (Point){900, 900, 2});
    Shot shot = shot_create(&scene, "none", *(Integrator *)*state);
    RenderSettings view = guided_view((Point){0, 0, 1}, 0.16f);
    free(shot_render(&shot, &view, 64));
    Color bounce = pass_mean(&shot, &view, PASS_BOUNCE);
    require_near(bounce.r, 0, 0.02);
    require_near(bounce.g, 0, 0.02);
    require_near(bounce.b, 0.5 * 2 / 3, 0.02);
    double closeness = 0; // a bounce is 200 pixels long, over its cosine
    for (int i = 0; i < 100; i++)
        closeness += 0.01 * fmax(1 - 0.1 * log2(1 + 200 / sqrt(0.01 * (i + 0.5))), 0);
    require_near(bounce.a, closeness, 0.005);
    shot_free(&shot);
    scene_free(&scene);
}

static void gathering_changes_no_bit_of_the_colour(void **state) {
    Scene scene = scene_of_everything();
    Shot shot = shot_create(&scene, "studio", *(Integrator *)*state);
    RenderSettings plain = view_from((Point){0, 0, 4}, (Point){0}, 4),
                   view = guided_view((Point){0, 0, 4}, 4);
    float *expected = shot_render(&shot, &plain, 3), *gathered = shot_render(&shot, &view, 3);
    assert_memory_equal(expected, gathered, 4 * sizeof(float) * PIXELS);
    free(expected);
    free(gathered);
    shot_free(&shot);
    scene_free(&scene);
}

static void a_blended_surface_is_composited_but_its_first_hit_is_the_samples(void **state) {
    (void)state;
    Scene scene = {0};
    Material veil = matte(1);
    veil.factors.base_color[3] = 0.25f;
    veil.factors.flags |= MATERIAL_ALPHA_BLEND;
    add_wall(&scene, veil, 1, 9);
    add_wall(&scene, matte(0.2f), 0, 9);
    Shot shot = shot_create(&scene, "1,1,1", INTEGRATOR_AUTO);
    RenderSettings view = guided_view((Point){0, 0, 4}, 1);
    free(shot_render(&shot, &view, 1));
    float *albedo = shot_pass(&shot, &view, PASS_ALBEDO), *hits = shot_pass(&shot, &view, PASS_FIRST_HIT);
    double veiled = 0;
    for (size_t i = 0; i < PIXELS; i++) {
        require_near(albedo[3 * i], 0.25 + 0.75 * 0.2, 1e-5);
        require_near(hits[2 * i], hits[2 * i + 1] == 1 ? 3 : 4, 1e-4);
        veiled += hits[2 * i + 1] == 1;
    }
    require_near(veiled / PIXELS, 0.25, 0.08);
    free(albedo);
    free(hits);
    shot_free(&shot);
    scene_free(&scene);
}

// The wall was 0.5 further right, at twice the size, and its vertices 0.25 higher.
static void motion_leads_to_the_last_pose(void **state) {
    (void)state;
    Scene scene = {0};
    Primitive *wall = add_wall(&scene, matte(1), 0, 9);
    wall->last_positions = new_floats(3 * (size_t)wall->vertex_count);
    for (size_t i = 0; i < 3 * (size_t)wall->vertex_count; i++)
        wall->last_positions[i] = wall->positions[i] + (i % 3 == 1 ? 0.25f : 0);
    Error error;
    const float last[3][4] = {{2, 0, 0, 0.5f}, {0, 2, 0, 0}, {0, 0, 2, 0}};
    require_ok(scene.last_transforms = memory_copy(last, 1, sizeof last, &error));
    Shot shot = shot_create(&scene, "1,1,1", INTEGRATOR_AUTO);
    RenderSettings view = guided_view((Point){0, 0, 4}, 1.6f);
    free(shot_render(&shot, &view, 1));
    float motions[16][16][3];
    require_ok(buffer_read(&shot.renderer->film.motions, 0, sizeof motions, motions, &error));
    for (int i = 0; i < PIXELS; i++) {
        int x = i % 16, y = i / 16;
        require_near(motions[y][x][0], 0.1 * (x - 7.5) + 0.5, 0.0501);
        require_near(motions[y][x][1], 0.1 * (7.5 - y) + 0.5, 0.0501);
        require_near(motions[y][x][2], 0, 1e-6);
    }
    shot_free(&shot);
    scene_free(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_EACH_INTEGRATOR(indirect_light_is_what_takes_two_bounces_or_more),
        WITH_EACH_INTEGRATOR(the_bounce_points_to_the_indirect_light_and_knows_its_distance),
        WITH_EACH_INTEGRATOR(gathering_changes_no_bit_of_the_colour),
        cmocka_unit_test(a_blended_surface_is_composited_but_its_first_hit_is_the_samples),
        cmocka_unit_test(motion_leads_to_the_last_pose)};
    return cmocka_run_group_tests(tests, rig_open, rig_close);
}
