#include "scene/origin.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SAMPLES = 256 };

// Sorts the numbers.
static double quantile(double *numbers, size_t count, double share) {
    doubles_sort(numbers, count);
    return numbers[(size_t)(share * (double)count)];
}

static double point_reach(const double point[3]) {
    return fmax(fabs(point[0]), fmax(fabs(point[1]), fabs(point[2])));
}

// Quantiles, since a survey often has a few points at zero.
void origin_choose(const double *points, size_t count, double origin[3]) {
    const double *samples[MOST_SAMPLES];
    size_t wanted = MIN(count, MOST_SAMPLES), taken = 0;
    for (size_t i = 0; i < wanted; i++) {
        const double *point = points + 3 * (i * count / wanted);
        if (fabs(point[0]) + fabs(point[1]) + fabs(point[2]) < SCENE_LARGEST_COORDINATE)
            samples[taken++] = point;
    }
    memset(origin, 0, 3 * sizeof *origin);
    if (!taken)
        return;
    double numbers[MOST_SAMPLES], middle[3];
    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < taken; i++)
            numbers[i] = samples[i][axis];
        middle[axis] = quantile(numbers, taken, 0.5);
    }
    for (size_t i = 0; i < taken; i++)
        numbers[i] = point_reach(
            (double[]){samples[i][0] - middle[0], samples[i][1] - middle[1], samples[i][2] - middle[2]});
    double spread = quantile(numbers, taken, 0.75), reach = point_reach(middle);
    if (reach <= spread * (reach < FAR_COORDINATE ? 4096 : 64) || (!spread && reach < FAR_COORDINATE))
        return;
    double step = spread ? exp2(ceil(log2(spread)) + 2) : 1;
    for (int axis = 0; axis < 3; axis++)
        origin[axis] = step * round(middle[axis] / step) + 0.0;
}

void node_place(Node *node, const double translation[3], float rounded[3]) {
    for (int i = 0; i < 3; i++) {
        bool fits = fabs(translation[i]) < SCENE_LARGEST_COORDINATE;
        rounded[i] = fits ? (float)translation[i] : SCENE_LARGEST_COORDINATE;
        node->shift[i] = fits ? translation[i] - rounded[i] : 0;
    }
}
