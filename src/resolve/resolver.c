#include "resolve/resolver.h"

#include "base/log.h"
#include "base/memory.h"
#include "compute/download.h"
#include "denoise/fast.h"
#include "denoise/network.h"
#include "denoise/neural.h"
#include "image/color.h"
#include "render/kernel_set.h"
#include "resolve/exposure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RESOLVE_DRAW = DENOISE_KERNEL_COUNT, RESOLVE_MARGIN, RESOLVE_METER, RESOLVE_KERNEL_COUNT };

// Every OpenCL device takes images this large.
enum { DEVELOP_SIDE = 2048 };

static const char *const KERNEL_NAMES[RESOLVE_KERNEL_COUNT] = {
    "denoise_prepare", "denoise_survey", "denoise_reproject", "denoise_blend",
    "denoise_filter",  "denoise_alpha",  "denoise_compose",   "denoise_finish",
    "resolve_draw",    "resolve_margin", "resolve_meter"};

struct Resolver {
    Compute *compute;
    cl_kernel kernels[RESOLVE_KERNEL_COUNT];
    Denoiser denoiser;
    Neural *neural; // NULL unless it was added
    NeuralHistory history, other_history;
    const Buffer *denoised; // the latest result, or NULL
    uint32_t denoised_width, denoised_height;
    Buffer cells, developed;
    cl_mem image; // a plain buffer on a device without images
    uint32_t image_width, image_height;
};

Resolver *resolver_create(Compute *compute, const char *kernel_folder, Error *error) {
    Resolver *resolver = memory_new(1, sizeof *resolver, error);
    if (!resolver)
        return NULL;
    resolver->compute = compute;
    resolver->denoiser.kernels = resolver->kernels;
    KernelSet set = {.entry = "resolve.cl",
                     .folder = kernel_folder,
                     .options = compute->device.has_images ? NULL : "-DNO_IMAGES",
                     .names = KERNEL_NAMES,
                     .count = RESOLVE_KERNEL_COUNT};
    if (!kernel_set_build(compute, &set, resolver->kernels, error))
        resolver_destroy(&resolver);
    return resolver;
}

void resolver_destroy(Resolver **resolver) {
    if (!*resolver)
        return;
    kernel_set_release((*resolver)->kernels, RESOLVE_KERNEL_COUNT);
    denoiser_free(&(*resolver)->denoiser);
    neural_destroy(&(*resolver)->neural);
    neural_history_free(&(*resolver)->history);
    neural_history_free(&(*resolver)->other_history);
    buffer_free(&(*resolver)->cells);
    buffer_free(&(*resolver)->developed);
    if ((*resolver)->image)
        clReleaseMemObject((*resolver)->image);
    free(*resolver);
    *resolver = NULL;
}

bool resolver_add_neural(Resolver *resolver, const char *kernel_folder, Error *error) {
    if ((resolver->neural = neural_create(resolver->compute, kernel_folder, error)))
        return neural_load(resolver->neural, error);
    if (error->out_of_memory)
        return false;
    log_line(LOG_WARNING, "%s; --denoise fast stands in for the neural denoiser", error->message);
    return true;
}

DenoiserChoice resolver_denoiser(const Resolver *resolver, DenoiserChoice wanted) {
    return wanted == DENOISER_NEURAL && !resolver->neural ? DENOISER_FAST : wanted;
}

static bool margin_clear(Resolver *resolver, const Renderer *renderer, const Buffer *picture, Error *error) {
    const Frame *frame = &renderer->frame;
    const Film *film = &renderer->film;
    cl_kernel kernel = resolver->kernels[RESOLVE_MARGIN];
    cl_int2 corner = {{(cl_int)frame->film_x, (cl_int)frame->film_y}},
            size = {{(cl_int)frame->width, (cl_int)frame->height}};
    return SET_ARGUMENTS(kernel, RESOLVE_MARGIN_PARAMETERS, error, .picture = ARG_BUFFER(*picture),
                         .corner = ARG_VALUE(corner), .picture_size = ARG_VALUE(size),
                         FILM_ARGUMENTS(film)) &&
           kernel_launch(resolver->compute, kernel, (size_t)film->width * film->height, GROUP_SIZE, error);
}

