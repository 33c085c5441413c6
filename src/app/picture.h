// A finished picture.
#pragma once

#include "app/host_film.h"
#include "app/options.h"

#include <jansson.h>

typedef struct Picture {
    HostFilm film;   // has no passes where only `rgba` is written
    float *denoised; // NULL, or laid out like PASS_COLOR
    uint8_t *rgba;   // NULL where there is no PNG
    json_t *recipe;
    Look look;
    DenoiserChoice denoiser;
} Picture;

// Safe on a zeroed picture; leaves it zeroed.
void picture_free(Picture *picture);

// The colours to show: denoised, if they were.
const float *picture_color(const Picture *picture);
