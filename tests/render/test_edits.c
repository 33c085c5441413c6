// An updated device scene renders as a new one does, and takes few bytes to update.
#include "base/memory.h"
#include "render/device_scene_internal.h"
#include "render/renderer_internal.h"
#include "render/rig.h"
#include "scene/drivers.h"
#include "scene/edit.h"
#include "scene/ground.h"
#include "scene/hide.h"
#include "scene/pose.h"
#include "scene/requests.h"
#include "scene/rig.h"

#include <string.h>

enum { SIDE = 24, PIXELS = SIDE * SIDE, SAMPLES = 4 };
enum { WALL, BALL, BULB, VEIL, HIP, HEAD, BODY, BLOB, LAMP }; // objects; the first four are materials too

typedef struct Studio {
    Scene scene;
    Shot shot;
    float *picture; // after the latest update
} Studio;

static RenderSettings studio_view(void) {
    RenderSettings view = view_from((Point){0, 0, 5}, (Point){0}, 4);
    view.width = view.height = SIDE;
    view.bounces = 2;
    return view;
}

// `pebbles` are instances of one more mesh, in rows along the bottom.
static Studio studio_open(uint32_t pebbles) {
    Studio studio = {0};
    Scene *scene = &studio.scene;
    Material one_sided = matte(0.7f), bulb = glow(5), veil = matte(0.9f);
    one_sided.factors.flags = bulb.factors.flags = 0;
    veil.factors.flags |= MATERIAL_ALPHA_BLEND;
    veil.factors.base_color[3] = 0.6f;
    add_wall(scene, matte(0.5f), -1, 3);
    add_sphere(scene, one_sided, (Point){-1.2f, 1.2f, 0}, 0.6f, 40);
    add_box(scene, bulb, (Point){0.8f, 0.9f, 0}, (Point){1.4f, 1.5f, 0.5f});
    add_quad(scene, veil, (Point){0, -1.1f, 0.8f}, (Point){0.5f, 0, 0}, (Point){0, 0.4f, 0});
    for (uint32_t i = WALL; i <= BLOB; i++) {
        if (i >= BODY)
            add_sphere(scene, matte(0.8f), (Point){i == BODY ? -1 : 1, 0, 0}, 0.5f, 6);
        add_node(scene, NULL, NONE, i == HIP || i == HEAD ? NONE : MIN(i, scene->mesh_count - 1));
        if (i == BODY)
            add_skin(scene, HIP, HEAD);
    }
    add_morph(scene, (Point){-0.4f, 0.8f, 0});
    add_light(scene, (Light){.type = LIGHT_POINT, .intensity = {1, 2, 1}});
    attach_light(scene, add_node(scene, NULL, NONE, NONE));
    add_sphere(scene, matte(0.2f), (Point){0}, 0.06f, 8);
    for (uint32_t i = 0; i < pebbles; i++) {
        uint32_t node = add_node(scene, NULL, NONE, scene->mesh_count - 1), row = i / 40;
        float *translation = scene->rig->rest + scene->rig->nodes[node].values + NODE_TRANSLATION;
        translation[0] = 0.1f * (i % 40) - 2, translation[1] = 0.1f * row - 2;
    }
    add_track(scene, HEAD, NODE_ROTATION, 4, (float[]){0, 0, -0.28f, 0.96f});
    add_track(scene, BLOB, NODE_WEIGHTS, 1, (float[]){1});
    add_track(scene, BULB, NODE_SCALE, 3, (float[]){0, 0, 0});
    finish_rig(scene);
    studio.shot = shot_create(scene, "0.2,0.2,0.2", INTEGRATOR_AUTO);
    RenderSettings view = studio_view();
    studio.picture = shot_render(&studio.shot, &view, SAMPLES);
    return studio;
}

static void studio_close(Studio *studio) {
    free(studio->picture);
    shot_free(&studio->shot);
    scene_free(&studio->scene);
}

