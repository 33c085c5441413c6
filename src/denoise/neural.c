#include "denoise/neural.h"

#include "base/log.h"
#include "base/memory.h"
#include "denoise/network.h"
#include "shared/neural_parameters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const EmbeddedFile embedded_weights[];

enum { SURVEY, BRIGHTNESS, REPROJECT, FEATURES, SIGNALS, REDUCE, FILTER, COMPOSE };
enum { TALLY = COMPOSE + 1, SHARE, SPREAD, RESTORE, CONVOLUTIONS };
enum { KERNEL_COUNT = CONVOLUTIONS + NETWORK_KERNEL_COUNT };

static const char *const KERNEL_NAMES[KERNEL_COUNT] = {
    "neural_survey",      "neural_brightness",   "neural_reproject", "neural_features",  "neural_signals",
    "neural_reduce",      "neural_filter",       "neural_compose",   "neural_tally",     "neural_share",
    "neural_spread",      "neural_restore",      "convolve_3x3",     "convolve_down",    "convolve_up",
    "convolve_3x3_small", "convolve_down_small", "convolve_3x3_odd", "convolve_down_odd"};

// A 4K picture. More would gain nothing, and make launches too long for a weak GPU's display driver.
enum { MOST_TILE_PIXELS = 1 << 23 };

enum { MOST_WEIGHT_BYTES = 64 << 20 };

struct Neural {
    Compute *compute;
    cl_kernel kernels[KERNEL_COUNT];
    Network network;
    Buffer histogram, brightness, tallies;
    bool surveyed; // the histogram holds the parts of a larger picture
};

static bool kernels_build(Neural *neural, const char *folder, Error *error) {
    bool tensor_cores = neural->network.tensor_cores;
    KernelSet set = {.entry = "neural.cl",
                     .folder = folder,
                     .options = tensor_cores ? "-DTENSOR_CORES" : NULL,
                     .names = KERNEL_NAMES,
                     .count = CONVOLUTIONS + (tensor_cores ? NETWORK_KERNEL_COUNT : CONVOLVE_3X3_ODD)};
    kernel_set_release(neural->kernels, KERNEL_COUNT);
    return kernel_set_build(neural->compute, &set, neural->kernels, error);
}

static bool kernels_choose(Neural *neural, const char *folder, Error *error) {
    const char *wanted = getenv("PINHOLE_TENSOR_CORES");
    bool *tensor_cores = &neural->network.tensor_cores;
    *tensor_cores = neural->compute->device.has_tensor_cores && !(wanted && strcmp(wanted, "0") == 0);
    if (kernels_build(neural, folder, error))
        return true;
    if (!*tensor_cores || error->out_of_memory)
        return false;
    log_line(LOG_WARNING, "%s; the neural denoiser does without tensor cores", error->message);
    *tensor_cores = false;
    return kernels_build(neural, folder, error);
}

static bool weights_load(Network *network, Error *error) {
    const char *path = getenv("PINHOLE_WEIGHTS");
    if (!path || !*path)
        return network_load(network, &(Bytes){(uint8_t *)embedded_weights->data, embedded_weights->size},
                            error);
    Bytes weights = {0};
    bool ok = file_read(path, MOST_WEIGHT_BYTES, &weights, error) && network_load(network, &weights, error);
    if (!ok)
        error_prefix(error, "PINHOLE_WEIGHTS");
    free(weights.data);
    return ok;
}

Neural *neural_create(Compute *compute, const char *kernel_folder, Error *error) {
    Neural *neural = memory_new(1, sizeof *neural, error);
    if (!neural)
        return NULL;
    neural->compute = neural->network.compute = compute;
    neural->network.kernels = neural->kernels + CONVOLUTIONS;
    if (!kernels_choose(neural, kernel_folder, error))
        neural_destroy(&neural);
    return neural;
}

static bool reserve(const Neural *neural, Buffer *buffer, size_t size, Error *error) {
    return buffer_reserve(buffer, neural->compute, size, "the neural denoiser", error);
}