bool resolver_denoise(Resolver *resolver, const Renderer *renderer, DenoiserChoice denoiser, Error *error) {
    bool neural = resolver_denoiser(resolver, denoiser) == DENOISER_NEURAL;
    const Buffer *picture =
        neural ? &resolver->history.picture : &resolver->denoiser.buffers[DENOISE_PICTURE];
    if (!(neural ? neural_run(resolver->neural, &resolver->history, renderer, error)
                 : denoiser_run(&resolver->denoiser, renderer, error)) ||
        (renderer->frame.backdrop.soft_alpha && !margin_clear(resolver, renderer, picture, error))) {
        resolver->denoised = resolver->denoised == picture ? NULL : resolver->denoised;
        return false;
    }
    resolver->denoised = picture;
    resolver->denoised_width = renderer->film.width;
    resolver->denoised_height = renderer->film.height;
    return true;
}

void resolver_forget(Resolver *resolver, DenoiserChoice denoiser) {
    if (resolver_denoiser(resolver, denoiser) == DENOISER_NEURAL)
        resolver->history.remembers = false;
    else
        resolver->denoiser.remembers = false;
}

void resolver_swap_histories(Resolver *resolver) {
    NeuralHistory kept = resolver->history;
    resolver->history = resolver->other_history;
    resolver->other_history = kept;
    resolver->denoised = NULL;
}

bool resolver_survey(Resolver *resolver, const Renderer *renderer, Error *error) {
    return !resolver->neural || neural_survey(resolver->neural, &renderer->film, error);
}

void resolver_survey_end(Resolver *resolver) {
    if (resolver->neural)
        neural_survey_end(resolver->neural);
}

uint32_t denoiser_reach(DenoiserChoice denoiser) {
    _Static_assert((int)DENOISE_GRID == NEURAL_GRID, "the network's levels must fall on the same pixels");
    return denoiser == DENOISER_NEURAL ? NETWORK_REACH : FAST_DENOISER_REACH;
}

bool resolver_read_denoised(Resolver *resolver, float *pixels, Error *error) {
    size_t count = (size_t)resolver->denoised_width * resolver->denoised_height;
    if (!resolver->denoised)
        return FAIL(error, "nothing has been denoised yet");
    bool queued = download_queue(resolver->denoised, count * sizeof(cl_float4), pixels, error);
    if (!downloads_finish(resolver->compute, queued, NULL, error))
        return false;
    for (size_t i = 0; i < count; i++)
        pixels[4 * i + 3] = MAX(1.0f - pixels[4 * i + 3], 0.0f);
    return true;
}

// `cells` has room for four floats for each.
static bool meter_run(Resolver *resolver, const Film *film, cl_uint reading, void *cells, Error *error) {
    size_t count = (size_t)METER_CELLS * METER_CELLS, size = count * sizeof(cl_float4);
    cl_kernel kernel = resolver->kernels[RESOLVE_METER];
    return film_has_samples(film, error) &&
           buffer_reserve(&resolver->cells, resolver->compute, size, "the exposure meter", error) &&
           SET_ARGUMENTS(kernel, RESOLVE_METER_PARAMETERS, error, .cells = ARG_BUFFER(resolver->cells),
                         .reading = ARG_VALUE(reading), FILM_ARGUMENTS(film)) &&
           kernel_launch(resolver->compute, kernel, count, GROUP_SIZE, error) &&
           buffer_read(&resolver->cells, 0, size, cells, error);
}

Lighting lighting_find(const DeviceScene *device_scene, const Environment *environment, float strength) {
    if (!device_scene || !environment)
        return (Lighting){.glow = INFINITY};
    return (Lighting){.daylight = environment->atmosphere,
                      .glow = fmaxf(strength * environment->peak, device_scene->brightest_emission),
                      .sun = device_scene->info.directional_irradiance / (float)M_PI};
}