// Returns the bytes that it took.
static uint64_t studio_update(Studio *studio) {
    Error error;
    uint64_t before = device_scene_uploaded_bytes(studio->shot.device_scene);
    require_ok(device_scene_update(studio->shot.device_scene, &studio->scene, &error));
    return device_scene_uploaded_bytes(studio->shot.device_scene) - before;
}

// Holds the updated surfaces to a scene in which nothing is dynamic, which shares no refitting with it.
static void require_same_surfaces_as_when_still(Studio *studio) {
    Error error;
    Scene still = studio->scene;
    require_ok(
        (still.instances = memory_copy(still.instances, still.instance_count, sizeof(Instance), &error)) &&
        (still.meshes = memory_copy(still.meshes, still.mesh_count, sizeof(Mesh), &error)));
    for (uint32_t i = 0; i < still.instance_count; i++)
        still.instances[i].moves = still.meshes[still.instances[i].mesh].deforms = false;
    Shot shot = shot_create(&still, "none", INTEGRATOR_AUTO);
    RenderSettings view = studio_view();
    free(shot_render(&shot, &view, 1));
    for (Pass pass = PASS_DEPTH; pass <= PASS_MATERIAL; pass++) {
        float *expected = shot_pass(&shot, &view, pass), *actual = shot_pass(&studio->shot, &view, pass);
        for (int i = 0; i < PIXELS; i++)
            require_near(actual[i], expected[i], 1e-4);
        free(expected);
        free(actual);
    }
    shot_free(&shot);
    free(still.instances);
    free(still.meshes);
}

// The picture must change, and be that of a new device scene bit for bit. Returns the bytes of the update.
static uint64_t update_and_compare(Studio *studio) {
    uint64_t bytes = studio_update(studio);
    RenderSettings view = studio_view();
    Shot fresh = shot_create(&studio->scene, "0.2,0.2,0.2", INTEGRATOR_AUTO);
    float *expected = shot_render(&fresh, &view, SAMPLES),
          *actual = shot_render(&studio->shot, &view, SAMPLES);
    assert_memory_equal(actual, expected, sizeof(float[PIXELS][4]));
    assert_memory_not_equal(actual, studio->picture, sizeof(float[PIXELS][4]));
    require_same_surfaces_as_when_still(studio);
    free(studio->picture);
    studio->picture = actual;
    free(expected);
    shot_free(&fresh);
    return bytes;
}

static uint64_t object_change(Studio *studio, uint32_t object, const char *property, const float *values,
                              uint32_t count) {
    Error error;
    require_ok(scene_object_set(&studio->scene, object, property, values, count, &error));
    return update_and_compare(studio);
}

static uint64_t material_change(Studio *studio, uint32_t material, const char *property, const float *values,
                                uint32_t count) {
    Error error;
    require_ok(scene_material_set(&studio->scene, material, property, values, count, &error));
    return update_and_compare(studio);
}

// The state is the number of other instances, which must not add to the cost.
static void after_the_first_time_a_move_uploads_the_top_tree_alone(void **state) {
    Studio studio = studio_open(*(uint32_t *)*state);
    size_t most =
        sizeof(DeviceInstance) + (compute->device.has_wide_nodes ? sizeof(WideNode) : 2 * sizeof(BvhNode));
    assert_int_equal(studio_update(&studio), 0);
    object_change(&studio, BALL, "translation", NUMBERS(0.3f, 0, 0));
    assert_in_range(object_change(&studio, BALL, "translation", NUMBERS(0.9f, -0.2f, 1)), 1, most);
    assert_in_range(object_change(&studio, BALL, "scale", NUMBERS(-0.5f, 1, 1)), 1, most);
    assert_in_range(object_change(&studio, BALL, "visible", NUMBERS(0)), 1, most);
    assert_in_range(object_change(&studio, BALL, "visible", NUMBERS(1)), 1, most);
    object_change(&studio, VEIL, "visible", NUMBERS(0));
    assert_in_range(object_change(&studio, VEIL, "visible", NUMBERS(1)), 1, most);
    assert_int_equal(studio_update(&studio), 0);
    studio_close(&studio);
}

