// Fits the guide's cells to what the learning paths have summed.
#ifndef INTEGRATOR_GUIDE_FIT_CL
#define INTEGRATOR_GUIDE_FIT_CL

#include "integrator/guide.cl"

// The most that is ever sampled by what was learnt. The rest bounds the harm of what was missed.
#define MOST_SCATTER_CHANCE 0.8f
#define MOST_TRUST 0.85f

// The bin beside this one. The map's edges fold onto themselves.
INLINE uint bin_beside(uint bin, int right, int down) {
    int last = HISTOGRAM_SIDE - 1, x = bin % HISTOGRAM_SIDE + right, y = bin / HISTOGRAM_SIDE + down;
    if (x < 0 || x > last)
        return (last - y) * HISTOGRAM_SIDE + clamp(x, 0, last);
    return y < 0 || y > last ? clamp(y, 0, last) * HISTOGRAM_SIDE + last - x : y * HISTOGRAM_SIDE + x;
}

// The fewer paths a cell has had, the more of its light a bin takes from those beside it.
INLINE float blur_for(float visits) {
    return clamp(2.5f * HISTOGRAM_BINS / (visits + 1.0f), 0.2f, 0.6f);
}

INLINE float bin_weight(global const float *moments, uint bin, float blur) {
    float around = moments[bin_beside(bin, -1, 0)] + moments[bin_beside(bin, 1, 0)] +
                   moments[bin_beside(bin, 0, -1)] + moments[bin_beside(bin, 0, 1)];
    return mix(moments[bin], 0.25f * around, blur);
}

INLINE float row_weight(global const float *moments, uint row, float blur) {
    float sum = 0.0f;
    for (uint bin = row * HISTOGRAM_SIDE; bin < (row + 1) * HISTOGRAM_SIDE; bin++)
        sum += bin_weight(moments, bin, blur);
    return sum;
}

INLINE float rows_sum(local const float *weights, uint count) {
    float sum = 0.0f;
    for (uint row = 0; row < count; row++)
        sum += weights[row];
    return sum;
}

// `weights` holds row_weight for each of the histogram's rows.
INLINE void row_fit(global Histogram *histogram, global const float *moments, local const float *weights,
                    uint row, float blur) {
    float before = rows_sum(weights, row), total = rows_sum(weights, HISTOGRAM_SIDE), sum = 0.0f;
    for (uint bin = row * HISTOGRAM_SIDE; bin < (row + 1) * HISTOGRAM_SIDE; bin++) {
        sum = fmin(sum + bin_weight(moments, bin, blur), weights[row]);
        float share = total > 0.0f && bin + 1 < HISTOGRAM_BINS ? saturate((before + sum) / total)
                                                               : (bin + 1.0f) * (1.0f / HISTOGRAM_BINS);
        histogram->bins[bin] = histogram->rows[row] =
            (uint)(share * (HISTOGRAM_TOTAL - HISTOGRAM_BINS) + 0.5f) + bin + 1;
    }
}

INLINE float split_fit(float first, float second) {
    return first + second > 0.0f ? first / (first + second) : -1.0f;
}

INLINE void splits_fit(global GuideCell *cell, global const float *moments, bool sees_sky) {
    float weights[2 * CLUSTERS]; // a heap
    for (uint i = 0; i < CLUSTERS; i++)
        weights[CLUSTERS + i] = sqrt(moments[CHOICE_CLUSTERS + i]);
    for (uint i = CLUSTERS - 1; i > 0; i--) {
        weights[i] = weights[2 * i] + weights[2 * i + 1];
        cell->splits[SPLIT_TREE + i] = split_fit(weights[2 * i], weights[2 * i + 1]);
    }
    float map = sqrt(moments[CHOICE_MAP]), directional = sqrt(moments[CHOICE_DIRECTIONAL]);
    float area = sqrt(moments[CHOICE_AREA]), others = weights[1] + map + directional;
    float sky = split_fit(sqrt(moments[CHOICE_SKY]), area + others);
    cell->splits[SPLIT_MAP] = split_fit(map, directional);
    cell->splits[SPLIT_NEAR] = split_fit(weights[1], map + directional);
    cell->splits[SPLIT_AREA] = split_fit(area, others);
    cell->splits[SPLIT_SKY] = !sees_sky ? 0.0f : sky < 0.0f ? 0.5f : clamp(sky, 0.05f, MOST_TRUST);
}

// All of a cell but its histograms.
INLINE void cell_fit(global GuideCell *cell, global const float *own, bool lit, bool sees_sky) {
    float visits = own[SUM_VISITS], guidable = own[SUM_GUIDABLE];
    cell->direct = sqrt(own[SUM_DIRECT] / fmax(visits, 1.0f));
    cell->indirect = sqrt(own[SUM_INDIRECT] / fmax(visits, 1.0f));
    cell->mean = own[SUM_MEAN] / fmax(visits, 1.0f);
    cell->trust = MOST_TRUST * visits / (visits + 100.0f);
    for (uint axis = 0; axis < 3; axis++)
        cell->normal[axis] = own[SUM_NORMAL + axis] / fmax(visits, 1e-3f) - 1.0f;
    cell->scatter_chance = lit ? MOST_SCATTER_CHANCE * guidable / (guidable + 200.0f) : 0.0f;
    splits_fit(cell, own + SUM_CHOICES, sees_sky);
}

// One group a cell. Its moments are a share of its parent's, plus its own sums. Spare groups idle rather than
// return, since PoCL 7.1 miscompiles these loops after a barrier that a branch can skip.
kernel void guide_fit(DECLARE(GUIDE_FIT_PARAMETERS)) {
    local float weights[2][HISTOGRAM_SIDE]; // of the rows of `scatter` and of `sky`
    uint index = min((uint)get_group_id(0), cell_count - 1), items = get_local_size(0);
    uint item = get_group_id(0) < cell_count ? get_local_id(0) : CELL_SUMS;
    if (get_global_id(0) == 0)
        watchdog->finished = 1;
    CellOrigin origin = origins[index];
    global float *own = moments + index * CELL_SUMS;
    for (uint i = item; i < CELL_SUMS; i += items) {
        uint2 sum = cell_sums[index * CELL_SUMS + i];
        float former = origin.share > 0.0f ? former_moments[origin.parent * CELL_SUMS + i] : 0.0f;
        own[i] = (sum.y * 0x1p32f + sum.x) * (1.0f / SUM_UNIT) + origin.share * former;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    float blur = blur_for(own[SUM_VISITS]);
    for (uint i = item; i < 2 * HISTOGRAM_SIDE; i += items)
        weights[i % 2][i / 2] = row_weight(own + (i % 2 ? SUM_SKY : SUM_SCATTER), i / 2, blur);
    barrier(CLK_LOCAL_MEM_FENCE);
    global GuideCell *cell = (global GuideCell *)cells + index;
    for (uint i = item; i < 2 * HISTOGRAM_SIDE; i += items)
        row_fit(i % 2 ? &cell->sky : &cell->scatter, own + (i % 2 ? SUM_SKY : SUM_SCATTER), weights[i % 2],
                i / 2, blur);
    if (item == 0)
        cell_fit(cell, own, rows_sum(weights[0], HISTOGRAM_SIDE) > 0.0f,
                 rows_sum(weights[1], HISTOGRAM_SIDE) > 0.0f);
}

#endif