bool resolver_meter(Resolver *resolver, const Renderer *renderer, float *exposure, Error *error) {
    MeterCell cells[METER_CELLS * METER_CELLS];
    if (!meter_run(resolver, &renderer->film, METER_BRIGHTNESS, cells, error))
        return false;
    const RenderInputs *inputs = &renderer->inputs;
    *exposure = exposure_of_cells(cells, lighting_find(inputs->device_scene, inputs->environment,
                                                       renderer->settings.environment_strength));
    return true;
}

bool resolver_white(Resolver *resolver, const Renderer *renderer, WhiteBalance balance, float white[3],
                    Error *error) {
    if (!white_balance_is_automatic(balance)) {
        white_choose(balance, NULL, NULL, 0, 0, white);
        return true;
    }
    LightCell cells[METER_CELLS * METER_CELLS];
    const Film *film = &renderer->film;
    if (!meter_run(resolver, film, film->gathered >> PASS_ALBEDO & 1 ? METER_LIGHT : METER_COLOR, cells,
                   error))
        return false;
    white_of_cells(cells, white);
    return true;
}

// For an image of this size, whose first pixel is (x, y) of the picture.
static DrawInfo draw_info(const Look *look, Region image) {
    DrawInfo info = {.width = image.width,
                     .height = image.height,
                     .picture_x = image.x,
                     .picture_y = image.y,
                     .gain = exp2f(look->exposure),
                     .tonemap = look->tonemap,
                     .view = VIEW_COLOR,
                     .backing = look->backing};
    // To a colour that 8 bits hold, so that the kernel's approximate curve cannot round it the other way.
    for (int i = 0; i < 3; i++)
        info.backing.color[i] = color_from_srgb(roundf(255 * color_to_srgb(look->backing.color[i])) / 255);
    info.balanced = white_balance_matrix(look->white, info.balance);
    return info;
}

// `colors` is NULL, or finished pixels of the film's size that stand in for its sums.
static bool draw(Resolver *resolver, const Film *film, const Buffer *colors, const DrawInfo *info,
                 cl_mem image, Error *error) {
    cl_kernel kernel = resolver->kernels[RESOLVE_DRAW];
    Film shown = *film;
    if (colors) {
        shown.passes[PASS_COLOR] = *colors;
        shown.samples = shown.most_samples = 1;
    }
    return film_has_samples(&shown, error) &&
           SET_ARGUMENTS(kernel, RESOLVE_DRAW_PARAMETERS, error, .image = ARG_VALUE(image),
                         .draw = ARG_VALUE(*info), FILM_ARGUMENTS(&shown)) &&
           kernel_launch(resolver->compute, kernel, (size_t)info->width * info->height, GROUP_SIZE, error) &&
           compute_finish(resolver->compute, error);
}

bool resolver_draw(Resolver *resolver, const Renderer *renderer, const Look *look, cl_mem image,
                   uint32_t width, uint32_t height, Error *error) {
    const Frame *frame = &renderer->frame;
    if (look->view != VIEW_COLOR && !(renderer->film.gathered & PASSES_GUIDES))
        return FAIL(error, "that view needs a film with guides");
    bool denoised = look->denoised && look->view == VIEW_COLOR;
    if (denoised && (!resolver->denoised || resolver->denoised_width != frame->film_width ||
                     resolver->denoised_height != frame->film_height))
        return FAIL(error, "this film has not been denoised");
    DrawInfo info = draw_info(look, (Region){frame->film_x, frame->film_y, width, height});
    info.view = look->view;
    info.depth_scale = frame->lens.focus;
    return draw(resolver, &renderer->film, denoised ? resolver->denoised : NULL, &info, image, error);
}