static void light_follows_emitters_and_lamps(void **state) {
    (void)state;
    Studio studio = studio_open(0);
    Error error;
    assert_in_range(object_change(&studio, LAMP, "translation", NUMBERS(0, 0, 2)), 1, 2048);
    require_ok(scene_light_set(&studio.scene, 0, "color", NUMBERS(1, 0, 0), &error));
    update_and_compare(&studio);
    object_change(&studio, LAMP, "visible", NUMBERS(0));
    object_change(&studio, BULB, "translation", NUMBERS(0, -0.5f, 0));
    assert_in_range(object_change(&studio, BULB, "scale", NUMBERS(-0.2f, 1, 1)), 1, 2048);
    object_change(&studio, BULB, "visible", NUMBERS(0));
    material_change(&studio, VEIL, "emissive", NUMBERS(3, 0, 0));
    object_change(&studio, BULB, "visible", NUMBERS(1));
    studio_close(&studio);
}

static void hidden_materials_and_names_leave_the_trees_and_the_light_tree(void **state) {
    (void)state;
    Studio studio = studio_open(0);
    Error error;
    material_change(&studio, BULB, "visible", NUMBERS(0));
    material_change(&studio, 4, "visible", NUMBERS(0));
    scene_pose(&studio.scene, 0, 0.5f);
    update_and_compare(&studio);
    material_change(&studio, 4, "visible", NUMBERS(1)); // of a mesh that now deforms
    require_ok(scene_hide(&studio.scene, (HideList){scene_object_name(&studio.scene, BALL), 0},
                          (HideList){"", 0}, &error));
    update_and_compare(&studio);
    material_change(&studio, BULB, "visible", NUMBERS(1));
    studio_close(&studio);
}

static void a_given_material_reaches_the_device(void **state) {
    (void)state;
    Studio studio = studio_open(3);
    Scene *scene = &studio.scene;
    Error error;
    const char *glowing = scene->materials[BULB].name;
    require_ok(scene_object_set(scene, LAMP + 1, "scale", NUMBERS(9, 9, 9), &error));
    const struct {
        uint32_t object;
        const char *material;
    } steps[] = {{BALL, glowing}, {LAMP + 1, glowing}, {BALL, NULL}, {LAMP + 1, NULL}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        require_ok(scene_object_set_material(scene, steps[i].object, steps[i].material, &error));
        update_and_compare(&studio);
    }
    studio_close(&studio);
}

static void a_material_edit_uploads_that_material(void **state) {
    (void)state;
    Studio studio = studio_open(0);
    assert_int_equal(material_change(&studio, WALL, "base_color", NUMBERS(1, 0, 0, 1)),
                     sizeof(DeviceMaterial));
    assert_int_equal(material_change(&studio, VEIL, "alpha_mode", NUMBERS(0)), sizeof(DeviceMaterial));
    studio_close(&studio);
}

// Adds a second animation, which takes the wall's clearcoat and the red of its colour to 1, and hides the
// veil at the end.
static void drivers_add(Scene *scene) {
    Error error;
    Rig *rig = scene->rig;
    const float *color = scene->materials[WALL].factors.base_color;
    uint32_t targets[] = {
        rig_add_driver(rig, (Driver){DRIVER_FACTOR, WALL, offsetof(MaterialFactors, clearcoat), 0},
                       (float[4]){0}, &error),
        rig_add_driver(rig, (Driver){DRIVER_FACTOR, WALL, offsetof(MaterialFactors, base_color), 0}, color,
                       &error),
        rig_add_visibility(rig, VEIL, true, &error)};
    require_ok(ARRAY_RESIZE(rig->values, rig->value_count, &error) &&
               ARRAY_RESIZE(rig->driven, rig->value_count, &error));
    uint32_t others = scene->animations->track_count;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        add_track(scene, WALL, targets[i] - rig->nodes[WALL].values, 1, &(float){i < 2});
    require_ok(ARRAY_RESIZE(scene->animations, 2, &error));
    scene->animations->track_count = others;
    scene->animations[scene->animation_count++] = (Animation){.track_count = COUNT_OF(targets)};
    require_ok(scene->animations[1].tracks = memory_copy(scene->animations->tracks + others,
                                                         COUNT_OF(targets), sizeof(AnimationTrack), &error));
}

