// Caustics against closed forms, against the furnace, and against paths from the camera alone.
#include "base/memory.h"
#include "render/rig.h"

// So dark that the floor's own light never returns to it.
static const float FLOOR = 1e-3f;

// A caustic is held within 2 %, several times the noise of these renders.
#define require_caustic(actual, expected) require_near((actual) / (expected), 1, 0.02)

// Looks down on the floor's middle from this height.
static RenderSettings view_down(float height, float side) {
    RenderSettings view = view_from((Point){0, 0, height}, (Point){0}, side);
    view.width = view.height = 48;
    view.bounces = 12;
    return view;
}

// The irradiance at the floor's middle, in each channel. Frees the scene.
static Color floor_irradiance(Integrator integrator, Scene *scene, float size, RenderSettings view) {
    add_wall(scene, matte(FLOOR), 0, size);
    Color mean = scene_mean_by(integrator, scene, "none", &view, 128);
    return (Color){mean.r * M_PI / FLOOR, mean.g * M_PI / FLOOR, mean.b * M_PI / FLOOR, mean.a};
}

// A light of intensity 1, 3 above the floor, and a slab of index 1.5 from 1 to 1.5.
static Scene scene_of_slab(LightType type, float scale, float dispersion) {
    Scene scene = {0};
    Material material = glass(1.5f, 0);
    material.factors.dispersion = dispersion;
    add_box(&scene, material, (Point){-scale, -scale, scale}, (Point){scale, scale, 1.5f * scale});
    add_light(&scene, (Light){.type = type,
                              .position = {0, 0, 3 * scale},
                              .direction = {0, 0, -1},
                              .intensity = {scale * scale, scale * scale, scale * scale},
                              .inner_cone = 0.3f,
                              .outer_cone = 0.4f});
    return scene;
}

// Each face reflects 4 %, and each crossing of the slab brings the light's image nearer.
static double slab_irradiance(void) {
    double sum = 0;
    for (int returns = 0; returns < 4; returns++)
        sum += pow(0.96, 2) * pow(0.04, 2 * returns) / pow(2.5 + (2 * returns + 1) * 0.5 / 1.5, 2);
    return sum;
}

static void a_point_light_shines_through_a_slab(void **state) {
    Scene scene = scene_of_slab(LIGHT_POINT, 1, 0);
    require_caustic(floor_irradiance(*(Integrator *)*state, &scene, 1, view_down(0.5f, 0.2f)).g,
                    slab_irradiance());
}

static void so_does_a_spot_at_any_scale(void **state) {
    (void)state;
    const float scales[] = {1e-4f, 1e4f};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        float scale = scales[i];
        Scene scene = scene_of_slab(LIGHT_SPOT, scale, 0);
        require_caustic(
            floor_irradiance(INTEGRATOR_AUTO, &scene, scale, view_down(0.5f * scale, 0.2f * scale)).g,
            slab_irradiance());
    }
}

static void without_photons_that_floor_is_black(void **state) {
    (void)state;
    Scene scene = scene_of_slab(LIGHT_POINT, 1, 0);
    RenderSettings view = view_down(0.5f, 0.2f);
    view.caustics = USE_OFF;
    require_near(floor_irradiance(INTEGRATOR_AUTO, &scene, 1, view).g, 0, 1e-3 * slab_irradiance());
}

// With dispersion the photon and the path each have a wavelength, and the light must stay white.
static void the_caustic_is_seen_through_the_slab(void **state) {
    (void)state;
    for (int disperses = 0; disperses < 2; disperses++) {
        Scene scene = scene_of_slab(LIGHT_POINT, 1, 0.3f * disperses);
        RenderSettings view = view_down(2, 0.2f);
        view.width = view.height = disperses ? 80 : 48;
        Color seen = floor_irradiance(INTEGRATOR_AUTO, &scene, 1, view);
        double mean = (seen.r + seen.g + seen.b) / 3;
        require_caustic(mean, slab_irradiance() * 0.96 / 1.04);
        require_near(seen.r / mean, 1, 0.04); // a channel has a third of the photons, and of the paths
        require_near(seen.b / mean, 1, 0.04);
    }
}

static void photons_count_against_the_bounces(void **state) {
    (void)state;
    for (uint32_t bounces = 2; bounces <= 3; bounces++) {
        Scene scene = scene_of_slab(LIGHT_POINT, 1, 0);
        RenderSettings view = view_down(0.5f, 0.2f);
        view.bounces = bounces;
        require_near(floor_irradiance(INTEGRATOR_AUTO, &scene, 1, view).g / slab_irradiance(), bounces == 3,
                     0.02);
    }
}

