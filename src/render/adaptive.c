// Adaptive sampling. For a given mean squared error, the fewest samples are spent when each block's count is
// proportional to its standard deviation (Neyman allocation).
#include "render/renderer_internal.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

// Every pixel gets this many before its variance is trusted. Later samples come in multiples of the step,
// which keeps Sobol points evenly spread.
enum { SURVEY_SAMPLES = 16, SAMPLE_STEP = 8 };

static bool read_variances(Renderer *renderer, float *variances, Error *error) {
    Film *film = &renderer->film;
    cl_kernel kernel = renderer->inputs.tracer->kernels[KERNEL_BLOCK_VARIANCES];
    size_t size = film->block_count * sizeof *variances;
    film_count_blocks(film);
    return film_take_block_counts(film, error) &&
           buffer_reserve(&renderer->variances, renderer->compute, size, "adaptive sampling", error) &&
           SET_ARGUMENTS(kernel, 0, error, ARG_VALUE(renderer->frame), ARG_VALUE(film->block_count),
                         ARG_BUFFER(film->block_sample_buffer), ARG_BUFFER(film->sums[film->front]),
                         ARG_BUFFER(film->squares), ARG_BUFFER(renderer->variances)) &&
           kernel_launch(renderer->compute, kernel, film->block_count, GROUP_SIZE, error) &&
           buffer_read(&renderer->variances, 0, size, variances, error);
}

// A block that has not yet met a rare bright path looks clean, so its neighbours' variance counts too.
static float block_deviation(const Film *film, const float *variances, uint32_t block) {
    uint32_t across = (film->width + BLOCK_SIDE - 1) / BLOCK_SIDE, x = block % across;
    float around = variances[x > 0 ? block - 1 : block] + variances[x + 1 < across ? block + 1 : block] +
                   variances[block >= across ? block - across : block] +
                   variances[block + across < film->block_count ? block + across : block];
    return sqrtf(0.75f * variances[block] + 0.0625f * around);
}

static bool refine(Renderer *renderer, float *variances, BlockTask *tasks, float noise, uint32_t sample_limit,
                   bool *done, Error *error) {
    const Film *film = &renderer->film;
    if (!read_variances(renderer, variances, error))
        return false;
    double mean_deviation = 0.0, squared_error = 0.0;
    for (uint32_t block = 0; block < film->block_count; block++)
        variances[block] = variances[block] >= 0.0f ? MIN(variances[block], 1e12f) : 0.0f;
    for (uint32_t block = 0; block < film->block_count; block++) {
        mean_deviation += (double)block_deviation(film, variances, block) / film->block_count;
        squared_error += (double)variances[block] / film->block_samples[block] / film->block_count;
    }
    renderer->noise = (float)sqrt(squared_error);
    *done = renderer->noise <= noise;

    // Aims to halve the squared error, not for the goal at once, so that a render stopped early is even too.
    // Where blocks at their limit keep the error up, the aim is lowered until some block has work.
    uint32_t count = 0, room = UINT32_MAX;
    double aim = MAX(0.5 * squared_error, 0.95 * noise * noise), wanted = 0.0;
    for (int attempt = 0; !*done && !count && attempt < 8; attempt++, aim *= 0.25) {
        for (uint32_t block = 0; block < film->block_count; block++) {
            uint32_t has = film->block_samples[block];
            double target =
                MIN(block_deviation(film, variances, block) * mean_deviation / aim, (double)sample_limit);
            if (has < target) {
                tasks[count++] = (BlockTask){block, has};
                wanted += target - has;
                room = MIN(room, sample_limit - has);
            }
        }
    }
    if (!count) {
        *done = true;
        return true;
    }
    // From counts alone, never from timings, so that the render repeats bit for bit.
    double fitting = (double)integrator_most_paths(renderer->compute) / BLOCK_PIXELS / count;
    uint32_t samples = (uint32_t)MIN(MIN(0.5 * wanted / count, fitting), 256.0) / SAMPLE_STEP * SAMPLE_STEP;
    return renderer_trace_tasks(renderer, tasks, count, MIN(MAX(samples, SAMPLE_STEP), room), error);
}

bool renderer_refine(Renderer *renderer, float noise, uint32_t sample_limit, bool *done, Error *error) {
    const Film *film = &renderer->film;
    if (!renderer->inputs.tracer || !renderer->settings.adaptive)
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
    float *variances = memory_new(film->block_count, sizeof *variances, error);
    BlockTask *tasks = variances ? memory_new(film->block_count, sizeof *tasks, error) : NULL;
    bool ok = tasks && refine(renderer, variances, tasks, noise, sample_limit, done, error);
    free(variances);
    free(tasks);
    return ok;
}
