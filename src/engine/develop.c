#include "engine/develop.h"

#include "base/log.h"
#include "base/memory.h"
#include "engine/backdrop.h"
#include "engine/signature.h"
#include "resolve/exposure.h"

#include <math.h>
#include <string.h>

void developer_free(Developer *developer) {
    oidn_close(&developer->oidn);
}

bool develop_denoise(const Developer *developer, Error *error) {
    const Engine *engine = developer->engine;
    Resolver *resolver = engine->assets.resolver;
    DenoiserChoice denoiser = engine_denoiser(engine);
    if (developer->keeps_histories) {
        resolver_swap_histories(resolver);
        bool ok = resolver_denoise(resolver, engine->renderer, denoiser, error);
        resolver_swap_histories(resolver);
        if (!ok)
            return false;
    } else {
        resolver_forget(resolver, denoiser);
    }
    return resolver_denoise(resolver, engine->renderer, denoiser, error);
}

static bool host_film_denoise(Developer *developer, Picture *picture, Error *error) {
    const Engine *engine = developer->engine;
    HostFilm *film = &picture->film;
    bool soft_alpha = signature_has_soft_alpha(picture->signature);
    if (picture->denoiser == DENOISER_OIDN)
        return (developer->oidn || (developer->oidn = oidn_open(error))) &&
               oidn_denoise(developer->oidn, film, soft_alpha, picture->finished, error);
    if (!host_film_supply_first_hits(film, error))
        return false;
    if (picture->denoiser == DENOISER_NEURAL && PASSES_ALL & ~host_film_pass_set(film))
        log_line(LOG_NOTE, "these samples were gathered without --denoise neural, so it has less to go by");
    return tiles_denoise(engine->renderer, engine->compute, engine->assets.resolver, picture->denoiser,
                         engine->settings.tile_size, film, signature_orientation(picture->signature),
                         soft_alpha, picture->finished, error);
}

// A picture whose film has no passes on the host gets no floats of the result either.
static bool picture_denoise(Developer *developer, Picture *picture, bool on_device, Error *error) {
    if (picture->film.passes[PASS_COLOR] &&
        !(picture->finished = memory_new(host_film_pixel_count(&picture->film), 4 * sizeof(float), error)))
        return false;
    if (!on_device)
        return host_film_denoise(developer, picture, error);
    return develop_denoise(developer, error) &&
           (!picture->finished ||
            resolver_read_denoised(developer->engine->assets.resolver, picture->finished, error));
}

static bool fits_an_image(const Engine *engine) {
    const Device *device = &engine->compute->device;
    return !device->has_images || (engine->settings.size[0] <= device->max_image_width &&
                                   engine->settings.size[1] <= device->max_image_height);
}

static bool white_find(const Developer *developer, Picture *picture, bool on_device, Error *error) {
    const Engine *engine = developer->engine;
    const HostFilm *film = &picture->film;
    WhiteBalance balance = engine->settings.white_balance;
    if (developer->has_white) {
        memcpy(picture->look.white, developer->white, sizeof developer->white);
        return true;
    }
    if (white_balance_is_automatic(balance) && film->passes[PASS_COLOR] && !film->passes[PASS_ALBEDO])
        log_line(LOG_NOTE, "these samples were gathered without --aov albedo, so --white-balance auto takes "
                           "the picture's mean colour for that of the light");
    if (on_device)
        return resolver_white(engine->assets.resolver, engine->renderer, balance, picture->look.white, error);
    white_choose(balance, film->passes[PASS_COLOR], film->passes[PASS_ALBEDO], film->width, film->height,
                 picture->look.white);
    return true;
}