static bool reserve_image(Resolver *resolver, uint32_t width, uint32_t height, Error *error) {
    if (resolver->image && resolver->image_width >= width && resolver->image_height >= height)
        return true;
    if (resolver->image)
        clReleaseMemObject(resolver->image);
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc description = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
    cl_int status;
    cl_context context = resolver->compute->context;
    resolver->image =
        resolver->compute->device.has_images
            ? clCreateImage(context, CL_MEM_WRITE_ONLY, &format, &description, NULL, &status)
            : clCreateBuffer(context, CL_MEM_WRITE_ONLY, (size_t)4 * width * height, NULL, &status);
    resolver->image_width = width;
    resolver->image_height = height;
    return compute_check(status, "creating the picture on the device", error);
}

// `pitch` is the width of the picture that `rgba` points into.
static bool read_image(Resolver *resolver, uint32_t width, uint32_t height, size_t pitch, uint8_t *rgba,
                       Error *error) {
    cl_command_queue queue = resolver->compute->queue;
    size_t origin[3] = {0}, pixels[3] = {width, height, 1}, bytes[3] = {(size_t)4 * width, height, 1};
    cl_int status = resolver->compute->device.has_images
                        ? clEnqueueReadImage(queue, resolver->image, CL_TRUE, origin, pixels, 4 * pitch, 0,
                                             rgba, 0, NULL, NULL)
                        : clEnqueueReadBufferRect(queue, resolver->image, CL_TRUE, origin, origin, bytes, 0,
                                                  0, 4 * pitch, 0, rgba, 0, NULL, NULL);
    return compute_check(status, "reading the picture", error);
}

bool resolver_draw_pixels(Resolver *resolver, const Renderer *renderer, const Look *look, uint8_t *rgba,
                          uint32_t width, uint32_t height, Error *error) {
    return reserve_image(resolver, width, height, error) &&
           resolver_draw(resolver, renderer, look, resolver->image, width, height, error) &&
           (!rgba || read_image(resolver, width, height, width, rgba, error));
}

// A film's sums hold transparency where PASS_COLOR holds alpha.
static void copy_as_sums(cl_float4 *sums, const float *color, size_t pitch, const DrawInfo *tile) {
    for (size_t y = 0; y < tile->height; y++)
        memcpy(sums + y * tile->width, color + 4 * ((tile->picture_y + y) * pitch + tile->picture_x),
               tile->width * sizeof *sums);
    for (size_t i = 0; i < (size_t)tile->width * tile->height; i++)
        sums[i].s[3] = 1.0f - sums[i].s[3];
}

bool resolver_develop(Resolver *resolver, const float *color, uint32_t width, uint32_t height,
                      const Look *look, uint8_t *rgba, Error *error) {
    uint32_t tile_width = MIN(width, DEVELOP_SIDE), tile_height = MIN(height, DEVELOP_SIDE);
    size_t tile_pixels = (size_t)tile_width * tile_height;
    cl_float4 *sums = memory_new(tile_pixels, sizeof *sums, error);
    bool ok = sums && reserve_image(resolver, tile_width, tile_height, error) &&
              buffer_reserve(&resolver->developed, resolver->compute, tile_pixels * sizeof *sums,
                             "tone mapping", error);
    for (uint32_t y = 0; ok && y < height; y += tile_height) {
        for (uint32_t x = 0; ok && x < width; x += tile_width) {
            DrawInfo tile =
                draw_info(look, (Region){x, y, MIN(width - x, tile_width), MIN(height - y, tile_height)});
            copy_as_sums(sums, color, width, &tile);
            ok =
                buffer_write(&resolver->developed, 0, sizeof *sums * tile.width * tile.height, sums, error) &&
                draw(resolver, &(Film){.width = tile.width, .height = tile.height}, &resolver->developed,
                     &tile, resolver->image, error) &&
                read_image(resolver, tile.width, tile.height, width, rgba + 4 * ((size_t)y * width + x),
                           error);
        }
    }
    free(sums);
    return ok;
}
