// A whole picture's layers in host memory, laid out as renderer_read gives them.
#pragma once

#include "app/headless/sample_set.h"
#include "render/renderer.h"

// Sets of layers have the bit 1 << Layer for each.
enum {
    LAYERS_COLOR = 1 << LAYER_COLOR,
    LAYERS_GUIDES = 1 << LAYER_ALBEDO | 1 << LAYER_NORMAL | 1 << LAYER_DEPTH | 1 << LAYER_ID,
    LAYERS_STATISTICS = 1 << LAYER_STATISTICS,
    LAYERS_NEURAL =
        1 << LAYER_INDIRECT | 1 << LAYER_SURFACE | 1 << LAYER_BOUNCE, // which only that denoiser reads
    LAYERS_ALL = (1 << LAYER_COUNT) - 1,
};

size_t layers_pixel_bytes(uint32_t layers);

typedef struct HostFilm {
    uint32_t width, height;
    float *layers[LAYER_COUNT]; // NULL where absent
    SampleSet samples;
} HostFilm;

size_t host_film_pixel_count(const HostFilm *film);
uint32_t host_film_layer_set(const HostFilm *film);

// Adds, zeroed, those of `layers` that the film lacks.
bool host_film_allocate(HostFilm *film, uint32_t layers, Error *error);

// Frees all layers but `kept`.
void host_film_keep(HostFilm *film, uint32_t kept);

// Safe on a zeroed film; leaves it zeroed.
void host_film_free(HostFilm *film);

bool host_film_copy(const HostFilm *film, HostFilm *copy, Error *error);

// Copies the pixels of `region` in one picture to (x, y) in another.
void pixels_copy(const float *from, uint32_t from_width, Region region, float *to, uint32_t to_width,
                 uint32_t x, uint32_t y, unsigned channels);

// Adds a part of the same size, weighting each by its samples. Layers that either lacks are dropped.
bool host_film_merge(HostFilm *film, const HostFilm *part, Error *error);