static bool picture_show(const Developer *developer, Picture *picture, bool on_device, Error *error) {
    const Engine *engine = developer->engine;
    const HostFilm *film = &picture->film;
    Resolver *resolver = engine->assets.resolver;
    OptionalNumber exposure =
        engine->settings.exposure.given ? engine->settings.exposure : developer->exposure;
    Look *look = &picture->look;
    *look = (Look){.exposure = exposure.value,
                   .tonemap = engine->settings.tonemap,
                   .backing = backing_of_signature(picture->signature),
                   .denoised = picture->denoiser};
    if (!white_find(developer, picture, on_device, error) ||
        !(picture->rgba = memory_new(host_film_pixel_count(film), 4, error)))
        return false;
    if (on_device && fits_an_image(engine))
        return (exposure.given || resolver_meter(resolver, engine->renderer, &look->exposure, error)) &&
               resolver_draw_pixels(resolver, engine->renderer, look, picture->rgba, film->width,
                                    film->height, error);
    if (!exposure.given)
        look->exposure = exposure_choose(film->passes[PASS_COLOR], film->width, film->height,
                                         signature_lighting(picture->signature));
    return resolver_develop(resolver, picture_color(picture), film->width, film->height, look, picture->rgba,
                            error);
}

static bool picture_complete(Developer *developer, Picture *picture, bool on_device, Error *error) {
    picture->denoiser = engine_denoiser(developer->engine);
    picture->depth_scale = developer->engine->settings.depth_scale;
    picture->quality = developer->engine->settings.quality;
    picture->exr_compression = developer->engine->settings.exr_compression;
    return (!picture->denoiser || picture_denoise(developer, picture, on_device, error)) &&
           (!developer->shows || picture_show(developer, picture, on_device, error)) &&
           picture_lay_over_background(picture, error);
}

bool develop_film(Developer *developer, Picture *picture, Error *error) {
    return picture_complete(developer, picture, false, error);
}

// Whether the renderer holds the whole film, with all that the denoiser reads.
static bool is_on_device(const Render *render) {
    DenoiserChoice denoiser = render->engine->settings.denoiser;
    return tiler_count(&render->tiler) == 1 && denoiser != DENOISER_OIDN &&
           (denoiser != DENOISER_NEURAL || render->tiler.settings.neural);
}

bool develop_needs_only_device(const Render *render) {
    return is_on_device(render) && fits_an_image(render->engine);
}

// Lamps in candela outshine the default sky so far that whatever they miss is black.
static void darkness_note(Developer *developer, const Picture *picture) {
    enum { LEAST_STOPS = 6, FILL_STOPS = 3 };
    const Settings *settings = &developer->engine->settings;
    float exposure = picture->look.exposure;
    if (developer->noted_darkness || settings->exposure.given || exposure > -LEAST_STOPS ||
        strcmp(settings->environment, "sky") != 0 || settings->environment_strength != 1)
        return;
    developer->noted_darkness = true;
    log_line(LOG_NOTE,
             "the scene's lights are so strong that the sky looks black; to fill the shadows, add "
             "--env-strength %.0f --exposure %.1f",
             exp2f(-exposure - FILL_STOPS), exposure);
}

bool develop_render(Developer *developer, Render *render, bool merged, Picture *picture, Error *error) {
    const Engine *engine = developer->engine;
    picture->film = render->film;
    render->film = (HostFilm){0};
    if ((!develop_needs_only_device(render) && !delivery_wait(picture->film.delivery, error)) ||
        !(picture->signature = signature_create(&engine->settings, &engine->setup, &engine->assets, error)) ||
        !picture_complete(developer, picture, !merged && is_on_device(render), error))
        return false;
    darkness_note(developer, picture);
    return true;
}

bool develop_fix_look(Developer *developer, Error *error) {
    enum { SIDE = 192, SAMPLES = 16 };
    Engine *engine = developer->engine;
    WhiteBalance balance = engine->settings.white_balance;
    bool meters_white = white_balance_is_automatic(balance);
    if (!developer->shows || (engine->settings.exposure.given && !meters_white))
        return true;
    RenderSettings small = engine_film_settings(engine, meters_white ? PASSES_GUIDES : PASSES_COLOR);
    uint32_t longer = MAX(MAX(small.width, small.height), SIDE);
    small.width = MAX(small.width * SIDE / longer, 1);
    small.height = MAX(small.height * SIDE / longer, 1);
    small.sample_offset = 0;
    small.guiding = USE_OFF;
    developer->exposure.given = developer->has_white = true;
    return engine_restart(engine, &small, error) && renderer_trace(engine->renderer, SAMPLES, error) &&
           resolver_meter(engine->assets.resolver, engine->renderer, &developer->exposure.value, error) &&
           resolver_white(engine->assets.resolver, engine->renderer, balance, developer->white, error);
}
