// From gathered samples to a picture that can be written: denoises, exposes and tone maps.
#pragma once

#include "app/headless/destination.h"
#include "app/headless/oidn.h"
#include "app/headless/tiles.h"

typedef struct Developer {
    const Options *options;
    OptionalNumber exposure; // not given: each picture's own
    bool png;                // whether to fill Picture.rgba
    Resolver *resolver;      // needed for a PNG and for the fast denoiser
    Tiler *tiler;            // needed for the fast denoiser
    bool film_on_device;     // the tiler's renderer holds just the film's samples
    Oidn *oidn;              // needed for that denoiser
} Developer;

// Sets all but the resolver and the tiler. Call it first of all, as oidn_open asks; close `oidn` afterwards.
bool developer_open(Developer *developer, const Options *options, const Destination *destination,
                    Error *error);

// Completes a picture whose film has its layers.
bool develop_film(const Developer *developer, Picture *picture, Error *error);

// Fills `rgba` straight from a renderer that holds the whole picture, so that only 8-bit pixels leave the
// device.
bool develop_on_device(const Developer *developer, const Renderer *renderer, Picture *picture, Error *error);

// Fixes an automatic exposure from a small render of the tiler's view, so that all frames of a sequence get
// the same, whichever process renders them.
bool develop_fix_exposure(Developer *developer, Error *error);
