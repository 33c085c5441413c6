#include "mutate.h"

#include "base/memory.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

// A value, by its container and its key or index there.
typedef struct Place {
    json_t *container;
    const char *key;
    size_t index;
} Place;

typedef struct Draw {
    unsigned *seed;
    size_t seen;
    Place place;
    json_t *value;
} Draw;

static size_t random_below(unsigned *seed, size_t count) {
    return (size_t)rand_r(seed) % count;
}

// Reservoir sampling over the tree.
static void draw_from(Draw *draw, json_t *value, Place place) {
    size_t weight = json_string_length(value) > 40 ? 20 : 1; // a data URI holds many numbers
    if (place.container && random_below(draw->seed, draw->seen += weight) < weight)
        draw->place = place, draw->value = value;
    for (size_t i = 0; i < json_array_size(value); i++)
        draw_from(draw, json_array_get(value, i), (Place){value, NULL, i});
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        draw_from(draw, json_object_iter_value(at), (Place){value, json_object_iter_key(at), 0});
}

static json_t *number_change(double number, unsigned *seed) {
    static const double edges[] = {-1,           0.5,          255,   256,   5120, 5121,        5122,  5123,
                                   5125,         5126,         65535, 1e5,   1e-7, 1e14,        1e-20, 1e30,
                                   2147483648.0, 4294967295.0, 1e39,  1e-44, 9e15, 4294967296.0};
    size_t way = random_below(seed, 3), small = random_below(seed, 9);
    return json_real(way == 0   ? edges[random_below(seed, COUNT_OF(edges))]
                     : way == 1 ? (double)small
                                : number + (double)small - 4);
}

static json_t *text_change(const json_t *value, unsigned *seed) {
    static const char letters[] = "AAAA////+9fgwQB8.%\\:";
    json_t *changed = NULL;
    size_t length = json_string_length(value);
    char *text = memory_copy(json_string_value(value), length, 1, &(Error){0});
    if (text && length) {
        for (size_t at = random_below(seed, length), n = 1 + random_below(seed, 4); n && at < length; n--)
            text[at++] = letters[random_below(seed, length > 40 ? 16 : sizeof letters - 1)];
        changed = json_stringn(text, length);
    }
    free(text);
    return changed;
}

static void tree_change(json_t *root, unsigned *seed) {
    Draw target = {.seed = seed}, donor = {.seed = seed};
    draw_from(&target, root, (Place){0});
    draw_from(&donor, root, (Place){0});
    if (!target.value)
        return;
    Place place = target.place;
    size_t way = random_below(seed, 8);
    if (way == 0) {
        (void)(place.key ? json_object_del(place.container, place.key)
                         : json_array_remove(place.container, place.index));
    } else if (way == 1) {
        (void)(!place.key ? json_array_append_new(place.container, json_deep_copy(target.value))
                          : json_object_set_new(place.container, donor.place.key ? donor.place.key : "mode",
                                                json_deep_copy(donor.value)));
    } else {
        json_t *value = way > 2 && json_is_number(target.value)
                            ? number_change(json_number_value(target.value), seed)
                        : way > 2 && json_is_string(target.value) ? text_change(target.value, seed)
                                                                  : json_deep_copy(donor.value);
        (void)(place.key ? json_object_set_new(place.container, place.key, value)
                         : json_array_set_new(place.container, place.index, value));
    }
}

size_t mutate_json(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    json_t *root = json_loadb((const char *)data, size, 0, NULL);
    for (size_t n = 1 + random_below(&seed, 3); root && n; n--)
        tree_change(root, &seed);
    char *text = root ? json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(10)) : NULL;
    size = text && strlen(text) <= capacity ? strlen(text) : 0;
    if (size)
        memcpy(data, text, size);
    free(text);
    json_decref(root);
    return size;
}

size_t mutate_bytes(uint8_t *data, size_t size, unsigned seed) {
    if (!size)
        return 0;
    for (size_t n = 1 + random_below(&seed, 3); n; n--)
        data[random_below(&seed, size)] = (uint8_t)random_below(&seed, 256);
    return random_below(&seed, 8) ? size : random_below(&seed, size);
}
