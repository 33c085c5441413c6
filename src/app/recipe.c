#include "app/recipe.h"

#include "app/report.h"
#include "base/memory.h"
#include "platform/file.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

// Only for people to read: a scene may be moved or renamed.
static const char SCENE_NAME[] = "scene name";

static bool __attribute__((format(printf, 3, 4)))
member_set(json_t *recipe, const char *key, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return json_object_set_new(recipe, key, report_text(text)) == 0;
}

static json_t *recipe_finish(json_t *recipe, bool ok, Error *error) {
    if (ok)
        return recipe;
    json_decref(recipe);
    error_set(error, OUT_OF_MEMORY);
    return NULL;
}

// Adds the file's CRC-32 to *sum, so that the order of files does not matter.
static bool checksum_add(const char *path, uint32_t *sum, Error *error) {
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return FAIL(error, "%s: %s", path, strerror(errno));
    unsigned char block[1 << 16];
    uLong crc = 0;
    for (size_t size; (size = fread(block, 1, sizeof block, stream)) > 0;)
        crc = crc32(crc, block, (uInt)size);
    bool ok = !ferror(stream) || FAIL(error, "%s: %s", path, strerror(errno));
    fclose(stream);
    *sum += (uint32_t)crc;
    return ok;
}

json_t *recipe_of_sources(const Options *options, const Scene *scene, Error *error) {
    // The showcase has no files, and may differ between releases.
    uint32_t scene_sum = scene->files.count ? 0 : (uint32_t)scene_triangle_count(scene), map_sum = 0;
    for (uint32_t i = 0; i < scene->files.count; i++)
        if (!checksum_add(scene->files.names[i], &scene_sum, error))
            return NULL;
    const char *environment = options->environment;
    bool is_map = path_is_radiance(environment);
    if (is_map && !checksum_add(environment, &map_sum, error))
        return NULL;
    json_t *recipe = json_object();
    bool ok = member_set(recipe, SCENE_NAME, "%s",
                         options->scene_path ? path_file_name(options->scene_path) : "the showcase") &&
              member_set(recipe, "scene", "checksum %08x", scene_sum) &&
              (is_map ? member_set(recipe, "--env", "a map of checksum %08x", map_sum)
                      : member_set(recipe, "--env", "%s", environment));
    return recipe_finish(recipe, ok, error);
}

// Adding 0 turns -0 into 0.
static bool number_set(json_t *recipe, const char *key, float value) {
    return member_set(recipe, key, "%.7g", value + 0.0);
}

static bool vector_set(json_t *recipe, const char *key, const float value[3]) {
    return member_set(recipe, key, "%.7g,%.7g,%.7g", value[0] + 0.0, value[1] + 0.0, value[2] + 0.0);
}

static bool text_set(json_t *recipe, const char *key, const char *text) {
    return !text || member_set(recipe, key, "%s", text);
}

static bool switch_set(json_t *recipe, const char *key, bool on) {
    return text_set(recipe, key, on ? "" : NULL);
}

json_t *recipe_complete(const json_t *sources, const Options *options, const Camera *camera, Error *error) {
    json_t *recipe = json_deep_copy(sources);
    bool ok = member_set(recipe, "--size", "%ux%u", options->size[0], options->size[1]) &&
              text_set(recipe, "--scene", options->import.scene) &&
              text_set(recipe, "--variant", options->variant) &&
              text_set(recipe, "--animation", options->animation) &&
              (!options->at.given || number_set(recipe, "--at", options->at.value)) &&
              switch_set(recipe, "--ground", options->ground) &&
              member_set(recipe, "--bounces", "%u", options->bounces) &&
              member_set(recipe, "--seed", "%u", options->seed) &&
              number_set(recipe, "--clamp", options->clamp.value) &&
              switch_set(recipe, "--noise", options->noise > 0) &&
              switch_set(recipe, "--transparent", options->transparent) &&
              number_set(recipe, "--env-rotation", options->environment_rotation) &&
              number_set(recipe, "--env-strength", options->environment_strength) &&
              number_set(recipe, "--fov", camera->fov) && vector_set(recipe, "--eye", camera->eye) &&
              vector_set(recipe, "--target", camera->target) && vector_set(recipe, "--up", camera->up) &&
              number_set(recipe, "--ortho-height", camera->ortho_height) &&
              number_set(recipe, "--near", camera->near) &&
              number_set(recipe, "--aperture", camera->aperture) &&
              number_set(recipe, "--focus", camera->focus);
    return recipe_finish(recipe, ok, error);
}

static const char *member_text(const json_t *recipe, const char *key) {
    return json_string_value(json_object_get(recipe, key));
}

static bool member_match(const json_t *recorded, const json_t *wanted, const char *key, Error *error) {
    const char *was = member_text(recorded, key), *is = member_text(wanted, key);
    if (strcmp(key, SCENE_NAME) == 0 || (was && is && strcmp(was, is) == 0))
        return true;
    if (!was)
        return FAIL(error, "it was rendered without %s", key);
    if (!is)
        return FAIL(error, "it was rendered with %s%s%s", key, *was ? " " : "", was);
    if (strcmp(key, "scene") != 0)
        return FAIL(error, "it was rendered with %s %s, not %s", key, was, is);
    const char *old_name = member_text(recorded, SCENE_NAME), *name = member_text(wanted, SCENE_NAME);
    return FAIL(error, "it was rendered from another scene: %s (%s), not %s (%s)",
                old_name ? old_name : "one", was, name ? name : "one", is);
}

bool recipe_match(json_t *recorded, json_t *wanted, Error *error) {
    json_t *both[] = {wanted, recorded};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        for (void *at = json_object_iter(both[i]); at; at = json_object_iter_next(both[i], at))
            if (!member_match(recorded, wanted, json_object_iter_key(at), error))
                return false;
    return true;
}

bool recipe_is_transparent(const json_t *recipe) {
    return member_text(recipe, "--transparent");
}

static void vector_get(const json_t *recipe, const char *key, float vector[3]) {
    const char *text = json_string_value(json_object_get(recipe, key));
    for (int i = 0; text && i < 3; i++) {
        char *end;
        vector[i] = strtof(text, &end);
        text = *end == ',' ? end + 1 : NULL;
    }
}

Camera recipe_orientation(const json_t *recipe) {
    Camera camera = {0};
    vector_get(recipe, "--eye", camera.eye);
    vector_get(recipe, "--target", camera.target);
    vector_get(recipe, "--up", camera.up);
    return camera;
}
