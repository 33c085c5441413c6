#include "app/headless/develop.h"

#include "base/memory.h"
#include "render/exposure.h"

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

// A film that has stayed on the device has more to guide the filter than one that is loaded from the host.
static bool fast_denoise(const Developer *developer, Picture *picture, Error *error) {
    Resolver *resolver = developer->resolver;
    if (!developer->film_on_device)
        return tiler_denoise(developer->tiler, resolver, &picture->film, picture->denoised, error);
    resolver_forget(resolver);
    return resolver_denoise(resolver, developer->tiler->renderer, error) &&
           resolver_read_denoised(resolver, picture->denoised, error);
}

bool develop_film(const Developer *developer, Picture *picture, Error *error) {
    const HostFilm *film = &picture->film;
    picture->denoiser = developer->options->denoiser;
    if (picture->denoiser != DENOISER_OFF &&
        !(picture->denoised = memory_new(host_film_pixel_count(film), 4 * sizeof(float), error)))
        return false;
    if (picture->denoiser == DENOISER_OIDN && !oidn_denoise(developer->oidn, film, picture->denoised, error))
        return false;
    if (picture->denoiser == DENOISER_FAST && !fast_denoise(developer, picture, error))
        return false;
    if (!developer->png)
        return true;
    if (!png_prepare(developer, picture, error))
        return false;
    if (!developer->exposure.given)
        picture->look.exposure = exposure_choose(film->layers[LAYER_COLOR], film->width, film->height);
    return resolver_develop(developer->resolver, picture_color(picture), film->width, film->height,
                            &picture->look, picture->rgba, error);
}

bool develop_on_device(const Developer *developer, const Renderer *renderer, Picture *picture, Error *error) {
    Resolver *resolver = developer->resolver;
    if (!png_prepare(developer, picture, error))
        return false;
    picture->denoiser = developer->options->denoiser;
    picture->look.denoised = picture->denoiser == DENOISER_FAST;
    resolver_forget(resolver);
    return (!picture->look.denoised || resolver_denoise(resolver, renderer, error)) &&
           (developer->exposure.given ||
            resolver_meter(resolver, renderer, &picture->look.exposure, error)) &&
           resolver_draw_pixels(resolver, renderer, &picture->look, picture->rgba, picture->film.width,
                                picture->film.height, error);
}

bool develop_fix_exposure(Developer *developer, Error *error) {
    enum { SIDE = 192, SAMPLES = 16 };
    if (!developer->png || developer->exposure.given)
        return true;
    const Tiler *tiler = developer->tiler;
    RenderSettings small = tiler->settings;
    uint32_t longer = MAX(MAX(small.width, small.height), SIDE);
    small.width = MAX(small.width * SIDE / longer, 1);
    small.height = MAX(small.height * SIDE / longer, 1);
    small.sample_offset = 0;
    small.guides = small.adaptive = false;
    developer->exposure.given = true;
    return renderer_restart(tiler->renderer, &tiler->inputs, &small, error) &&
           renderer_trace(tiler->renderer, SAMPLES, error) &&
           resolver_meter(developer->resolver, tiler->renderer, &developer->exposure.value, error);
}
