// The sums that samples gather in, on the device.
#pragma once

#include "compute/launch.h"
#include "render/renderer.h"
#include "shared/resolve.h"
#include "shared/resolve_parameters.h"

typedef float Sum[4];

typedef struct Film {
    Compute *compute;
    uint32_t width, height, block_count;
    PassSet gathered;
    bool has_centre_passes; // they have been traced for this view
    uint32_t samples;       // the fewest in any block
    uint32_t most_samples;
    uint32_t *block_samples;   // valid while the two differ, and after film_count_blocks
    Buffer passes[PASS_COUNT]; // each as its PassStorage says
    Buffer next_color;  // a sweep reads the colour's sums and writes these; film_swap then exchanges the two
    Buffer direct_sums; // of the emission and the background that the camera sees, for the fast denoiser
    Buffer motions;     // 3 floats: from the first sample's hit to its place in the last pose
    Buffer block_sample_buffer;
} Film;

// How many blocks cover a side of this length.
static inline uint32_t blocks_across(uint32_t pixels) {
    return (pixels + BLOCK_SIDE - 1) / BLOCK_SIDE;
}

// Of one pixel on the device.
size_t pass_stored_bytes(Pass pass);
size_t film_bytes_per_pixel(const RenderSettings *settings);

// Leaves the film with no samples. Nothing needs clearing, as a pixel's first sample replaces its sums.
// `moves` says that the scene has a last pose.
bool film_reset(Film *film, uint32_t width, uint32_t height, const RenderSettings *settings, bool moves,
                Error *error);
void film_free(Film *film);

// Ends a sweep.
void film_swap(Film *film);

// Makes block_samples valid. After changing them, call film_take_block_counts.
void film_count_blocks(Film *film);
bool film_take_block_counts(Film *film, Error *error);

FilmInfo film_info(const Film *film);

// Fails unless every pixel has a sample, as kernels that read the film need.
bool film_has_samples(const Film *film, Error *error);

// The arguments for FILM_PARAMETERS.
#define FILM_ARGUMENTS(film)                                                                                 \
    .info = ARG_VALUE(film_info(film)), .block_samples = ARG_BUFFER((film)->block_sample_buffer),            \
    .sums = ARG_BUFFER((film)->passes[PASS_COLOR]), .squares = ARG_BUFFER((film)->passes[PASS_STATISTICS]),  \
    .albedo_sums = ARG_BUFFER((film)->passes[PASS_ALBEDO]),                                                  \
    .normal_sums = ARG_BUFFER((film)->passes[PASS_NORMAL]), .direct_sums = ARG_BUFFER((film)->direct_sums),  \
    .first_hits = ARG_BUFFER((film)->passes[PASS_FIRST_HIT])
