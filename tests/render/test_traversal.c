// The shipped traversal against brute force, and its behaviour at edges and at extreme scales.
#include "base/memory.h"
#include "render/device_scene_internal.h"
#include "render/probe_types.h"
#include "render/rig.h"
#include "shared/features.h"

#include <cglm/vec3.h>

static void shared_structs_agree(void **state) {
    (void)state;
#define EXPECT(type, last)                                                                                   \
    { sizeof(type), offsetof(type, last) }
    const uint32_t expected[][2] = {SHARED_STRUCTS(EXPECT)};
    Scene scene = {0};
    Shot shot = shot_create(&scene, "none", INTEGRATOR_AUTO);
    DeviceMaterial largest = {0};
    void *measured =
        probe_run("probe_layouts", &shot, COUNT_OF(expected), &largest, sizeof largest, sizeof expected[0]);
    assert_memory_equal(measured, expected, sizeof expected);
    free(measured);
    shot_free(&shot);
}

// An entry for the list of tests, for each way to walk. The state is the name of a probe.
#define WITH_EACH_WALK(test)                                                                                 \
    cmocka_unit_test_prestate(test, "probe_walk"), cmocka_unit_test_prestate(test, "probe_bundle")

static float random_between(float low, float high) {
    return low + (high - low) * random_float();
}

// Moeller and Trumbore, in double precision. Returns 0 for a miss; *margin is the way to the nearest edge.
static double exact_distance(const ProbeRay *ray, float corners[3][3], double *margin) {
    double b[3], c[3], s[3], p[3], q[3], determinant = 0, u = 0, v = 0, t = 0;
    for (int i = 0; i < 3; i++) {
        b[i] = (double)corners[1][i] - corners[0][i];
        c[i] = (double)corners[2][i] - corners[0][i];
        s[i] = (double)ray->origin[i] - corners[0][i];
    }
    for (int i = 0; i < 3; i++) {
        p[i] = ray->direction[(i + 1) % 3] * c[(i + 2) % 3] - ray->direction[(i + 2) % 3] * c[(i + 1) % 3];
        q[i] = s[(i + 1) % 3] * b[(i + 2) % 3] - s[(i + 2) % 3] * b[(i + 1) % 3];
        determinant += b[i] * p[i];
        u += s[i] * p[i];
        v += ray->direction[i] * q[i];
        t += c[i] * q[i];
    }
    *margin = fmin(fmin(u / determinant, v / determinant), 1 - (u + v) / determinant);
    return t / determinant > 0 && t / determinant < ray->limit ? t / determinant : 0;
}

// False if the ray passes too near an edge for the answer to be certain.
static bool brute_force(const Scene *scene, const ProbeRay *ray, ProbeHit *hit) {
    *hit = (ProbeHit){0};
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        const Primitive *primitive = scene->meshes[scene->instances[i].mesh].primitives;
        for (uint32_t t = 0; t < primitive->triangle_count; t++) {
            float corners[3][3];
            double margin;
            primitive_corners(primitive, t, &scene->instances[i], corners);
            double distance = exact_distance(ray, corners, &margin);
            if (distance > 0 && fabs(margin) < 2e-4)
                return false;
            if (distance > 0 && margin > 0 && (!hit->blocked || distance < hit->distance))
                *hit = (ProbeHit){(float)distance, i, t, 1};
        }
    }
    return true;
}

static void add_soup(Scene *scene, uint32_t triangles) {
    Primitive *soup = add_mesh(scene, matte(1), 3 * triangles, triangles);
    for (size_t t = 0; t < triangles; t++) {
        float size = t % 50 ? 0.06f : 0.8f;
        vec3 center = {random_between(-1, 1), random_between(-1, 1), random_between(-1, 1)};
        for (size_t i = 0; i < 9; i++) {
            soup->positions[9 * t + i] = center[i % 3] + (t % 7 == i % 3 ? 0 : random_between(-size, size));
            soup->indices[3 * t + i / 3] = (uint32_t)(3 * t + i / 3);
        }
    }
}

