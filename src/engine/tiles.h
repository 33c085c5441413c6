// Moves parts of a film between the host and a renderer, for pictures that do not fit the device.
#pragma once

#include "engine/host_film.h"
#include "resolve/resolver.h"

// A renderer, what it renders, and how that is cut up.
typedef struct Tiler {
    Renderer *renderer;
    RenderInputs inputs;
    RenderSettings settings;
    uint32_t tile_width, tile_height;
    uint64_t picture; // as in RenderSettings, from the first tile until tiler_clear
    HostFilm staging; // one tile's passes
    void **stashes;   // NULL, or for each tile NULL or its stash
    size_t stash_count;
} Tiler;

// Chooses square tiles of `side`, or for 0 the whole picture if it has at most `most_pixels`, else strips.
void tiler_cut(Tiler *tiler, uint32_t side, uint64_t most_pixels);

// Shrinks the tiles onto the grid of blocks, as adaptive sampling needs.
void tiler_align(Tiler *tiler);

size_t tiler_count(const Tiler *tiler);
Region tiler_region(const Tiler *tiler, size_t index);

// Restarts the renderer on a region, holding the film's samples of it.
bool tiler_load(Tiler *tiler, const HostFilm *film, Region region, Error *error);

// Copies these passes of the region that is loaded into the film, which must have them.
bool tiler_store(Tiler *tiler, HostFilm *film, PassSet passes, Region region, Error *error);

// The same two for a tile that must come back bit for bit. It is kept in a stash, which takes as much memory
// as the film again. A tile that has none yet is loaded from the film.
bool tiler_enter(Tiler *tiler, const HostFilm *film, size_t index, Error *error);
bool tiler_leave(Tiler *tiler, size_t index, Error *error);

// Frees the stashes and the staging memory.
void tiler_clear(Tiler *tiler);

// The most pixels of a tile, with room left for the resolver and for the next frame's device scene.
uint64_t tiler_most_pixels(const Compute *compute, const RenderSettings *settings, bool denoised);

// Runs one of a resolver's denoisers over a film, in tiles that overlap. Passes that it lacks count as zero.
// `side` is as in tiler_cut. Only the camera's orientation matters. `soft_alpha` is as in BackdropInfo. The
// renderer loses what it held.
bool tiles_denoise(Renderer *renderer, Compute *compute, Resolver *resolver, DenoiserChoice denoiser,
                   uint32_t side, const HostFilm *film, Camera camera, bool soft_alpha, float *denoised,
                   Error *error);