bool neural_load(Neural *neural, Error *error) {
    return weights_load(&neural->network, error) &&
           reserve(neural, &neural->histogram, BRIGHTNESS_BINS * sizeof(cl_uint), error) &&
           reserve(neural, &neural->brightness, sizeof(cl_float), error);
}

void neural_destroy(Neural **neural) {
    if (!*neural)
        return;
    kernel_set_release((*neural)->kernels, KERNEL_COUNT);
    for (int set = 0; set < WEIGHT_SET_COUNT; set++)
        buffer_free(&(*neural)->network.parameters[set]);
    buffer_free(&(*neural)->histogram);
    buffer_free(&(*neural)->brightness);
    buffer_free(&(*neural)->tallies);
    free(*neural);
    *neural = NULL;
}

void neural_history_free(NeuralHistory *history) {
    buffer_free(&history->picture);
    buffer_free(&history->trail);
    buffer_free(&history->carried_colors);
    buffer_free(&history->carried_states);
}

static bool histogram_add(Neural *neural, const Film *film, Error *error) {
    enum { SLICE_CELLS = 2048 };
    cl_kernel kernel = neural->kernels[SURVEY];
    size_t cells = (size_t)((film->width + CELL_WIDTH - 1) / CELL_WIDTH) *
                   ((film->height + CELL_HEIGHT - 1) / CELL_HEIGHT);
    return film_has_samples(film, error) &&
           (neural->surveyed || buffer_clear(&neural->histogram, neural->histogram.size, error)) &&
           SET_ARGUMENTS(kernel, NEURAL_SURVEY_PARAMETERS, error, .histogram = ARG_BUFFER(neural->histogram),
                         FILM_ARGUMENTS(film)) &&
           kernel_launch_sliced(neural->compute, kernel, cells, GROUP_SIZE, SLICE_CELLS, error);
}

bool neural_survey(Neural *neural, const Film *film, Error *error) {
    return neural->surveyed = histogram_add(neural, film, error);
}

void neural_survey_end(Neural *neural) {
    neural->surveyed = false;
}

static bool brightness_measure(Neural *neural, const Film *film, Error *error) {
    cl_kernel kernel = neural->kernels[BRIGHTNESS];
    return (neural->surveyed || histogram_add(neural, film, error)) &&
           SET_ARGUMENTS(kernel, NEURAL_BRIGHTNESS_PARAMETERS, error,
                         .brightness = ARG_BUFFER(neural->brightness),
                         .histogram = ARG_BUFFER(neural->histogram)) &&
           kernel_launch(neural->compute, kernel, 1, GROUP_SIZE, error);
}

// A much coarser picture would only blur, and motion is known for one pose alone.
static bool history_fits(const NeuralHistory *history, const Renderer *renderer) {
    return history->remembers && renderer->inputs.device_scene &&
           renderer->inputs.device_scene->pose - history->pose <= 1 &&
           4 * (uint64_t)renderer->film.width <= 5 * (uint64_t)history->frame.film_width;
}

static bool history_reproject(Neural *neural, NeuralHistory *history, const Renderer *renderer,
                              Error *error) {
    const Film *film = &renderer->film;
    const Frame *now = &renderer->frame, *before = &history->frame;
    cl_int2 size = {{(cl_int)film->width, (cl_int)film->height}};
    cl_int2 old_size = {{(cl_int)before->film_width, (cl_int)before->film_height}};
    cl_uint moves =
        renderer->inputs.device_scene->pose != history->pose && now->scene.last_transforms != NONE;
    cl_uint repeats = now->seed == before->seed && now->sample_offset == before->sample_offset;
    cl_kernel kernel = neural->kernels[REPROJECT];
    return SET_ARGUMENTS(kernel, NEURAL_REPROJECT_PARAMETERS, error,
                         .carried_colors = ARG_BUFFER(history->carried_colors),
                         .carried_states = ARG_BUFFER(history->carried_states),
                         .first_hits = ARG_BUFFER(film->passes[PASS_FIRST_HIT]),
                         .motions = ARG_BUFFER(film->motions), .moves = ARG_VALUE(moves),
                         .repeats = ARG_VALUE(repeats), .lens = ARG_VALUE(now->lens), .size = ARG_VALUE(size),
                         .old_picture = ARG_BUFFER(history->picture), .old_trail = ARG_BUFFER(history->trail),
                         .old_lens = ARG_VALUE(before->lens), .old_size = ARG_VALUE(old_size)) &&
           kernel_launch(neural->compute, kernel, (size_t)film->width * film->height, GROUP_SIZE, error);
}