static ProbeRay *random_rays(uint32_t count) {
    ProbeRay *rays = (ProbeRay *)new_floats(count * sizeof(ProbeRay) / sizeof(float));
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            rays[i].origin[axis] = random_between(-1.5f, 1.5f);
            rays[i].direction[axis] = i % 8 == axis || (i % 8 == 3 && axis) ? 0 : random_between(-1, 1);
        }
        glm_vec3_normalize(rays[i].direction);
        rays[i].limit = i % 3 ? 1e30f : random_between(0, 2);
    }
    return rays;
}

static void compare_with_brute_force(const char *probe, Scene *scene, uint32_t count) {
    ProbeRay *rays = random_rays(count);
    Shot shot = shot_create(scene, "none", INTEGRATOR_AUTO);
    ProbeHit *hits = probe_run(probe, &shot, count, rays, count * sizeof *rays, sizeof *hits), expected;
    uint32_t hit_count = 0, miss_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!brute_force(scene, &rays[i], &expected))
            continue;
        require_near(hits[i].distance, expected.distance, 1e-4);
        assert_int_equal(hits[i].instance, expected.instance);
        assert_int_equal(hits[i].triangle, expected.triangle);
        assert_int_equal(hits[i].blocked, expected.blocked);
        *(expected.blocked ? &hit_count : &miss_count) += 1;
    }
    assert_true(hit_count > count / 10 && miss_count > count / 10);
    free(hits);
    free(rays);
    shot_free(&shot);
    scene_free(scene);
}

static void one_level_matches_brute_force(void **state) {
    Scene scene = {0};
    add_soup(&scene, 3000);
    compare_with_brute_force(*state, &scene, 4001);
}

static void instances_match_brute_force(void **state) {
    Scene scene = {0};
    add_soup(&scene, 300);
    add_soup(&scene, 2000);
    for (int i = 0; i < 40; i++) {
        Instance *instance = add_instance(&scene);
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                instance->transform[row][column] =
                    column == 3 ? random_between(-2, 2)
                                : random_between(-0.15f, 0.15f) + (row == column) * (i % 2 ? 0.5f : -0.5f);
    }
    assert_true(device_scene_features(&scene) & FEATURE_INSTANCES);
    compare_with_brute_force(*state, &scene, 301);
}

// Needles that span the scene, in many copies: a walk enters most children, and meets little.
static void walks_too_long_for_a_bundle_end_alone(void **state) {
    (void)state;
    enum { NEEDLES = 3000, COPIES = 300, COUNT = 200 };
    Scene scene = {0};
    Primitive *needles = add_mesh(&scene, matte(1), 3 * NEEDLES, NEEDLES);
    for (uint32_t i = 0; i < 9 * NEEDLES; i++) {
        needles->positions[i] =
            i % 9 < 6 ? random_between(-1, 1) : needles->positions[i - 3] + random_between(-2e-5f, 2e-5f);
        needles->indices[i / 3] = i / 3;
    }
    for (int i = 0; i < COPIES; i++)
        add_instance(&scene)->transform[i % 3][3] = random_between(-0.1f, 0.1f);
    Shot shot = shot_create(&scene, "none", INTEGRATOR_AUTO);
    ProbeRay *rays = random_rays(COUNT);
    ProbeHit *alone = probe_run("probe_walk", &shot, COUNT, rays, COUNT * sizeof *rays, sizeof *alone),
             *together =
                 probe_run("probe_bundle", &shot, COUNT, rays, COUNT * sizeof *rays, sizeof *together);
    assert_memory_equal(together, alone, COUNT * sizeof *alone);
    uint32_t blocked = 0;
    for (int i = 0; i < COUNT; i++)
        blocked += alone[i].blocked;
    assert_in_range(blocked, COUNT / 10, COUNT - COUNT / 10);
    free(together);
    free(alone);
    free(rays);
    shot_free(&shot);
    scene_free(&scene);
}

