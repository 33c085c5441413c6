#include "denoise/fast.h"

#include "render/kernel_set.h"

enum { FILTER_LEVELS = 5 };

#define ARG_OWN(buffer) ARG_BUFFER(denoiser->buffers[DENOISE_##buffer])

// A buffer that grows loses what it held.
static bool reserve(Denoiser *denoiser, const Film *film, DenoiseBuffer first, DenoiseBuffer last,
                    Error *error) {
    size_t pixels = (size_t)film->width * film->height;
    for (DenoiseBuffer i = first; i <= last; i++) {
        size_t size = i == DENOISE_SURVEYS ? film->block_count * sizeof(cl_float2)
                      : i == DENOISE_COUNTS || i == DENOISE_CARRIED_COUNTS ? pixels * sizeof(cl_float)
                                                                           : pixels * sizeof(cl_float4);
        if (!buffer_reserve(&denoiser->buffers[i], film->compute, size, "the denoiser", error))
            return false;
    }
    return true;
}

static void swap(Denoiser *denoiser, DenoiseBuffer a, DenoiseBuffer b) {
    Buffer kept = denoiser->buffers[a];
    denoiser->buffers[a] = denoiser->buffers[b];
    denoiser->buffers[b] = kept;
}

static bool launch(const Film *film, cl_kernel kernel, Error *error) {
    return kernel_launch(film->compute, kernel, (size_t)film->width * film->height, GROUP_SIZE, error);
}

// For a kernel whose FILM_PARAMETERS come after `own_arguments` others.
static bool launch_on_film(const Film *film, cl_kernel kernel, unsigned own_arguments, Error *error) {
    return film_set_arguments(film, NULL, kernel, own_arguments, error) && launch(film, kernel, error);
}

static bool reproject(Denoiser *denoiser, const Renderer *renderer, cl_int2 size, Error *error) {
    cl_kernel kernel = denoiser->kernels[DENOISE_REPROJECT];
    cl_int2 old_size = denoiser->remembers ? denoiser->size : (cl_int2){{0, 0}};
    return (denoiser->remembers ||
            reserve(denoiser, &renderer->film, DENOISE_PICTURE, DENOISE_OLD_SHAPES, error)) &&
           SET_ARGUMENTS(kernel, 0, error, ARG_OWN(CARRIED), ARG_OWN(CARRIED_COUNTS),
                         ARG_OWN(CARRIED_PICTURE), ARG_OWN(SHAPES), ARG_VALUE(renderer->frame.lens),
                         ARG_VALUE(size), ARG_OWN(HISTORY), ARG_OWN(COUNTS), ARG_OWN(PICTURE),
                         ARG_OWN(OLD_SHAPES), ARG_VALUE(denoiser->lens), ARG_VALUE(old_size)) &&
           launch(&renderer->film, kernel, error);
}

static bool filter(Denoiser *denoiser, const Film *film, cl_int2 size, Error *error) {
    cl_kernel kernel = denoiser->kernels[DENOISE_FILTER];
    for (cl_int spacing = 1; spacing < 1 << FILTER_LEVELS; spacing *= 2) {
        if (!SET_ARGUMENTS(kernel, 0, error, ARG_OWN(FILTERED), ARG_OWN(LIGHTING), ARG_OWN(SHAPES),
                           ARG_VALUE(size), ARG_VALUE(spacing)) ||
            !launch(film, kernel, error))
            return false;
        swap(denoiser, DENOISE_FILTERED, DENOISE_LIGHTING);
    }
    return true;
}

bool denoiser_run(Denoiser *denoiser, const Renderer *renderer, Error *error) {
    const Film *film = &renderer->film;
    if (!(film->gathered & PASSES_GUIDES))
        return FAIL(error, "denoising needs a film with guides");
    const cl_kernel *kernels = denoiser->kernels;
    cl_int2 size = {{(cl_int)film->width, (cl_int)film->height}};
    bool new_view =
        !denoiser->remembers || denoiser->renderer != renderer || denoiser->restarts != renderer->restarts;
    if (new_view)
        swap(denoiser, DENOISE_SHAPES, DENOISE_OLD_SHAPES);
    bool ok = reserve(denoiser, film, DENOISE_SHAPES, DENOISE_SHAPES, error) &&
              reserve(denoiser, film, DENOISE_CARRIED_PICTURE, DENOISE_SURVEYS, error) &&
              SET_ARGUMENTS(kernels[DENOISE_PREPARE], 0, error, ARG_OWN(SHAPES), ARG_OWN(LIGHTING)) &&
              launch_on_film(film, kernels[DENOISE_PREPARE], 2, error) &&
              SET_ARGUMENTS(kernels[DENOISE_SURVEY], 0, error, ARG_OWN(SURVEYS), ARG_OWN(LIGHTING),
                            ARG_VALUE(size)) &&
              kernel_launch(film->compute, kernels[DENOISE_SURVEY], film->block_count, GROUP_SIZE, error) &&
              (!new_view || reproject(denoiser, renderer, size, error)) &&
              reserve(denoiser, film, DENOISE_PICTURE, DENOISE_COUNTS, error) &&
              SET_ARGUMENTS(kernels[DENOISE_BLEND], 0, error, ARG_OWN(LIGHTING), ARG_OWN(HISTORY),
                            ARG_OWN(COUNTS), ARG_OWN(CARRIED), ARG_OWN(CARRIED_COUNTS), ARG_OWN(SURVEYS)) &&
              launch_on_film(film, kernels[DENOISE_BLEND], 6, error) && filter(denoiser, film, size, error) &&
              SET_ARGUMENTS(kernels[DENOISE_COMPOSE], 0, error, ARG_OWN(FILTERED), ARG_OWN(LIGHTING)) &&
              launch_on_film(film, kernels[DENOISE_COMPOSE], 2, error) &&
              SET_ARGUMENTS(kernels[DENOISE_FINISH], 0, error, ARG_OWN(PICTURE), ARG_OWN(FILTERED),
                            ARG_OWN(CARRIED_PICTURE)) &&
              launch_on_film(film, kernels[DENOISE_FINISH], 3, error) && compute_finish(film->compute, error);
    denoiser->renderer = renderer;
    denoiser->restarts = renderer->restarts;
    denoiser->lens = renderer->frame.lens;
    denoiser->size = size;
    denoiser->remembers = ok;
    return ok;
}

void denoiser_free(Denoiser *denoiser) {
    for (int i = 0; i < DENOISE_BUFFER_COUNT; i++)
        buffer_free(&denoiser->buffers[i]);
}