// Once after each restart. The old result is read before its buffers can grow.
static bool history_carry(Neural *neural, NeuralHistory *history, const Renderer *renderer, Error *error) {
    size_t pixels = (size_t)renderer->film.width * renderer->film.height;
    size_t carried = history_fits(history, renderer) ? pixels : 0;
    history->carried_worth = carried ? history->worth : 0;
    return reserve(neural, &history->carried_colors, carried * sizeof(cl_float4), error) &&
           reserve(neural, &history->carried_states, carried * sizeof(cl_uint), error) &&
           (!carried || history_reproject(neural, history, renderer, error)) &&
           reserve(neural, &history->picture, pixels * sizeof(cl_float4), error) &&
           reserve(neural, &history->trail, pixels * sizeof(cl_float2), error);
}

// One tile of one film.
typedef struct Run {
    const Neural *neural;
    const Film *film;
    const Lens *lens;
    const NeuralHistory *history;
    NeuralTile tile;
} Run;

static bool level_launch(const Run *run, cl_kernel kernel, uint32_t level, Error *error) {
    const PyramidLevel *own = &run->neural->network.levels[level];
    return kernel_launch(run->neural->compute, kernel, (size_t)own->width * own->height, GROUP_SIZE, error);
}

// The arguments of the kernels that read the film and its history: NEURAL_PARAMETERS, and what was carried.
#define TILE_ARGUMENTS(run)                                                                                  \
    FILM_ARGUMENTS((run)->film), .indirect_sums = ARG_BUFFER((run)->film->passes[PASS_INDIRECT]),            \
                                 .surface_sums = ARG_BUFFER((run)->film->passes[PASS_SURFACE]),              \
                                 .bounce_sums = ARG_BUFFER((run)->film->passes[PASS_BOUNCE]),                \
                                 .brightness = ARG_BUFFER((run)->neural->brightness),                        \
                                 .tile = ARG_VALUE((run)->tile),                                             \
                                 .carried_colors = ARG_BUFFER((run)->history->carried_colors),               \
                                 .carried_states = ARG_BUFFER((run)->history->carried_states)

// The top level has no coarser one. It gets one of no size, whose signals are never read.
static PyramidLevel coarser_level(const Network *network, uint32_t level) {
    return level + 1 < NEURAL_LEVELS ? network->levels[level + 1] : (PyramidLevel){0};
}

// The arguments that give a level's signals and logits, and the coarser level's signals.
#define LEVEL_ARGUMENTS(network, index)                                                                      \
    .signals = ARG_BUFFER(*(network)->signal_buffers[index]),                                                \
    .tensor = ARG_BUFFER(*(network)->feature_buffers[index]),                                                \
    .parameters = ARG_BUFFER((network)->parameters[(network)->set]),                                         \
    .level = ARG_VALUE((network)->levels[index]),                                                            \
    .coarse_signals = ARG_BUFFER(*(network)->signal_buffers[MIN((index) + 1, NEURAL_LEVELS - 1)]),           \
    .coarse = ARG_VALUE(coarser_level(network, index))

