// The one table of passes: the pictures that a render can give, and those that the denoisers read.
#pragma once

#include "shared/passes.h"

#include <stddef.h>
#include <stdint.h>

typedef enum Pass {
    PASS_COLOR,      // linear radiance, premultiplied, and alpha
    PASS_ALBEDO,     // seen through mirrors and smooth glass
    PASS_NORMAL,     // in world space, seen likewise; a mean, so it is shorter than 1 at edges
    PASS_DEPTH,      // of the surface at the pixel's centre, along the view; 0 for the background
    PASS_ID,         // that surface's index in Scene.instances, plus 1; 0 for the background
    PASS_MATERIAL,   // its index in Scene.materials, plus 1; 0 for the background
    PASS_FIRST_HIT,  // the depth and the id of what the pixel's first sample hit, for the denoisers
    PASS_STATISTICS, // the pixel's sample count, and the mean of its squared luminance
    PASS_INDIRECT,   // the colour's indirect part (see PathStage), and the mean of its squared luminance
    PASS_SURFACE,    // the roughness behind PASS_ALBEDO; the first hit's cosine to the view, and its share of
                     // specular light; the share of samples that saw an emitter or the environment
    PASS_BOUNCE,     // the first bounce's direction times the indirect luminance, and its closeness
    PASS_COUNT
} Pass;

// The passes of a group are made together.
typedef enum PassGroup {
    PASS_GROUP_COLOR,      // always
    PASS_GROUP_GUIDES,     // with RenderSettings.guides
    PASS_GROUP_STATISTICS, // with RenderSettings.adaptive or .guides
    PASS_GROUP_NEURAL,     // with RenderSettings.neural
    // When they are read, by one ray through the centres of the pixel and of the lens. They are never
    // restored. That ray sees a blended surface where its alpha is 0.5 or more, and passes through it
    // elsewhere.
    PASS_GROUP_CENTRE,
} PassGroup;

// How the parts of a split render are combined.
typedef enum PassMerge {
    PASS_MERGE_MEAN,  // weighted by their samples
    PASS_MERGE_FIRST, // the part with the first sample counts
} PassMerge;

// How a PNG shows the pass. docs/rendering.md gives each encoding.
typedef enum PassEncoding {
    PASS_ENCODING_NONE, // it has no file of its own, and --aov does not offer it
    PASS_ENCODING_SRGB,
    PASS_ENCODING_DIRECTION,
    PASS_ENCODING_DISTANCE,
    PASS_ENCODING_ID,
} PassEncoding;

enum { PASS_MAX_CHANNELS = 4 };

typedef struct PassInfo {
    const char *name;                        // in --aov, in file names and in the library
    const char *channels[PASS_MAX_CHANNELS]; // in an EXR; a pixel has one float for each
    PassGroup group;
    PassMerge merge;
    PassEncoding encoding;
    PassStorage storage;
} PassInfo;

extern const PassInfo PASSES[PASS_COUNT];

unsigned pass_channels(Pass pass);

// Has the bit 1 << Pass for each member.
typedef uint32_t PassSet;

PassSet passes_in(PassGroup group);

#define PASSES_COLOR passes_in(PASS_GROUP_COLOR)
#define PASSES_GUIDES passes_in(PASS_GROUP_GUIDES)
#define PASSES_STATISTICS passes_in(PASS_GROUP_STATISTICS)
#define PASSES_NEURAL passes_in(PASS_GROUP_NEURAL)
#define PASSES_CENTRE passes_in(PASS_GROUP_CENTRE)

// All that samples gather in, which is what the neural denoiser reads.
#define PASSES_ALL (PASSES_COLOR | PASSES_GUIDES | PASSES_STATISTICS | PASSES_NEURAL)

size_t passes_pixel_bytes(PassSet passes);
