#include "app/develop.h"

#include "app/recipe.h"
#include "app/stage.h"
#include "base/log.h"
#include "base/memory.h"
#include "resolve/exposure.h"

bool developer_open(Developer *developer, const Options *options, const Destination *destination,
                    Error *error) {
    *developer = (Developer){.options = options,
                             .exposure = options->exposure,
                             .png = destination_has_format(destination, OUTPUT_PNG)};
    return options->denoiser != DENOISER_OIDN || (developer->oidn = oidn_open(options->argv, error));
}

static bool png_prepare(const Developer *developer, Picture *picture, Error *error) {
    picture->look = (Look){.exposure = developer->exposure.value, .tonemap = developer->options->tonemap};
    return (picture->rgba = memory_new(host_film_pixel_count(&picture->film), 4, error));
}

static DenoiserChoice denoiser_in_use(const Developer *developer) {
    DenoiserChoice wanted = developer->options->denoiser;
    return developer->resolver ? resolver_denoiser(developer->resolver, wanted) : wanted;
}

bool develop_denoise(const Developer *developer, Error *error) {
    Resolver *resolver = developer->resolver;
    DenoiserChoice denoiser = denoiser_in_use(developer);
    if (developer->keeps_histories) {
        resolver_swap_histories(resolver);
        bool ok = resolver_denoise(resolver, developer->renderer, denoiser, error);
        resolver_swap_histories(resolver);
        if (!ok)
            return false;
    } else {
        resolver_forget(resolver, denoiser);
    }
    return resolver_denoise(resolver, developer->renderer, denoiser, error);
}

static bool built_in_denoise(const Developer *developer, Picture *picture, Error *error) {
    if (developer->film_on_device)
        return develop_denoise(developer, error) &&
               resolver_read_denoised(developer->resolver, picture->denoised, error);
    if (picture->denoiser == DENOISER_NEURAL && host_film_pass_set(&picture->film) != PASSES_ALL)
        log_line(LOG_NOTE, "these samples were gathered without --denoise neural, so it has less to go by");
    return tiles_denoise(developer->renderer, developer->compute, developer->resolver, picture->denoiser,
                         developer->options->tile_size, &picture->film, recipe_orientation(picture->recipe),
                         picture->denoised, error);
}

bool develop_film(const Developer *developer, Picture *picture, Error *error) {
    const HostFilm *film = &picture->film;
    picture->denoiser = denoiser_in_use(developer);
    if (picture->denoiser != DENOISER_OFF &&
        !(picture->denoised = memory_new(host_film_pixel_count(film), 4 * sizeof(float), error)))
        return false;
    if (picture->denoiser == DENOISER_OIDN && !oidn_denoise(developer->oidn, film, picture->denoised, error))
        return false;
    if (stage_denoises(developer->options) && !built_in_denoise(developer, picture, error))
        return false;
    if (!developer->png)
        return true;
    if (!png_prepare(developer, picture, error))
        return false;
    if (!developer->exposure.given)
        picture->look.exposure = exposure_choose(film->passes[PASS_COLOR], film->width, film->height);
    return resolver_develop(developer->resolver, picture_color(picture), film->width, film->height,
                            &picture->look, picture->rgba, error);
}

bool develop_on_device(const Developer *developer, Picture *picture, Error *error) {
    const Renderer *renderer = developer->renderer;
    Resolver *resolver = developer->resolver;
    if (!png_prepare(developer, picture, error))
        return false;
    picture->denoiser = denoiser_in_use(developer);
    picture->look.denoised = picture->denoiser != DENOISER_OFF;
    return (!picture->look.denoised || develop_denoise(developer, error)) &&
           (developer->exposure.given ||
            resolver_meter(resolver, renderer, &picture->look.exposure, error)) &&
           resolver_draw_pixels(resolver, renderer, &picture->look, picture->rgba, picture->film.width,
                                picture->film.height, error);
}

bool develop_fix_exposure(Developer *developer, const Tiler *tiler, Error *error) {
    enum { SIDE = 192, SAMPLES = 16 };
    if (!developer->png || developer->exposure.given)
        return true;
    RenderSettings small = tiler->settings;
    uint32_t longer = MAX(MAX(small.width, small.height), SIDE);
    small.width = MAX(small.width * SIDE / longer, 1);
    small.height = MAX(small.height * SIDE / longer, 1);
    small.sample_offset = 0;
    small.guides = small.neural = small.adaptive = false;
    developer->exposure.given = true;
    return renderer_restart(tiler->renderer, &tiler->inputs, &small, error) &&
           renderer_trace(tiler->renderer, SAMPLES, error) &&
           resolver_meter(developer->resolver, tiler->renderer, &developer->exposure.value, error);
}
