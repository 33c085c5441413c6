// White things under uniform light must vanish, and absorbing ones follow Beer and Lambert.
#include "base/memory.h"
#include "render/rig.h"

static const float ROUGHNESSES[] = {0, 0.04f, 0.1f, 0.25f, 0.45f, 0.7f, 1};

// Looks at the sphere's middle and at its rim, where errors at grazing angles would hide in a mean.
static void require_vanishes(const char *what, Material material, uint32_t rings, double tolerance) {
    Scene scene = {0};
    add_sphere(&scene, material, (Point){0}, 1, rings);
    Shot shot = shot_create(&scene, "1,1,1", INTEGRATOR_AUTO);
    const float places[][2] = {{0.2f, 1}, {0.91f, 0.12f}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        RenderSettings view =
            view_from((Point){places[i][0], 0, 3}, (Point){places[i][0], 0, 0}, places[i][1]);
        view.bounces = RENDER_MAX_BOUNCES; // total reflection can hold light in a coarse sphere for very long
        float *pixels = shot_render(&shot, &view, 128);
        Color mean = pixels_mean(pixels, 256);
        require(fabs(mean.r - 1) < tolerance && fabs(mean.b - 1) < tolerance,
                "%s at roughness %g, x = %g: %g, %g", what, material.factors.roughness, places[i][0], mean.r,
                mean.b);
        free(pixels);
    }
    shot_free(&shot);
    scene_free(&scene);
}

static void opaque_materials_vanish(void **state) {
    (void)state;
    require_vanishes("matte", matte(1), 32, 0.001);
    for (size_t i = 0; i < COUNT_OF(ROUGHNESSES); i++) {
        Material coated = plastic(0.5f), cloth = plastic(ROUGHNESSES[i]), brushed = metal(ROUGHNESSES[i]);
        coated.factors.clearcoat = 1;
        coated.factors.clearcoat_roughness = cloth.factors.sheen_roughness = ROUGHNESSES[i];
        cloth.factors.sheen_color[0] = cloth.factors.sheen_color[1] = cloth.factors.sheen_color[2] = 1;
        brushed.factors.anisotropy = 0.8f;
        require_vanishes("metal", metal(ROUGHNESSES[i]), 32, 0.01);
        require_vanishes("plastic", plastic(ROUGHNESSES[i]), 32, 0.01);
        require_vanishes("clearcoat", coated, 32, 0.01);
        require_vanishes("sheen", cloth, 32, 0.02);
        require_vanishes("anisotropic metal", brushed, 32, 0.02);
    }
}

static void clear_materials_vanish(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(ROUGHNESSES); i++) {
        require_vanishes("glass", glass(1.5f, ROUGHNESSES[i]), 32, 0.02);
        require_vanishes("water", glass(1.33f, ROUGHNESSES[i]), 32, 0.02);
        require_vanishes("thin glass", pane(1.5f, ROUGHNESSES[i]), 32, 0.02);
    }
    Material prism = glass(1.7f, 0), leaf = plastic(0.5f);
    prism.factors.dispersion = 2;
    leaf.factors.diffuse_transmission = 0.5f;
    require_vanishes("dispersive glass", prism, 32, 0.02);
    require_vanishes("diffuse transmission", leaf, 32, 0.02);
    require_vanishes("frosted diamond", glass(2.4f, 0.5f), 32, 0.02);
}

static void coarse_smooth_meshes_have_no_black_rims(void **state) {
    (void)state;
    require_vanishes("coarse matte", matte(1), 6, 0.01);
    require_vanishes("coarse mirror", metal(0), 6, 0.01);
    require_vanishes("coarse metal", metal(0.3f), 6, 0.01);
    require_vanishes("coarse glass", glass(1.5f, 0), 6, 0.02);
}

