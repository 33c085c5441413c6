// A finished picture, and its files. Writing needs no device, so it can run on another thread.
#pragma once

#include "app/headless/host_film.h"
#include "app/options.h"
#include "app/output_name.h"

#include <jansson.h>

typedef struct Picture {
    HostFilm film;   // has no layers where only `rgba` is written
    float *denoised; // NULL, or laid out like LAYER_COLOR
    uint8_t *rgba;   // NULL where there is no PNG
    json_t *recipe;
    Look look;
    Denoiser denoiser;
} Picture;

// What the files of a picture are called.
typedef struct Destination {
    const TextList *outputs;
    uint32_t aovs; // passes that get files of their own beside each PNG and PFM
    bool numbered; // the outputs are patterns
    uint32_t frame;
    bool partial;  // an unfinished frame, which must not pass for a finished one: name_0007.partial.png
    bool only_exr; // for saves along the way
} Destination;

// Safe on a zeroed picture; leaves it zeroed.
void picture_free(Picture *picture);

// The colours to show: denoised, if they were.
const float *picture_color(const Picture *picture);

bool picture_write(const Picture *picture, const Destination *destination, Error *error);

bool destination_has_format(const Destination *destination, OutputFormat format);

// Fails where picture_write would, for want of a folder, a permission or a library.
bool destination_check(const Destination *destination, Error *error);

// Whether all its files are there.
bool destination_exists(const Destination *destination);

void destination_remove(const Destination *destination);
