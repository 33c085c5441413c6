// From gathered samples to a picture that can be written: denoises, exposes and tone maps.
#pragma once

#include "app/destination.h"
#include "app/oidn.h"
#include "app/tiles.h"

typedef struct Developer {
    const Options *options;
    OptionalNumber exposure; // not given: each picture's own
    bool png;                // whether to fill Picture.rgba
    Compute *compute;        // these three are needed for a PNG and for the built-in denoisers
    Resolver *resolver;
    Renderer *renderer;
    bool film_on_device;  // the renderer holds just the film's samples, with all that the denoiser reads
    bool keeps_histories; // the frames of a sequence feed both of the neural denoiser's histories
    Oidn *oidn;           // needed for that denoiser
} Developer;

// Sets all but what needs a device. Call it first of all, as oidn_open asks; close `oidn` afterwards.
bool developer_open(Developer *developer, const Options *options, const Destination *destination,
                    Error *error);

// Denoises the film that is on the device, into the resolver.
bool develop_denoise(const Developer *developer, Error *error);

// Completes a picture whose film has its passes.
bool develop_film(const Developer *developer, Picture *picture, Error *error);

// Fills `rgba` straight from the film on the device, so that only 8-bit pixels leave it.
bool develop_on_device(const Developer *developer, Picture *picture, Error *error);

// Fixes an automatic exposure from a small render of the tiler's view, so that all frames of a sequence get
// the same, whichever process renders them.
bool develop_fix_exposure(Developer *developer, const Tiler *tiler, Error *error);