static void steep_normal_maps_lose_no_light(void **state) {
    (void)state;
    const Material materials[] = {matte(1), metal(0), metal(0.4f)};
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        Scene scene = {0};
        Material material = materials[i];
        material.textures[SLOT_NORMAL] =
            add_texture(&scene, 2, 1, (uint8_t[]){20, 128, 190, 255, 235, 128, 190, 255});
        add_wall(&scene, material, 0, 1);
        RenderSettings view = view_from((Point){3, 0, 1}, (Point){0}, 0.5f);
        require_near(scene_mean(&scene, "1,1,1", &view, 64).g, 1, 0.01);
    }
}

static Material absorbing(float ior, float kept_per_unit) {
    Material material = glass(ior, 0);
    material.factors.attenuation_color[0] = kept_per_unit * kept_per_unit;
    material.factors.attenuation_color[1] = material.factors.attenuation_color[2] = 1;
    material.factors.attenuation_distance = 2;
    return material;
}

// Light from a lamp behind the slabs, seen straight through them.
static Color through(Scene *scene) {
    add_wall(scene, glow(1), -5, 1);
    RenderSettings view = view_from((Point){0, 0, 5}, (Point){0}, 0.5f);
    return scene_mean(scene, "none", &view, 256);
}

static void add_slab(Scene *scene, Material material, float from, float to, float half_size) {
    add_box(scene, material, (Point){-half_size, -half_size, from}, (Point){half_size, half_size, to});
}

static void absorption_follows_beer_and_lambert(void **state) {
    (void)state;
    const float depths[] = {0.1f, 1, 3};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        Scene scene = {0};
        add_slab(&scene, absorbing(1.5f, 0.5f), 0, depths[i], 1);
        Color seen = through(&scene);
        double kept = pow(0.5, depths[i]), reflected = 0.04;
        require_near(seen.r / (0.96 * 0.96 * kept / (1 - pow(reflected * kept, 2))), 1, 0.01);
        require_near(seen.g, 0.96 / 1.04, 0.005);
    }
}

static void glass_inside_glass_replaces_it(void **state) {
    (void)state;
    Scene scene = {0};
    add_slab(&scene, absorbing(1.5f, 0.5f), 0, 3, 1);
    add_slab(&scene, absorbing(1.5f, 0.8f), 1, 2, 0.8f);
    Color seen = through(&scene);
    require_near(seen.r / (0.96 * 0.96 * 0.25 * 0.8), 1, 0.01);
    require_near(seen.g, 0.96 / 1.04, 0.005); // no reflection between equal indices
}

static void touching_and_overlapping_glass_has_no_air_between(void **state) {
    (void)state;
    const float starts[] = {1, 0.6f};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        Scene scene = {0};
        add_slab(&scene, absorbing(1.5f, 0.5f), 0, 1, 1);
        add_slab(&scene, absorbing(1.5f, 0.8f), starts[i], 2, 0.9f);
        Color seen = through(&scene);
        require_near(seen.r / (0.96 * 0.96 * 0.5 * 0.8), 1, 0.01);
        require_near(seen.g, 0.96 / 1.04, 0.005);
    }
}

static void glass_standing_on_a_floor_shows_the_floor(void **state) {
    (void)state;
    Scene scene = {0};
    add_slab(&scene, glass(1, 0), 0, 1, 1);
    add_wall(&scene, matte(0.5f), 0, 50);
    add_wall(&scene, matte(0), -0.01f, 50);
    RenderSettings view = view_from((Point){0.5f, 0, 5}, (Point){0}, 1);
    require_near(scene_mean(&scene, "1,1,1", &view, 64).g, 0.5, 0.005);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(opaque_materials_vanish),
                                       cmocka_unit_test(clear_materials_vanish),
                                       cmocka_unit_test(coarse_smooth_meshes_have_no_black_rims),
                                       cmocka_unit_test(steep_normal_maps_lose_no_light),
                                       cmocka_unit_test(absorption_follows_beer_and_lambert),
                                       cmocka_unit_test(glass_inside_glass_replaces_it),
                                       cmocka_unit_test(touching_and_overlapping_glass_has_no_air_between),
                                       cmocka_unit_test(glass_standing_on_a_floor_shows_the_floor)};
    return cmocka_run_group_tests(tests, rig_open, rig_close);
}
