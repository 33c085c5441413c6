// What is learnt about a view, and the photons that follow from it. docs/light-transport.md has the method.
#ifndef SHARED_LEARNING_H
#define SHARED_LEARNING_H

#include "shared/types.h"

// A node of the guide's k-d tree. Its axes are a position's three and then a normal's.
typedef struct GuideNode {
    float split;
    u32 link; // the axis or GUIDE_LEAF, and above GUIDE_AXIS_BITS the first of two children, or the cell
} GuideNode;
ASSERT_SIZE(GuideNode, 8);

enum { GUIDE_AXES = 6, GUIDE_LEAF = 7, GUIDE_AXIS_BITS = 3 };

// Directions are binned on a square octahedral map.
enum { HISTOGRAM_SIDE = 32, HISTOGRAM_BINS = HISTOGRAM_SIDE * HISTOGRAM_SIDE };

// The light tree's first levels part it into clusters.
enum { CLUSTER_LEVELS = 4, CLUSTERS = 1 << CLUSTER_LEVELS };

// Where a shadow ray can be aimed. The sky is the environment, by a learnt histogram.
enum LightChoice {
    CHOICE_SKY,
    CHOICE_AREA,
    CHOICE_MAP,
    CHOICE_DIRECTIONAL,
    CHOICE_CLUSTERS,
    LIGHT_CHOICES = CHOICE_CLUSTERS + CLUSTERS
};

// What a cell sums, and remembers from one generation of learning paths to the next.
enum CellSum {
    SUM_VISITS,
    SUM_DIRECT,   // squares of the light that shadow rays found, over the albedo
    SUM_INDIRECT, // the same for scattered rays
    SUM_MEAN,     // the same light, not squared
    SUM_GUIDABLE, // visits that could have been guided
    SUM_NORMAL,   // three components, each plus 1
    SUM_CHOICES = SUM_NORMAL + 3,
    SUM_SCATTER = SUM_CHOICES + LIGHT_CHOICES,
    SUM_SKY = SUM_SCATTER + HISTOGRAM_BINS,
    CELL_SUMS = SUM_SKY + HISTOGRAM_BINS
};

// A GuideCell's size. Cell 0 stands for no cell.
enum { GUIDE_CELL_BYTES = 128 + 4 * (HISTOGRAM_SIDE + HISTOGRAM_BINS) };

// A sum is 64 bits in fixed point, so the order of its terms changes nothing. This is 1.
#define SUM_UNIT 4096.0f

// A cell begins with a share of what the one that it was cut from has summed.
typedef struct CellOrigin {
    u32 parent;
    float share;
} CellOrigin;
ASSERT_SIZE(CellOrigin, 8);

// One of a learning path's vertices, taken at random, and the light that the path found by scattering.
typedef struct PathRecord {
    float point[GUIDE_AXES];
    float light;
    u32 vertices; // of the path; with none, there is no point
} PathRecord;
ASSERT_SIZE(PathRecord, 32);

// A lobe whose GGX width is below this is narrow: photons follow it.
#define NARROW_ALPHA 0.21f

// Photons are aimed at the cells of nested grids, each AIM_GROWTH times as wide as the one before.
enum { AIM_SIDE = 32, AIM_LEVELS = 5, AIM_GROWTH = 4, AIM_LEVEL_CELLS = AIM_SIDE * AIM_SIDE * AIM_SIDE };
enum { AIM_CELLS = AIM_LEVELS * AIM_LEVEL_CELLS };

typedef struct AimGrid {
    float center[3];
    float cell_size; // in the first level
} AimGrid;

// What learning paths sum for caustics: for each cell of the aim, the weight of the paths that a narrow lobe
// turned there, and the light of the photons that began there; then that light's squares, binned by the
// binary logarithm of the photon's advantage.
enum { ADVANTAGE_BINS = 24, ADVANTAGE_ONE = 6 };
enum {
    AIM_SUM_VISITS = 0,
    AIM_SUM_LIGHT = AIM_CELLS,
    AIM_SUM_SQUARES = 2 * AIM_CELLS,
    AIM_SUMS = AIM_SUM_SQUARES + ADVANTAGE_BINS
};

typedef struct ALIGNED_16 Photon {
    float light[3]; // flux, over the cosine at which it arrived
    u32 key;        // of its cell
    u32 direction;  // towards where it came from; octahedral
    u32 normal;     // of the face, on that side; likewise
    float density;  // as in caster_density
    u32 history;    // from the lowest bit: 5 of its scatterings, 9 of its wavelength or 0, and its aim cell
} Photon;
ASSERT_SIZE(Photon, 32);

// A slot counts the photons that land in it, and keeps one: the largest word of random bits over its ticket.
typedef struct PhotonSlot {
    u32 count, kept;
} PhotonSlot;

enum { BUCKET_SLOTS = 4, PHOTON_INDEX_BITS = 20, MOST_PHOTONS = 1 << PHOTON_INDEX_BITS };

// A map of photons. Its cells are cubes that grow with their distance from the eye.
typedef struct PhotonMapInfo {
    u32 count; // that were sent; 0 for no map
    u32 bucket_mask, seed;
    u32 wavelength_bins; // in which a photon and a path count as having the same one
    float per_sample;    // of `count`, since several samples may share the map
    float cell_size;     // at the distance `nearest`, and below it
    float nearest;
    float shift[4]; // of the cells along the axes, and of the steps in their size; from 0 to 1
    AimGrid aim;
} PhotonMapInfo;
ASSERT_SIZE(PhotonMapInfo, 60);

#endif
