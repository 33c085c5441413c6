// A whole picture's passes in host memory, laid out as renderer_read gives them.
#pragma once

#include "engine/sample_set.h"
#include "render/renderer.h"

typedef struct HostFilm {
    uint32_t width, height;
    float *passes[PASS_COUNT]; // NULL where absent
    SampleSet samples;
    Delivery *delivery; // NULL, or of passes from the device: call delivery_wait before reading them
} HostFilm;

size_t host_film_pixel_count(const HostFilm *film);
PassSet host_film_pass_set(const HostFilm *film);

// Adds, zeroed, those of `passes` that the film lacks.
bool host_film_allocate(HostFilm *film, PassSet passes, Error *error);

// Moves those of `passes` that the film lacks over from `spare`, if that has as many pixels.
void host_film_take(HostFilm *film, HostFilm *spare, PassSet passes);

// Frees all passes but `kept`, once none is on its way.
void host_film_keep(HostFilm *film, PassSet kept);

// Safe on a zeroed film; leaves it zeroed.
void host_film_free(HostFilm *film);

bool host_film_copy(const HostFilm *film, HostFilm *copy, Error *error);

// Where the film has depths but not the denoisers' PASS_FIRST_HIT, as in an EXR of format 1, they stand in.
bool host_film_supply_first_hits(HostFilm *film, Error *error);

// Copies the pixels of `region` in one picture to (x, y) in another.
void pixels_copy(const float *from, uint32_t from_width, Region region, float *to, uint32_t to_width,
                 uint32_t x, uint32_t y, unsigned channels);

// Adds a part of the same size, weighting each by its samples. Passes that either lacks are dropped.
bool host_film_merge(HostFilm *film, const HostFilm *part, Error *error);
