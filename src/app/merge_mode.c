// --merge: combines parts. It needs no scene, and a device only to denoise, or to tone map a PNG.
#include "app/modes.h"

#include "app/develop.h"
#include "app/devices.h"
#include "app/film_exr.h"
#include "app/flags.h"
#include "app/recipe.h"
#include "app/stage.h"
#include "base/log.h"

static bool part_add(Picture *picture, const char *path, const char *first_path, Error *error) {
    HostFilm part;
    json_t *recipe;
    bool ok = film_exr_read(path, &part, &recipe, error);
    if (ok &&
        !(recipe_match(recipe, picture->recipe, error) && host_film_merge(&picture->film, &part, error)))
        ok = FAIL(error, "cannot merge %s with %s: %s", path, first_path, error->message);
    host_film_free(&part);
    json_decref(recipe);
    return ok;
}

static bool parts_merge(const Options *options, Picture *picture, Error *error) {
    const TextList *parts = &options->parts;
    if (!film_exr_read(parts->items[0], &picture->film, &picture->recipe, error))
        return false;
    for (size_t i = 1; i < parts->count; i++)
        if (!part_add(picture, parts->items[i], parts->items[0], error))
            return false;
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (options->aovs >> pass & 1 && !picture->film.passes[pass])
            return FAIL(error, "--aov %s: not every part was rendered with it", PASS_NAMES[pass]);
    return true;
}

static bool merged_develop(Developer *developer, Picture *picture, Error *error) {
    const Options *options = developer->options;
    bool ok = (!developer->png && !stage_denoises(options)) ||
              ((developer->compute = device_open(options->device, 0, error)) &&
               (developer->resolver = stage_resolver_create(developer->compute, options, error)) &&
               (developer->renderer = renderer_create(developer->compute, error)));
    ok = ok && develop_film(developer, picture, error);
    renderer_destroy(&developer->renderer);
    resolver_destroy(&developer->resolver);
    compute_destroy(&developer->compute);
    return ok;
}

bool merge_run(const Options *options, Error *error) {
    Destination destination = {.outputs = &options->outputs, .aovs = options->aovs};
    Developer developer;
    Picture picture = {0};
    bool ok = developer_open(&developer, options, &destination, error) &&
              destination_check(&destination, error) && parts_merge(options, &picture, error) &&
              merged_develop(&developer, &picture, error) && destination_write(&destination, &picture, error);
    oidn_close(&developer.oidn);
    if (ok)
        log_line(LOG_NOTE, "wrote %s: %u spp", options->outputs.items[0], picture.film.samples.most);
    picture_free(&picture);
    return ok;
}
