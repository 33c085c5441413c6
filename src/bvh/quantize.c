#include "bvh/quantize.h"

#include "base/memory.h"

// In grid steps. A little over the promised 1/64, for the rounding here.
static const double MARGIN = 1.0 / 62;

static float round_down(double value) {
    float nearest = (float)value;
    return nearest <= value ? nearest : nextafterf(nearest, -INFINITY);
}

void bvh_node_quantize(BvhNode *node, const Box *boxes, int count) {
    Box all = boxes[0];
    for (int i = 1; i < count; i++)
        all = box_union(all, boxes[i]);
    Lanes size = all.max - all.min;
    double longest = MAX(size[0], MAX(size[1], size[2]));
    uint32_t *lows[3] = {&node->low_x, &node->low_y, &node->low_z};
    uint32_t *highs[3] = {&node->high_x, &node->high_y, &node->high_z};
    for (int axis = 0; axis < 3; axis++) {
        double min = all.min[axis], max = all.max[axis];
        // A flat box still needs a step that its size and place do not round away.
        double least_step = longest * 0x1p-20 + fabs(min) * 0x1p-26 + 1e-30;
        double step = MAX((max - min) / 255, least_step);
        float origin = round_down(min - 2 * MARGIN * step);
        float scale = (float)MAX(step, (max - origin) / (255 - 2 * MARGIN));
        double steps_per_unit = 1.0 / scale;
        uint32_t low = 0, high = 0;
        for (int i = 0; i < 4; i++) {
            uint32_t first = 255, last = 0;
            if (i < count) {
                first = (uint32_t)(((double)boxes[i].min[axis] - origin) * steps_per_unit - MARGIN);
                last = (uint32_t)(((double)boxes[i].max[axis] - origin) * steps_per_unit + MARGIN) + 1;
            }
            low |= first << 8 * i;
            high |= last << 8 * i;
        }
        node->origin[axis] = origin;
        node->scale[axis] = scale;
        *lows[axis] = low;
        *highs[axis] = high;
    }
}
