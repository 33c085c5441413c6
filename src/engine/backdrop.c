#include "engine/backdrop.h"

#include "base/memory.h"
#include "engine/signature.h"
#include "shared/features.h"

#include <string.h>

bool backdrop_needs_alpha(const Settings *settings) {
    return settings->transparent || settings->background.given;
}

static bool has_soft_alpha(const Settings *settings, const Assets *assets) {
    enum { SOFT_FEATURES = FEATURE_THIN_TRANSMISSION | FEATURE_VOLUME | FEATURE_SHADOW_CATCHER };
    return settings->background.given || (settings->transparent && !assets->keeps_hard_alpha &&
                                          device_scene_held_features(assets->device_scene) & SOFT_FEATURES);
}

BackdropInfo backdrop_info(const Settings *settings, const Assets *assets) {
    BackdropInfo info = {.soft_alpha = has_soft_alpha(settings, assets),
                         .real_ground = settings->ground_color.given && !settings->transparent,
                         .color = {1, 1, 1},
                         .shadow_reach = settings->shadow_length.value * assets->scene.ground.radius};
    if (settings->background.given)
        memcpy(info.color, settings->background.value, sizeof info.color);
    return info;
}

static Backing backing_create(bool soft_alpha, bool transparent, OptionalVector background) {
    Backing backing = {.soft_alpha = soft_alpha, .filled = background.given && !transparent};
    memcpy(backing.color, background.value, sizeof backing.color);
    return backing;
}

Backing backing_of_render(const Settings *settings, const Assets *assets) {
    return backing_create(has_soft_alpha(settings, assets), settings->transparent, settings->background);
}

Backing backing_of_signature(const json_t *signature) {
    return backing_create(signature_has_soft_alpha(signature), signature_is_transparent(signature),
                          signature_background(signature));
}

bool picture_lay_over_background(Picture *picture, Error *error) {
    Backing backing = backing_of_signature(picture->signature);
    size_t count = host_film_pixel_count(&picture->film);
    const float *film = picture->film.passes[PASS_COLOR];
    if (!backing.filled || !film)
        return true;
    if (!delivery_wait(picture->film.delivery, error))
        return false;
    if (!picture->finished && !(picture->finished = memory_copy(film, count, 4 * sizeof(float), error)))
        return false;
    for (float *pixel = picture->finished; pixel < picture->finished + 4 * count; pixel += 4) {
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] += (1 - pixel[3]) * backing.color[channel];
        pixel[3] = 1;
    }
    return true;
}