static void an_animated_material_uploads_itself_and_yields_to_edits(void **state) {
    (void)state;
    Studio studio = studio_open(0);
    Scene *scene = &studio.scene;
    Error error;
    drivers_add(scene);
    const uint32_t animation = 1;
    scene_pose(scene, animation, 0);
    uint32_t features = device_scene_features(scene);
    shot_free(&studio.shot);
    studio.shot = shot_create(scene, "0.2,0.2,0.2", INTEGRATOR_AUTO);
    scene_pose(scene, animation, 0.5f);
    assert_int_equal(update_and_compare(&studio), sizeof(DeviceMaterial));
    require_ok(scene_material_set(scene, WALL, "base_color", NUMBERS(0, 1, 0, 1), &error));
    scene_pose(scene, animation, 1);
    assert_in_range(update_and_compare(&studio), 1, 4 << 10);
    const MaterialFactors *factors = &scene->materials[WALL].factors;
    assert_true(scene->instances[VEIL].hidden && factors->base_color[0] == 0 && factors->clearcoat == 1);
    assert_int_equal(device_scene_features(scene), features);
    require_ok(scene_material_reset(scene, WALL, "base_color", &error));
    scene_pose(scene, animation, 0.5f);
    require_near(factors->base_color[0], 0.75, 1e-6);
    studio_close(&studio);
}

static void any_order_of_frames_gives_the_same_ones(void **state) {
    (void)state;
    Studio studio = studio_open(0);
    scene_pose(&studio.scene, 0, 1); // with the bulb scaled to nothing
    uint32_t features = device_scene_features(&studio.scene);
    update_and_compare(&studio);
    const float times[] = {0.2f, 0.8f, 1, 0.5f};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        scene_pose(&studio.scene, 0, times[i]);
        assert_in_range(update_and_compare(&studio), 1, 32 << 10); // the ball's triangles are ten times that
        assert_int_equal(device_scene_features(&studio.scene), features);
    }
    object_change(&studio, HIP, "translation", NUMBERS(0, -0.5f, 0));
    object_change(&studio, BODY, "translation", NUMBERS(0.5f, 0, 0));
    object_change(&studio, HEAD, "scale", NUMBERS(0, 0, 0));
    object_change(&studio, HIP, "scale", NUMBERS(0, 0, 0));
    object_change(&studio, HIP, "scale", NUMBERS(1, 1, 1));
    scene_pose(&studio.scene, NONE, 0);
    update_and_compare(&studio);
    studio_close(&studio);
}

static void variants_switch_without_a_new_tree(void **state) {
    (void)state;
    Studio studio = studio_open(3);
    Error error;
    uint32_t pebble = studio.scene.mesh_count - 1;
    const VariantMapping mappings[] = {
        {NONE, WALL, 0, WALL}, {0, WALL, 0, BULB}, {NONE, pebble, 0, pebble}, {0, pebble, 0, BULB}};
    require_ok(studio.scene.variant_mappings =
                   memory_copy(mappings, COUNT_OF(mappings), sizeof *mappings, &error));
    studio.scene.variant_mapping_count = COUNT_OF(mappings);
    scene_select_variant(&studio.scene, 0);
    update_and_compare(&studio);
    scene_select_variant(&studio.scene, NONE);
    assert_in_range(update_and_compare(&studio), 1,
                    studio.shot.device_scene->arrays.buffers[ARRAY_TRIANGLES].size + 2048);
    studio_close(&studio);
}