static bool pyramid_filter(const Run *run, Error *error) {
    const Network *network = &run->neural->network;
    const cl_kernel *kernels = run->neural->kernels;
    bool ok = SET_ARGUMENTS(kernels[SIGNALS], NEURAL_SIGNALS_PARAMETERS, error, TILE_ARGUMENTS(run),
                            .signals = ARG_BUFFER(*network->signal_buffers[0]),
                            .level = ARG_VALUE(network->levels[0])) &&
              level_launch(run, kernels[SIGNALS], 0, error);
    for (uint32_t level = 0; ok && level + 1 < NEURAL_LEVELS; level++)
        ok = SET_ARGUMENTS(kernels[REDUCE], NEURAL_REDUCE_PARAMETERS, error,
                           LEVEL_ARGUMENTS(network, level)) &&
             level_launch(run, kernels[REDUCE], level + 1, error);
    for (uint32_t level = NEURAL_LEVELS - 1; ok && level > 0; level--)
        ok = SET_ARGUMENTS(kernels[FILTER], NEURAL_FILTER_PARAMETERS, error, LEVEL_ARGUMENTS(network, level),
                           .filtered = ARG_BUFFER(*network->signal_buffers[level])) &&
             level_launch(run, kernels[FILTER], level, error);
    return ok;
}

static bool run_tile(const Run *run, Error *error) {
    const Network *network = &run->neural->network;
    cl_kernel features = run->neural->kernels[FEATURES], compose = run->neural->kernels[COMPOSE];
    Convolution shape;
    const Buffer *tensor = network_first_layer(network, &shape);
    return SET_ARGUMENTS(features, NEURAL_FEATURES_PARAMETERS, error, TILE_ARGUMENTS(run),
                         .tensor = ARG_BUFFER(*tensor),
                         .parameters = ARG_BUFFER(network->parameters[network->set]),
                         .shape = ARG_VALUE(shape), .lens = ARG_VALUE(*run->lens)) &&
           level_launch(run, features, 0, error) && network_run(network, error) &&
           pyramid_filter(run, error) &&
           SET_ARGUMENTS(compose, NEURAL_COMPOSE_PARAMETERS, error, TILE_ARGUMENTS(run),
                         LEVEL_ARGUMENTS(network, 0), .picture = ARG_BUFFER(run->history->picture),
                         .trail = ARG_BUFFER(run->history->trail)) &&
           level_launch(run, compose, 0, error);
}

static uint32_t grid_round_up(uint32_t pixels) {
    return (pixels + NEURAL_GRID - 1) / NEURAL_GRID * NEURAL_GRID;
}

// The side of the squares that the film is denoised in. The scratch memory that exists is free for it.
static uint32_t tile_side(const Compute *compute, const Film *film) {
    uint64_t bytes = buffer_bytes_left(compute) / 2;
    for (int i = 0; i < SCRATCH_BUFFERS; i++)
        bytes += compute->scratch[i].size / 2;
    uint64_t pixels =
        MIN(bytes / NETWORK_PIXEL_BYTES, compute->device.max_buffer_bytes / NETWORK_LARGEST_PIXEL_BYTES);
    pixels = MIN(pixels, MOST_TILE_PIXELS);
    if ((uint64_t)grid_round_up(film->width) * grid_round_up(film->height) <= pixels)
        return RENDER_MAX_SIDE;
    double side = fmax(sqrt((double)pixels) - 2 * NETWORK_REACH, 4 * NEURAL_GRID);
    return (uint32_t)side / NEURAL_GRID * NEURAL_GRID;
}

// False once every pixel has outgrown its history, as in carried_read.
static bool history_counts(const NeuralHistory *history, const Film *film) {
    return OUTGROWN_RATIO * history->carried_worth >= (float)film->samples &&
           film->samples <= MOST_CARRIED_SAMPLES + 1;
}

