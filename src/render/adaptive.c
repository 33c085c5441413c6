// Adaptive sampling. For a given mean squared error, the fewest samples are spent when each block's count is
// proportional to its standard deviation (Neyman allocation).
#include "render/renderer_internal.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

// Every pixel gets this many before its variance is trusted. Later samples come in multiples of the step,
// which keeps Sobol points evenly spread.
enum { SURVEY_SAMPLES = 16, SAMPLE_STEP = 8, MOST_ROUND_SAMPLES = 512 };

// As film_block_variances writes it.
typedef struct BlockNoise {
    float variance, luminance;
} BlockNoise;

static bool read_noise(Renderer *renderer, BlockNoise *blocks, Error *error) {
    Film *film = &renderer->film;
    cl_kernel kernel = renderer->inputs.kernels->all[KERNEL_BLOCK_VARIANCES];
    size_t size = film->block_count * sizeof *blocks;
    film_count_blocks(film);
    return film_take_block_counts(film, error) &&
           buffer_reserve(&renderer->variances, renderer->compute, size, "adaptive sampling", error) &&
           SET_ARGUMENTS(kernel, 0, error, ARG_VALUE(renderer->frame), ARG_VALUE(film->block_count),
                         ARG_BUFFER(film->block_sample_buffer), ARG_BUFFER(film->passes[PASS_COLOR]),
                         ARG_BUFFER(film->passes[PASS_STATISTICS]), ARG_VALUE(renderer->dark),
                         ARG_BUFFER(renderer->variances)) &&
           kernel_launch(renderer->compute, kernel, film->block_count, GROUP_SIZE, error) &&
           buffer_read(&renderer->variances, 0, size, blocks, error);
}

// What counts as dark follows the picture's brightness, so that a threshold means the same at any exposure.
static bool measure_dark(Renderer *renderer, BlockNoise *blocks, Error *error) {
    if (!read_noise(renderer, blocks, error))
        return false;
    double mean = 0.0;
    for (uint32_t block = 0; block < renderer->film.block_count; block++)
        mean += (double)blocks[block].luminance / renderer->film.block_count;
    renderer->dark = mean > 1e-15 ? 0.1f * (float)mean : 1e-16f;
    return true;
}

// A block that has not yet met a rare bright path looks clean, so its neighbours' variance counts too.
static float block_deviation(const Film *film, const BlockNoise *blocks, uint32_t block) {
    uint32_t across = blocks_across(film->width), x = block % across;
    float around = blocks[x > 0 ? block - 1 : block].variance +
                   blocks[x + 1 < across ? block + 1 : block].variance +
                   blocks[block >= across ? block - across : block].variance +
                   blocks[block + across < film->block_count ? block + across : block].variance;
    return sqrtf(0.75f * blocks[block].variance + 0.0625f * around);
}

// Fills in the number of samples that each block still needs for this mean squared error, and returns whether
// any does. A block that falls short gets a fifth extra, so that it need not soon return.
static bool count_needs(const Film *film, const BlockNoise *blocks, double aim, uint32_t sample_limit,
                        uint32_t *needs) {
    double mean_deviation = 0.0;
    for (uint32_t block = 0; block < film->block_count; block++)
        mean_deviation += (double)block_deviation(film, blocks, block) / film->block_count;
    bool any = false;
    for (uint32_t block = 0; block < film->block_count; block++) {
        uint32_t has = film->block_samples[block], room = sample_limit - MIN(has, sample_limit);
        double target = block_deviation(film, blocks, block) * mean_deviation / aim;
        double wanted = target > has ? ceil((1.2 * target - has) / SAMPLE_STEP) * SAMPLE_STEP : 0.0;
        needs[block] = (uint32_t)MIN(wanted, (double)room);
        any |= needs[block] > 0;
    }
    return any;
}

// All blocks of a round get the same power of two: the one that does the most work in a few batches. It comes
// from counts alone, never from timings, so that the render repeats bit for bit.
static uint32_t round_samples(const Renderer *renderer, const uint32_t *needs) {
    uint64_t best = 1, best_work = 0;
    for (uint64_t samples = 1; samples <= MOST_ROUND_SAMPLES; samples *= 2) {
        uint64_t work = 0;
        for (uint32_t block = 0; block < renderer->film.block_count; block++)
            work += needs[block] >= samples ? samples * BLOCK_PIXELS : 0;
        if (work > best_work &&
            (samples <= SAMPLE_STEP || work <= 4 * integrator_most_paths(renderer->compute))) {
            best = samples;
            best_work = work;
        }
    }
    return (uint32_t)best;
}

static bool refine(Renderer *renderer, BlockNoise *blocks, uint32_t *needs, BlockTask *tasks, float noise,
                   uint32_t sample_limit, bool *done, Error *error) {
    const Film *film = &renderer->film;
    if ((renderer->dark == 0.0f && !measure_dark(renderer, blocks, error)) ||
        !read_noise(renderer, blocks, error))
        return false;
    double squared_error = 0.0, goal = (double)noise * noise;
    for (uint32_t block = 0; block < film->block_count; block++) {
        blocks[block].variance = blocks[block].variance >= 0.0f ? MIN(blocks[block].variance, 1e12f) : 0.0f;
        squared_error += (double)blocks[block].variance / film->block_samples[block] / film->block_count;
    }
    renderer->noise = (float)sqrt(squared_error);

    // Aims to halve the squared error, not for the goal at once, so that a render stopped early is even too.
    // Where blocks at their limit keep the error up, the others stop a little past their share of the goal.
    bool needed = false;
    for (double aim = squared_error; !needed && squared_error > goal && aim > 0.8 * goal;) {
        aim = MAX(0.5 * aim, aim > goal ? goal : 0.8 * goal);
        needed = count_needs(film, blocks, aim, sample_limit, needs);
    }
    *done = !needed;
    if (*done)
        return true;
    uint32_t samples = round_samples(renderer, needs), count = 0;
    for (uint32_t block = 0; block < film->block_count; block++)
        if (needs[block] >= samples)
            tasks[count++] = (BlockTask){block, film->block_samples[block]};
    return renderer_trace_tasks(renderer, tasks, count, samples, error);
}

bool renderer_refine(Renderer *renderer, float noise, uint32_t sample_limit, bool *done, Error *error) {
    const Film *film = &renderer->film;
    if (!renderer->inputs.kernels || !renderer->settings.adaptive)
        return FAIL(error, "the film gathers no statistics for adaptive sampling");
    sample_limit =
        MIN(sample_limit, RENDER_MAX_SAMPLES - MIN(renderer->settings.sample_offset, RENDER_MAX_SAMPLES));
    *done = film->samples >= sample_limit && film->samples < 2;
    if (*done)
        return true;
    uint32_t survey = MIN(SURVEY_SAMPLES, sample_limit);
    if (film->most_samples < survey) {
        uint64_t fitting = renderer->batch_paths / BLOCK_PIXELS / film->block_count;
        return renderer_trace(renderer, (uint32_t)MIN(MAX(fitting, 1), survey - film->samples), error);
    }
    BlockNoise *blocks = memory_new(film->block_count, sizeof *blocks, error);
    BlockTask *tasks = blocks ? memory_new(film->block_count, sizeof *tasks, error) : NULL;
    uint32_t *needs = tasks ? memory_new(film->block_count, sizeof *needs, error) : NULL;
    bool ok = needs && refine(renderer, blocks, needs, tasks, noise, sample_limit, done, error);
    free(blocks);
    free(tasks);
    free(needs);
    return ok;
}
