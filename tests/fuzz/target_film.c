#include "harness.h"
#include "targets.h"

#include "app/headless/film_exr.h"
#include "app/headless/recipe.h"
#include "import/json.h"

#include <string.h>

// What is read can be written and read again, merged with a later sample, and traced on.
static void samples_check(const SampleSet *set) {
    Error error;
    SampleSet again;
    char *text = sample_set_format(set, &error);
    PROMISE(text && sample_set_parse(text, &again, &error) && memcmp(set, &again, sizeof again) == 0);
    free(text);
    uint32_t end = sample_set_end(set);
    PROMISE(set->least && set->least <= set->most && end <= RENDER_MAX_SAMPLES);
    PROMISE(!sample_set_merge(&again, set, &error));
    PROMISE(sample_set_merge(&again, &(SampleSet){1, 1, end, 1, {{end, end + 1}}}, &error));
    PROMISE(again.base + again.least == end + 1);
    sample_set_advance(&again, again.least + 1, again.most + 1, again.most + 1);
}

static void recipe_check(json_t *recipe) {
    Error error;
    json_t *other = json_pack("{ss ss ss}", "scene", "checksum 0", "scene name", "a", "--seed", "0");
    PROMISE(other && (recipe_match(recipe, other, &error) || strstr(error.message, "it was rendered")));
    recipe_match(other, recipe, &error);
    json_decref(other);
}

static bool file_try(const uint8_t *data, size_t size) {
    const char *path = harness_file("film.exr", data, size);
    Error error;
    Image map;
    bool is_map = image_read_radiance(path, &map, &error);
    last_byte_touch(map.pixels, image_bytes(&map), 1);
    image_free(&map);
    HostFilm film;
    json_t *recipe;
    bool is_film = film_exr_read(path, &film, &recipe, &error);
    PROMISE(is_film || strstr(error.message, path));
    if (is_film) {
        samples_check(&film.samples);
        recipe_check(recipe);
        last_byte_touch(film.layers[LAYER_COLOR], host_film_pixel_count(&film), 16);
    }
    host_film_free(&film);
    json_decref(recipe);
    return is_map || is_film;
}

static bool record_try(const uint8_t *data, size_t size) {
    Error error;
    char *text = strndup((const char *)data, size);
    PROMISE(text);
    SampleSet samples;
    bool is_samples = sample_set_parse(text, &samples, &error);
    if (is_samples)
        samples_check(&samples);
    json_t *recipe = json_parse(text, 0, &error);
    bool is_recipe = json_is_object(recipe);
    if (is_recipe)
        recipe_check(recipe);
    json_decref(recipe);
    free(text);
    return is_samples || is_recipe;
}

bool fuzz_film(const uint8_t *data, size_t size) {
    harness_start();
    return size >= 4 && memcmp(data, "\x76\x2f\x31\x01", 4) == 0 ? file_try(data, size)
                                                                 : record_try(data, size);
}
