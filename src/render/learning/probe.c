#include "render/learning/probe.h"

#include "base/memory.h"
#include "base/sort.h"
#include "render/renderer_internal.h"

#include <math.h>
#include <stdlib.h>

// A probe has a pixel for each path of the first generation.
enum { MOST_BLOCKS = FIRST_GENERATION_PATHS / BLOCK_PIXELS, SAMPLES = 4 };

// No sample counts for more than this many times the brightness around it, so no firefly decides alone.
static const double BRIGHTEST = 200;

typedef struct Blocks {
    uint32_t count;
    BlockTask tasks[MOST_BLOCKS];
    float lights[MOST_BLOCKS][SAMPLES][BLOCK_PIXELS][4]; // as batch_slot numbers them
} Blocks;

static double light_of(const float light[4]) {
    double mean = ((double)light[0] + light[1] + light[2]) / 3;
    return isfinite(mean) ? mean : 0;
}

static bool pixel_is_inside(const Frame *frame, uint32_t block, int pixel) {
    uint32_t across = blocks_across(frame->width);
    return block % across * BLOCK_SIDE + pixel % BLOCK_SIDE < frame->width &&
           block / across * BLOCK_SIDE + pixel / BLOCK_SIDE < frame->height;
}

// Returns the number of pixels that were probed.
static double variance_measure(const Frame *frame, const Blocks *blocks, double *variance) {
    double means[MOST_BLOCKS] = {0}, sorted[MOST_BLOCKS], pixels = 0, sum = 0;
    for (uint32_t block = 0; block < blocks->count; block++) {
        double count = 0;
        for (int pixel = 0; pixel < BLOCK_PIXELS; pixel++)
            for (int i = 0; i < SAMPLES && pixel_is_inside(frame, blocks->tasks[block].block, pixel);
                 i++, count++)
                means[block] += light_of(blocks->lights[block][i][pixel]);
        sorted[block] = means[block] /= count;
        pixels += count / SAMPLES;
    }
    doubles_sort(sorted, blocks->count);
    for (uint32_t block = 0; block < blocks->count; block++) {
        double around = 0.5 * (means[block] + sorted[blocks->count * 2 / 3]);
        for (int pixel = 0; around > 0 && pixel < BLOCK_PIXELS; pixel++) {
            double total = 0, squares = 0;
            for (int i = 0; i < SAMPLES && pixel_is_inside(frame, blocks->tasks[block].block, pixel); i++) {
                double light = fmin(light_of(blocks->lights[block][i][pixel]) / around, BRIGHTEST);
                total += light;
                squares += light * light;
            }
            sum += (squares - total * total / SAMPLES) / (SAMPLES - 1);
        }
    }
    *variance = sum / pixels;
    return pixels;
}

static bool blocks_trace(Renderer *renderer, Blocks *blocks, Error *error) {
    uint32_t across = blocks_across(renderer->frame.width), down = blocks_across(renderer->frame.height);
    blocks->count = MAX(renderer->learning_paths / BLOCK_PIXELS, 1);
    for (uint32_t i = 0; i < blocks->count; i++) { // a Fibonacci lattice
        uint32_t row = (2 * i + 1) * down / (2 * blocks->count);
        blocks->tasks[i] =
            (BlockTask){row * across + (uint32_t)(fmod(0.5 + 0.618034 * i, 1.0) * across), i * SAMPLES};
    }
    Batch batch = {.count = blocks->count, .listed = true, .samples = SAMPLES};
    return buffer_reserve(&renderer->tasks, renderer->compute, sizeof blocks->tasks, "the list of blocks",
                          error) &&
           buffer_write(&renderer->tasks, 0, sizeof blocks->tasks, blocks->tasks, error) &&
           integrator_trace(renderer, &batch, blocks->lights, error);
}

bool noise_probe_run(Renderer *renderer, NoiseProbe *probe, Error *error) {
    Blocks *blocks = memory_new(1, sizeof *blocks, error);
    uint64_t earlier_rays = renderer->rays;
    bool ok = blocks && blocks_trace(renderer, blocks, error);
    if (ok)
        probe->rays = (double)(renderer->rays - earlier_rays) /
                      (SAMPLES * variance_measure(&renderer->frame, blocks, &probe->variance));
    free(blocks);
    return ok;
}