static void an_empty_scene_can_be_filled_and_emptied(void **state) {
    (void)state;
    Studio studio = {0};
    Error error;
    require_ok(scene_create_empty(&studio.scene, &error));
    studio.shot = shot_create(&studio.scene, "0.2,0.2,0.2", INTEGRATOR_AUTO);
    studio.picture = new_floats((size_t)4 * PIXELS);
    MeshArrays arrays = {NULL,
                         3,
                         1,
                         (float[]){-1, -1, 0, 1.1f, -1, 0, 0, 1, 1},
                         (uint32_t[]){0, 1, 2},
                         .colors = (float[]){1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1},
                         .material = NONE};
    uint32_t object;
    require_ok(scene_add_mesh(&studio.scene, &arrays, &object, &error));
    update_and_compare(&studio);
    for (int shown = 1; shown >= 0; shown--) {
        require_ok(scene_set_ground(&studio.scene, shown, &error));
        update_and_compare(&studio);
    }
    object_change(&studio, object, "visible", NUMBERS(0));
    object_change(&studio, object, "visible", NUMBERS(1));
    studio_close(&studio);
}

// Of the pixel that shows the world at (x, y).
static void require_motion(Studio *studio, float x, float y, float along_x, float along_y) {
    Error error;
    RenderSettings view = studio_view();
    view.guides = view.neural = true;
    free(shot_render(&studio->shot, &view, 1));
    float motions[SIDE][SIDE][3];
    require_ok(buffer_read(&studio->shot.renderer->film.motions, 0, sizeof motions, motions, &error));
    const float *motion = motions[(int)((2 - y) * SIDE / 4)][(int)((2 + x) * SIDE / 4)];
    require_near(motion[0], along_x, 1e-5);
    require_near(motion[1], along_y, 1e-5);
}

static void motion_leads_to_the_update_before(void **state) {
    (void)state;
    Studio studio = studio_open(0);
    Scene *scene = &studio.scene;
    Error error;
    require_ok(scene_track_motion(scene, &error));
    assert_in_range(studio_update(&studio), 1,
                    studio.shot.device_scene->arrays.buffers[ARRAY_TRIANGLES].size / 2);
    for (int step = 1; step <= 2; step++) { // the first builds the geometry again, and the second does not
        uint32_t pose = studio.shot.device_scene->pose;
        require_ok(scene_object_set(scene, BALL, "translation", NUMBERS(9, 9, 9), &error) &&
                   scene_object_set(scene, BALL, "translation", NUMBERS(0.1f * step, 0, 0), &error) &&
                   scene_object_set(scene, HIP, "translation", NUMBERS(0, -0.05f * step, 0), &error));
        studio_update(&studio);
        studio_update(&studio);
        assert_int_equal(studio.shot.device_scene->pose, pose + 1);
        require_motion(&studio, -1.1f, 1.2f, -0.1f, 0);
        require_motion(&studio, -1, -0.25f, 0, 0.05f);
        require_motion(&studio, 0, 1.9f, 0, 0);
    }
    scene_pose(scene, NONE, 0);
    studio_update(&studio);
    require_motion(&studio, -1.1f, 1.2f, 0, 0);
    require_motion(&studio, -1, -0.25f, 0, 0);
    studio_close(&studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(after_the_first_time_a_move_uploads_the_top_tree_alone, &(uint32_t){0}),
        cmocka_unit_test_prestate(after_the_first_time_a_move_uploads_the_top_tree_alone, &(uint32_t){400}),
        cmocka_unit_test(light_follows_emitters_and_lamps),
        cmocka_unit_test(hidden_materials_and_names_leave_the_trees_and_the_light_tree),
        cmocka_unit_test(a_given_material_reaches_the_device),
        cmocka_unit_test(a_material_edit_uploads_that_material),
        cmocka_unit_test(an_animated_material_uploads_itself_and_yields_to_edits),
        cmocka_unit_test(any_order_of_frames_gives_the_same_ones),
        cmocka_unit_test(variants_switch_without_a_new_tree),
        cmocka_unit_test(an_empty_scene_can_be_filled_and_emptied),
        cmocka_unit_test(motion_leads_to_the_update_before)};
    return cmocka_run_group_tests(tests, rig_open, rig_close);
}