// The sun travels along the floor, and a mirror turns it 30 degrees down.
static void the_sun_shines_off_a_mirror(void **state) {
    (void)state;
    Scene scene = {0};
    float sine = sinf((float)M_PI / 12), cosine = cosf((float)M_PI / 12);
    add_quad(&scene, metal(0), (Point){sqrtf(3), 0, 1}, (Point){0, 0.5f, 0},
             (Point){-0.5f * sine, 0, 0.5f * cosine});
    add_light(&scene, (Light){.type = LIGHT_DIRECTIONAL, .direction = {1, 0, 0}, .intensity = {1, 1, 1}});
    require_caustic(floor_irradiance(INTEGRATOR_AUTO, &scene, 1, view_down(0.5f, 0.2f)).g, 0.5);
}

// Sunlight falls on one glossy mirror, which sends it to a second, where the camera sees it. Either can
// gather its photons. Without the slab above them, shadow rays find the same light.
static void two_receivers_share_a_caustic(void **state) {
    (void)state;
    double means[2];
    for (int slab = 0; slab < 2; slab++) {
        Scene scene = {0};
        add_quad(&scene, metal(0.2f), (Point){0, 0, 0}, (Point){0.4f, 0, 0}, (Point){0, 0.3f, -0.3f});
        add_quad(&scene, metal(0.2f), (Point){0, 1.5f, 0}, (Point){0.6f, 0.6f, 0}, (Point){0, 0, 0.6f});
        if (slab)
            add_box(&scene, glass(1.5f, 0), (Point){-0.5f, -0.5f, 2}, (Point){0.5f, 0.5f, 2.1f});
        add_light(&scene,
                  (Light){.type = LIGHT_DIRECTIONAL, .direction = {0, 0, -1}, .intensity = {1, 1, 1}});
        RenderSettings view = view_from((Point){2, 1.5f, 0}, (Point){0, 1.5f, 0}, 0.3f);
        view.width = view.height = 64;
        view.bounces = 6;
        view.caustics = slab ? USE_ON : USE_OFF;
        means[slab] = scene_mean(&scene, "none", &view, 128).g;
    }
    require_caustic(means[1], means[0] * 0.96 / 1.04);
}

// A lamp at height 1 faces a mirror at 2, so its image is at 3. Photons carry the small lamp's light, paths
// the large one's, and they share the other's.
static void each_path_counts_once(void **state) {
    (void)state;
    const float sizes[] = {0.01f, 0.4f, 1.6f};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        float half = sizes[i / 2] / 2;
        Scene scene = {0};
        add_wall(&scene, metal(0), 2, 3);
        if (i % 2) {
            Material lamp = glow(1);
            lamp.factors.flags = 0;
            add_quad(&scene, lamp, (Point){2, 0, 1}, (Point){half, 0, 0}, (Point){0, half, 0});
        } else {
            Light lamp = area_light((Point){2, 0, 1}, 2 * half, 2 * half, 1);
            lamp.direction[2] = 1;
            add_light(&scene, lamp);
        }
        RenderSettings view = view_down(0.5f, 0.2f);
        view.caustics = USE_ON;
        view.bounces = 2;
        view.width = view.height = sizes[i / 2] == 0.4f ? 80 : 48; // the noisiest
        add_wall(&scene, matte(1), 0, 1);
        require_caustic(M_PI * scene_mean(&scene, "none", &view, 128).g,
                        rectangle_irradiance(2 - half, 2 + half, -half, half, 3));
    }
}

// Coarse spheres, whose smooth normals make the adjoint differ most from the BSDF.
static void add_casters(Scene *scene, float albedo) {
    Material lacquer = matte(albedo);
    lacquer.factors.clearcoat = 1;
    lacquer.factors.clearcoat_roughness = 0.1f;
    add_sphere(scene, glass(1.5f, 0), (Point){-0.5f, 0.4f, 0.7f}, 0.4f, 6);
    add_sphere(scene, glass(1.4f, 0.15f), (Point){0.5f, 0.4f, 0.7f}, 0.4f, 6);
    add_sphere(scene, metal(0.15f), (Point){-0.5f, -0.5f, 0.7f}, 0.4f, 6);
    add_sphere(scene, lacquer, (Point){0.5f, -0.5f, 0.7f}, 0.4f, 6);
}

