// The guide: a k-d tree of cells that each know which way light comes from, and how much.
#ifndef INTEGRATOR_GUIDE_CL
#define INTEGRATOR_GUIDE_CL

#include "geometry/scene.cl"
#include "integrator/sampler.cl"

// Cumulative chances, up to HISTOGRAM_TOTAL: at the end of each row, and of each bin. No bin has none.
typedef struct Histogram {
    ushort rows[HISTOGRAM_SIDE], bins[HISTOGRAM_BINS];
} Histogram;

enum { HISTOGRAM_TOTAL = 0xffff };

// The two-way choices that lead to a light. The tree's are numbered as in a heap, from SPLIT_TREE + 1.
enum LightSplit { SPLIT_SKY, SPLIT_AREA, SPLIT_NEAR, SPLIT_MAP, SPLIT_TREE = SPLIT_MAP };
enum { LIGHT_SPLITS = SPLIT_TREE + CLUSTERS };

typedef struct GuideCell {
    float direct, indirect;     // root mean squares, as in CellSum
    float normal[3];            // the mean of its faces'
    float mean;                 // of the indirect light
    float scatter_chance;       // of sampling `scatter`, at a Lambertian surface
    float trust;                // the share of a split's chance that is learnt
    float splits[LIGHT_SPLITS]; // the chance of each first way; negative if neither found light
    float padding[5];           // so that no row of a histogram straddles cache lines
    Histogram scatter, sky;
} GuideCell;
ASSERT_SIZE(GuideCell, GUIDE_CELL_BYTES);

INLINE global const GuideCell *guide_cell(const Scene *scene, uint cell) {
    return (global const GuideCell *)scene->guide_cells + cell;
}

// The cell of a point; 0 without a guide.
INLINE uint guide_find(const Scene *scene, float3 position, float3 normal) {
    if (!HAS(GUIDING) || !scene->frame.guided)
        return 0;
    GuideNode node = scene->guide_nodes[0];
    while ((node.link & GUIDE_LEAF) != GUIDE_LEAF) {
        // A choice among one vector's components would become an index into a GPU's slow memory.
        uint axis = node.link & GUIDE_LEAF;
        float first = axis & 1 ? position.y : position.x, second = axis & 1 ? normal.x : position.z;
        float coordinate = axis & 4 ? axis & 1 ? normal.z : normal.y : axis & 2 ? second : first;
        node = scene->guide_nodes[(node.link >> GUIDE_AXIS_BITS) + (coordinate >= node.split)];
    }
    uint cell = node.link >> GUIDE_AXIS_BITS;
    lines_prefetch(guide_cell(scene, cell), 1);
    lines_prefetch(guide_cell(scene, cell)->scatter.rows, 1);
    lines_prefetch(guide_cell(scene, cell)->sky.rows, 1);
    return cell;
}

// The chance of a split's first way, which is `prior` without a guide. What is certain stays so.
INLINE float guide_split(const Scene *scene, uint cell, uint split, float prior) {
    if (!HAS(GUIDING) || !cell || prior <= 0.0f || prior >= 1.0f)
        return prior;
    float learnt = guide_cell(scene, cell)->splits[split];
    return learnt < 0.0f ? prior : mix(prior, learnt, guide_cell(scene, cell)->trust);
}

// The point of the octahedron at a place on the map, whose sides run from 0 to HISTOGRAM_SIDE.
INLINE float3 histogram_point(float2 place) {
    float2 p = place * (2.0f / HISTOGRAM_SIDE) - 1.0f;
    float z = 1.0f - fabs(p.x) - fabs(p.y), fold = GREATER(-z, 0.0f);
    return (float3)(p.x - copysign(fold, p.x), p.y - copysign(fold, p.y), z);
}

INLINE uint histogram_bin(float3 direction) {
    float2 p = direction.xy / (fabs(direction.x) + fabs(direction.y) + fabs(direction.z));
    if (direction.z < 0.0f)
        p = copysign(1.0f - fabs(p.yx), p);
    uint2 place = convert_uint2((float2)(saturate(0.5f * p.x + 0.5f), saturate(0.5f * p.y + 0.5f)) *
                                (HISTOGRAM_SIDE * BELOW_ONE));
    return place.y * HISTOGRAM_SIDE + place.x;
}

// By solid angle. A patch of the map covers its area over the cube of its point's length.
INLINE float histogram_pdf(global const Histogram *histogram, float3 direction) {
    uint bin = histogram_bin(direction);
    float sum = fabs(direction.x) + fabs(direction.y) + fabs(direction.z);
    float chance = (int)histogram->bins[bin] - (bin ? (int)histogram->bins[bin - 1] : 0);
    return chance * (HISTOGRAM_BINS / (4.0f * HISTOGRAM_TOTAL)) / (sum * sum * sum);
}

// Finds where `u` falls among HISTOGRAM_SIDE cumulative chances that lie from *low to *high, and narrows
// those to that entry's. Returns its index, plus how far through it `u` lies.
INLINE float histogram_search(global const ushort *ends, float u, float *low, float *high) {
    float wanted = LESSER(mix(*low, *high, u), *high - 0x1p-7f);
    uint index = 0;
#pragma unroll
    for (uint step = HISTOGRAM_SIDE / 2; step > 0; step /= 2) {
        float end = ends[index + step - 1];
        bool beyond = end <= wanted;
        *low = beyond ? end : *low;
        *high = beyond ? *high : end;
        index += beyond ? step : 0;
    }
    return index + clamp((wanted - *low) / (*high - *low), 1e-4f, 0.9999f);
}

INLINE float3 histogram_sample(global const Histogram *histogram, float2 u) {
    float low = 0.0f, high = HISTOGRAM_TOTAL;
    float down = histogram_search(histogram->rows, u.y, &low, &high);
    float across = histogram_search(histogram->bins + (uint)down * HISTOGRAM_SIDE, u.x, &low, &high);
    return unit(histogram_point((float2)(across, down)));
}

#endif