static bool tiles_run(Neural *neural, const NeuralHistory *history, const Renderer *renderer, Error *error) {
    const Film *film = &renderer->film;
    Run run = {neural, film, &renderer->frame.lens, history, {.has_history = history_counts(history, film)}};
    NeuralTile *tile = &run.tile;
    uint32_t side = tile_side(neural->compute, film);
    // The weights for many samples were trained without history.
    bool many = film->most_samples >= MANY_SAMPLES && !tile->has_history;
    neural->network.set = many ? WEIGHTS_MANY_SAMPLES : WEIGHTS_GENERAL;
    for (tile->first_y = 0; tile->first_y < film->height; tile->first_y += side) {
        for (tile->first_x = 0; tile->first_x < film->width; tile->first_x += side) {
            tile->end_x = MIN(tile->first_x + side, film->width);
            tile->end_y = MIN(tile->first_y + side, film->height);
            tile->x = tile->first_x - MIN(tile->first_x, NETWORK_REACH);
            tile->y = tile->first_y - MIN(tile->first_y, NETWORK_REACH);
            tile->width = grid_round_up(MIN(tile->end_x + NETWORK_REACH, film->width)) - tile->x;
            tile->height = grid_round_up(MIN(tile->end_y + NETWORK_REACH, film->height)) - tile->y;
            if (!network_resize(&neural->network, tile->width, tile->height, error) || !run_tile(&run, error))
                return false;
        }
    }
    return true;
}

static bool energy_restore(Neural *neural, const NeuralHistory *history, const Film *film, Error *error) {
    enum { SLICE_ITEMS = 64 * GROUP_SIZE };
    const cl_kernel *kernels = neural->kernels;
    cl_int2 size = {{(cl_int)film->width, (cl_int)film->height}};
    size_t squares = (size_t)((film->width + TALLY_SIDE - 1) / TALLY_SIDE) *
                     ((film->height + TALLY_SIDE - 1) / TALLY_SIDE);
    bool ok =
        reserve(neural, &neural->tallies, TALLY_PLANES * squares * sizeof(cl_float4), error) &&
        SET_ARGUMENTS(kernels[TALLY], NEURAL_TALLY_PARAMETERS, error, .tallies = ARG_BUFFER(neural->tallies),
                      .picture = ARG_BUFFER(history->picture), .trail = ARG_BUFFER(history->trail),
                      .brightness = ARG_BUFFER(neural->brightness), FILM_ARGUMENTS(film)) &&
        kernel_launch_sliced(neural->compute, kernels[TALLY], squares * GROUP_SIZE, GROUP_SIZE, SLICE_ITEMS,
                             error);
    for (int kernel = SHARE; ok && kernel <= SPREAD; kernel++)
        ok = SET_ARGUMENTS(kernels[kernel], NEURAL_SQUARES_PARAMETERS, error,
                           .tallies = ARG_BUFFER(neural->tallies), .size = ARG_VALUE(size)) &&
             kernel_launch(neural->compute, kernels[kernel], squares, GROUP_SIZE, error);
    return ok &&
           SET_ARGUMENTS(kernels[RESTORE], NEURAL_RESTORE_PARAMETERS, error,
                         .tallies = ARG_BUFFER(neural->tallies), .picture = ARG_BUFFER(history->picture),
                         .trail = ARG_BUFFER(history->trail), .brightness = ARG_BUFFER(neural->brightness),
                         .size = ARG_VALUE(size)) &&
           kernel_launch(neural->compute, kernels[RESTORE], (size_t)film->width * film->height, GROUP_SIZE,
                         error);
}

bool neural_run(Neural *neural, NeuralHistory *history, const Renderer *renderer, Error *error) {
    const Film *film = &renderer->film;
    if (!(film->gathered & PASSES_NEURAL))
        return FAIL(error, "the neural denoiser needs a film with all passes");
    bool new_view =
        !history->remembers || history->renderer != renderer || history->restarts != renderer->restarts;
    history->remembers =
        film_has_samples(film, error) && (!new_view || history_carry(neural, history, renderer, error)) &&
        brightness_measure(neural, film, error) && tiles_run(neural, history, renderer, error) &&
        energy_restore(neural, history, film, error) && compute_finish(neural->compute, error);
    history->worth =
        fminf((float)film->most_samples + MOST_KEPT_HISTORY * history->carried_worth, MOST_CARRIED_SAMPLES);
    history->renderer = renderer;
    history->restarts = renderer->restarts;
    history->frame = renderer->frame;
    history->pose = renderer->inputs.device_scene ? renderer->inputs.device_scene->pose : 0;
    return history->remembers;
}