static void the_furnace_stays_even(void **state) {
    Scene scene = {0};
    add_casters(&scene, 1);
    add_wall(&scene, matte(1), 0, 1);
    add_box(&scene, glow(1), (Point){-2, -2, -1}, (Point){2, 2, 3});
    RenderSettings view = view_down(2.5f, 2);
    view.bounces = 100;
    view.caustics = USE_ON;
    require_close(scene_mean_by(*(Integrator *)*state, &scene, "none", &view, 128).g, 1);
}

// The lamp shines away from the floor, which gets only what one caster at a time sends back.
static void photons_agree_with_paths(void **state) {
    (void)state;
    Material lacquer = plastic(0.15f), tinted = glass(1.6f, 0.2f);
    lacquer.factors.clearcoat = 1;
    lacquer.factors.clearcoat_roughness = 0.2f;
    lacquer.factors.base_color[1] = 0.3f;
    lacquer.factors.ior = 4;
    tinted.factors.base_color[1] = 0.7f;
    tinted.factors.attenuation_color[1] = tinted.factors.attenuation_distance = 0.5f;
    const Material materials[] = {metal(0), metal(0.2f), lacquer, glass(1.5f, 0), tinted};
    size_t count = COUNT_OF(materials);
    double ratios = 0;
    for (size_t i = 0; i < count; i++) {
        Scene scene = {0};
        add_sphere(&scene, materials[i], (Point){0, 0, 1.3f}, 1, 8);
        add_wall(&scene, matte(0.5f), 0, 2);
        bool through = materials[i].factors.transmission > 0;
        Light lamp = area_light((Point){through ? 0 : 0.9f, 0, through ? 3.2f : 0.1f}, 0.6f, 0.6f, 1);
        lamp.direction[2] = through ? -1 : 1;
        add_light(&scene, lamp);
        Shot shot = shot_create(&scene, "none", INTEGRATOR_AUTO);
        RenderSettings view = view_down(0.05f, 1.5f);
        view.width = view.height = 96;
        double means[2];
        for (int photons = 0; photons < 2; photons++) {
            view.caustics = photons ? USE_ON : USE_OFF;
            float *pixels = shot_render(&shot, &view, photons ? 32 : 96);
            means[photons] = pixels_mean(pixels, (size_t)view.width * view.height).g;
            free(pixels);
        }
        require_caustic(means[1], means[0]);
        ratios += means[1] / means[0];
        shot_free(&shot);
        scene_free(&scene);
    }
    require_close(ratios, (double)count);
}

static void a_slanted_plane_has_the_area_that_is_claimed(void **state) {
    (void)state;
    enum { COUNT = 1 << 21 };
    Scene scene = {0};
    Shot shot = shot_create(&scene, "none", INTEGRATOR_AUTO);
    const float normals[][4] = {{0, 1, 0}, {1, 0, 1}, {1, 1, 1}, {0.9f, -0.6f, 0.5f}, {0.1f, 0.3f, -1}};
    for (size_t i = 0; i < COUNT_OF(normals); i++) {
        float(*results)[2] =
            probe_run("probe_cell_area", &shot, COUNT, normals[i], sizeof normals[i], sizeof *results);
        double area = 0;
        for (int j = 0; j < COUNT; j++)
            area += 16.0 * results[j][0] / COUNT;
        require_close(area, results[0][1]);
        free(results);
    }
    shot_free(&shot);
}

int main(void) {
    const struct CMUnitTest tests[] = {WITH_EACH_INTEGRATOR(a_point_light_shines_through_a_slab),
                                       cmocka_unit_test(so_does_a_spot_at_any_scale),
                                       cmocka_unit_test(without_photons_that_floor_is_black),
                                       cmocka_unit_test(the_caustic_is_seen_through_the_slab),
                                       cmocka_unit_test(photons_count_against_the_bounces),
                                       cmocka_unit_test(the_sun_shines_off_a_mirror),
                                       cmocka_unit_test(two_receivers_share_a_caustic),
                                       cmocka_unit_test(each_path_counts_once),
                                       WITH_EACH_INTEGRATOR(the_furnace_stays_even),
                                       cmocka_unit_test(photons_agree_with_paths),
                                       cmocka_unit_test(a_slanted_plane_has_the_area_that_is_claimed)};
    return cmocka_run_group_tests(tests, rig_open, rig_close);
}