static void no_ray_slips_through_an_edge_or_vertex(void **state) {
    Scene scene = {0};
    const Primitive *sphere = add_sphere(&scene, matte(1), (Point){3.1f, -7.3f, 11.7f}, 1.3f, 48);
    uint32_t count = 30 * sphere->triangle_count;
    ProbeRay *rays = (ProbeRay *)new_floats(count * sizeof(ProbeRay) / sizeof(float));
    for (uint32_t i = 0; i < count; i++) {
        vec3 corners[3], target;
        primitive_corners(sphere, i / 30, NULL, corners);
        glm_vec3_lerp(corners[i % 3], corners[(i + 1) % 3], i % 2 ? random_float() : 0, target);
        rays[i] = (ProbeRay){
            {random_between(2.6f, 3.6f), random_between(-7.8f, -6.8f), random_between(11.2f, 12.2f)},
            .limit = 1e30f};
        glm_vec3_sub(target, rays[i].origin, rays[i].direction);
    }
    Shot shot = shot_create(&scene, "none", INTEGRATOR_AUTO);
    ProbeHit *hits = probe_run(*state, &shot, count, rays, count * sizeof *rays, sizeof *hits);
    for (uint32_t i = 0; i < count; i++)
        require(hits[i].distance > 0.99f && hits[i].blocked, "ray %u got out", i);
    free(hits);
    free(rays);
    shot_free(&shot);
    scene_free(&scene);
}

// A tilted quad with a second one just behind it: rays must miss the first again, and find the second.
static void check_departures(float size, float away, bool instanced) {
    Scene scene = {0};
    Point center = {away, 0.7f * away, -0.4f * away}, u = {0.8f * size, 0.6f * size, 0},
          v = {-0.48f * size, 0.64f * size, 0.6f * size};
    vec3 normal = {0.36f, -0.48f, 0.8f};
    float gap = 2e-5f * (size + away);
    add_quad(&scene, matte(1),
             (Point){center.x - gap * normal[0], center.y - gap * normal[1], center.z - gap * normal[2]}, u,
             v);
    add_quad(&scene, matte(1), instanced ? (Point){0} : center, u, v);
    for (int i = 0; instanced && i < 33000; i++) // enough that they are not flattened
        add_instance(&scene)->transform[2][3] = -1e9f;
    for (int row = 0; instanced && row < 3; row++)
        scene.instances[1].transform[row][3] = (&center.x)[row];
    enum { COUNT = 20000 };
    static ProbeRay rays[COUNT];
    for (int i = 0; i < COUNT; i++) {
        for (int axis = 0; axis < 3; axis++) {
            rays[i].origin[axis] = (&center.x)[axis] + size * (normal[axis] + random_between(-0.3f, 0.3f));
            rays[i].direction[axis] = -normal[axis];
        }
    }
    Shot shot = shot_create(&scene, "none", INTEGRATOR_AUTO);
    float *distances = probe_run("probe_departure", &shot, COUNT, rays, sizeof rays, sizeof(float));
    int found = 0;
    for (int i = 0; i < COUNT; i++) {
        require(distances[i] == 0 || (i % 2 && distances[i] > 0.5f * gap),
                "size %g at %g: ray %d met something after %g", size, away, i, distances[i]);
        found += distances[i] > 0;
    }
    assert_true(found > 0.9 * COUNT / 2);
    free(distances);
    shot_free(&shot);
    scene_free(&scene);
}

static void offsets_hold_from_millimetres_to_kilometres(void **state) {
    (void)state;
    const float cases[][2] = {{1e-3f, 0}, {1e-3f, 0.1f}, {1, 0}, {1, 1000}, {5000, 0}, {5000, 20000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        check_departures(cases[i][0], cases[i][1], false);
        check_departures(cases[i][0], cases[i][1], true);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(shared_structs_agree),
                                       WITH_EACH_WALK(one_level_matches_brute_force),
                                       WITH_EACH_WALK(instances_match_brute_force),
                                       cmocka_unit_test(walks_too_long_for_a_bundle_end_alone),
                                       WITH_EACH_WALK(no_ray_slips_through_an_edge_or_vertex),
                                       cmocka_unit_test(offsets_hold_from_millimetres_to_kilometres)};
    return cmocka_run_group_tests(tests, rig_open, rig_close);
}
