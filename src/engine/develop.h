// From gathered samples to a picture that can be written: denoises, exposes and tone maps.
#pragma once

#include "engine/oidn.h"
#include "engine/picture.h"
#include "engine/render.h"

typedef struct Developer {
    Engine *engine;
    bool shows;              // it fills Picture.rgba, for which the engine needs TOOL_RESOLVER
    bool keeps_histories;    // the frames of a sequence feed both of the neural denoiser's histories
    OptionalNumber exposure; // if given, it stands in for an automatic one
    bool has_white;          // likewise the next, for an automatic white balance
    float white[3];
    bool noted_darkness;
    Oidn *oidn; // opened when it is first needed
} Developer;

void developer_free(Developer *developer);

// Whether the device can make 8-bit pixels from the render's film, so that render_read is not needed for
// them.
bool develop_needs_only_device(const Render *render);

// Moves the render's film into a zeroed picture, and completes that. `merged`
// says that the film has taken in samples that the device does not hold. Whatever the result, the caller
// frees the picture.
bool develop_render(Developer *developer, Render *render, bool merged, Picture *picture, Error *error);

// Completes a picture that has its film and its signature.
bool develop_film(Developer *developer, Picture *picture, Error *error);

// Denoises the film that is on the device, into the resolver.
bool develop_denoise(const Developer *developer, Error *error);

// Fixes an automatic exposure and white balance from a small render of the engine's view, so that all frames
// of a sequence get the same, whichever process renders them.
bool develop_fix_look(Developer *developer, Error *error);
