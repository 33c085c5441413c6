// A finished picture, and the metadata of its files. It needs neither the device nor the engine.
#pragma once

#include "engine/host_film.h"
#include "image/exr.h"
#include "image/write.h"
#include "resolve/resolver.h"

#include <jansson.h>

typedef struct Picture {
    HostFilm film;   // has no passes where only `rgba` is written
    float *finished; // NULL, or PASS_COLOR after denoising and over the background
    uint8_t *rgba;   // NULL, or the 8-bit pixels of a PNG
    json_t *signature;
    Look look;
    DenoiserChoice denoiser;
    float depth_scale; // as in Settings, like the next two
    uint32_t quality;
    ExrCompression exr_compression;
} Picture;

// Safe on a zeroed picture; leaves it zeroed.
void picture_free(Picture *picture);

// The colours to show: the finished ones, or else the film's.
const float *picture_color(const Picture *picture);

#define NOTE_SETTINGS "pinhole.settings"
#define NOTE_SAMPLE_SET "pinhole.sampleSet"

enum { NOTES_MAX = 8 };

// They hold no dates or timings, so that equal renders give equal files.
typedef struct Notes {
    ImageNote items[NOTES_MAX];
    size_t count;
} Notes;

// Call notes_free whatever the result.
bool notes_create(Notes *notes, const Picture *picture, Error *error);
void notes_free(Notes *notes);
