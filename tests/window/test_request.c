#include "check.h"

#include "viewer/request.h"

static Error error;

static Request request_new(void) {
    Request request = {.followed = NONE, .visible = true};
    settings_reset(&request.settings);
    return request;
}

static Edit edit_of(ItemKind kind, const Property *table, const char *name, float value) {
    Edit edit = {kind, 0, property_find(table, name, &error), {value}};
    require_ok(edit.property);
    return edit;
}

static float value_shown(const Outline *outline, const Edit *edit) {
    return *outline_values(outline, edit->kind, edit->item, edit->property);
}

static void an_edit_shows_at_once_reaches_the_scene_and_can_be_undone(void **state) {
    (void)state;
    Scene scene;
    uint32_t object;
    MeshArrays triangle = {"Sail",          3, 1, (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, (uint32_t[]){0, 1, 2},
                           .material = NONE};
    Outline outline = {0};
    require_ok(scene_create_empty(&scene, &error) && scene_add_mesh(&scene, &triangle, &object, &error) &&
               outline_create(&outline, &scene, &error));
    assert_string_equal(outline.items[ITEM_OBJECT].names.names[object], "Sail");
    assert_int_equal(outline.parents[object], NONE);
    assert_int_equal(outline.triangles, 1);

    const Edit edits[] = {edit_of(ITEM_MATERIAL, MATERIAL_PROPERTIES, "metallic", 0.75f),
                          edit_of(ITEM_OBJECT, OBJECT_PROPERTIES, "translation", 3)};
    for (int i = 0; i < 2; i++) {
        Request before = request_new(), request = before;
        require_ok(request_edit(&request, &outline, &edits[i], &error));
        assert_int_equal(request_stale(&before, &request), STALE_EDITS);
        assert_true(value_shown(&outline, &edits[i]) == edits[i].values[0]);
        Edit inverse;
        require_ok(edit_apply(request.edits.edits, &scene, &inverse, &error));
        outline_update(&outline, &scene, edits[i].kind);
        assert_true(value_shown(&outline, &edits[i]) == edits[i].values[0]);
        require_ok(edit_apply(&inverse, &scene, NULL, &error));
        outline_update(&outline, &scene, edits[i].kind);
        assert_true(value_shown(&outline, &edits[i]) == 0);
        free(request.edits.edits);
    }
    outline_free(&outline);
    scene_free(&scene);
}

// The old picture must keep its samples while a file is read, in case that fails.
static void opening_a_file_asks_only_for_a_load(void **state) {
    (void)state;
    Request before = request_new(), request = before;
    require_ok(request_open(&request, "hall.glb", &error));
    assert_int_equal(request_stale(&before, &request), STALE_SCENE);
    request = before;
    require_ok(request_open(&request, "noon.hdr", &error));
    assert_int_equal(request_stale(&before, &request), STALE_ENVIRONMENT);
}

static void animations_are_named_unless_that_is_ambiguous_and_play_in_a_loop(void **state) {
    (void)state;
    Outline outline = {.animations = {(char *[]){"walk", "walk", ""}, 3}, .durations = (float[]){2, 2, 2}};
    Request request = request_new();
    const char *const words[] = {"walk", "1", "2"};
    for (uint32_t i = 0; i < 3; i++) {
        request_set_animation(&request, &outline, i);
        assert_string_equal(request.settings.animation, words[i]);
        assert_int_equal(request_animation(&request, &outline), i);
    }
    request_set_animation(&request, &outline, NONE);
    assert_int_equal(request_animation(&request, &outline), NONE);

    request_play_toggle(&request, &outline, 10);
    request_play_advance(&request, &outline, 12.5);
    assert_int_equal(request_animation(&request, &outline), 0);
    require_near(request.settings.at.value, 0.5, 1e-6);
    request_set_animation(&request, &outline, NONE);
    request_play_advance(&request, &outline, 13);
    assert_false(request.playing || request.settings.at.given);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_shows_at_once_reaches_the_scene_and_can_be_undone),
        cmocka_unit_test(opening_a_file_asks_only_for_a_load),
        cmocka_unit_test(animations_are_named_unless_that_is_ambiguous_and_play_in_a_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
