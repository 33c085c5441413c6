#include "render/learning/aim.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FITTED_RECORDS = 1024 };

// The shares of the photons that go where paths have been, and that go anywhere at all. The rest go where
// photons have been of use.
static const float VISITED_SHARE = 0.25f, BLIND_SHARE = 0.05f;

// A cell gives this share of its weight to each cell beside it, in which a caster's edge may lie unseen.
static const float SPREAD = 0.04f;

static float quantile(float *values, size_t count, double share) {
    floats_sort(values, count);
    return values[(size_t)(share * (double)count)];
}

bool aim_grid_fit(const PathRecord *records, size_t count, AimGrid *grid, Error *error) {
    *grid = (AimGrid){0};
    count = MIN(count, MOST_FITTED_RECORDS);
    float *values = memory_new(count, sizeof *values, error);
    for (int axis = 0; values && count && axis < 3; axis++) {
        for (size_t i = 0; i < count; i++)
            values[i] = records[i].point[axis];
        grid->center[axis] = quantile(values, count, 0.5);
    }
    for (size_t i = 0; values && i < count; i++) {
        values[i] = 0;
        for (int axis = 0; axis < 3; axis++)
            values[i] = fmaxf(values[i], fabsf(records[i].point[axis] - grid->center[axis]));
    }
    if (values && count)
        grid->cell_size = 1.5f * quantile(values, count, 0.75) / (0.5f * AIM_SIDE);
    for (int axis = 0; axis < 3; axis++) // so that no floor lies on the cells' faces
        grid->center[axis] += 0.381966f * grid->cell_size;
    bool ok = values;
    free(values);
    return ok;
}

typedef struct Place {
    int level, along[3];
} Place;

static Place place_of(uint32_t cell) {
    return (Place){(int)(cell / AIM_LEVEL_CELLS),
                   {(int)(cell % AIM_SIDE), (int)(cell / AIM_SIDE % AIM_SIDE),
                    (int)(cell / (AIM_SIDE * AIM_SIDE) % AIM_SIDE)}};
}

// Whether a finer level lies there instead.
static bool place_is_covered(Place place) {
    bool covered = place.level > 0;
    for (int axis = 0; axis < 3; axis++)
        covered &= abs(2 * place.along[axis] + 1 - AIM_SIDE) < AIM_SIDE / AIM_GROWTH;
    return covered;
}

static void weight_spread(float *weights, uint32_t cell, float weight) {
    Place center = place_of(cell);
    for (int beside = 0; beside < 27; beside++) {
        Place place = center;
        bool inside = true;
        for (int axis = 0, steps = beside; axis < 3; axis++, steps /= 3) {
            place.along[axis] += steps % 3 - 1;
            inside &= place.along[axis] >= 0 && place.along[axis] < AIM_SIDE;
        }
        uint32_t other = ((place.level * AIM_SIDE + place.along[2]) * AIM_SIDE + place.along[1]) * AIM_SIDE +
                         place.along[0];
        if (inside && !place_is_covered(place))
            weights[other] += other == cell ? weight : SPREAD * weight;
    }
}

// Roots keep a few lucky paths from taking all the photons.
static bool weights_add(float *weights, const uint64_t *sums, float share) {
    double total = 0;
    for (uint32_t cell = 0; cell < AIM_CELLS; cell++)
        total += sums[cell] ? pow((double)sums[cell], 0.75) : 0;
    for (uint32_t cell = 0; cell < AIM_CELLS; cell++)
        if (sums[cell])
            weight_spread(weights, cell, (float)(share * pow((double)sums[cell], 0.75) / total));
    return total > 0;
}

uint32_t *aims_create(const uint64_t *sums, Error *error) {
    float *weights = memory_new(AIM_CELLS, sizeof *weights, error);
    uint32_t *aims = weights ? memory_new(AIM_CELLS + 1, sizeof *aims, error) : NULL;
    if (aims) {
        bool used = weights_add(weights, sums + AIM_SUM_LIGHT, 1 - VISITED_SHARE);
        weights_add(weights, sums + AIM_SUM_VISITS, used ? VISITED_SHARE : 1);
        double total = 0, sum = 0;
        for (uint32_t cell = 0; cell < AIM_CELLS; cell++) {
            // Each level gets half as many as the one before.
            float blind = BLIND_SHARE / (float)(AIM_LEVEL_CELLS << cell / AIM_LEVEL_CELLS);
            total += weights[cell] += place_is_covered(place_of(cell)) ? 0 : blind;
        }
        for (uint32_t cell = 0; cell < AIM_CELLS; cell++) {
            sum += weights[cell];
            aims[cell + 1] = (uint32_t)(sum / total * NONE);
        }
    }
    free(weights);
    return aims;
}
