// Turns a film into a picture to look at: denoises, exposes, tone maps, encodes as sRGB and dithers.
// Every call returns when the device has finished.
#pragma once

#include "render/renderer.h"
#include "shared/look.h"

typedef struct Resolver Resolver;

typedef struct Look {
    float exposure; // EV; for --exposure auto, what resolver_meter or exposure_choose gave
    enum Tonemap tonemap;
    enum View view; // all but VIEW_COLOR need a film with guides
    bool denoised;  // show the result of the latest resolver_denoise instead of the film
} Look;

// Compiles its kernels, which serve every scene. `kernel_folder` is as in TracerOptions.
// Safe on a thread beside a renderer.
Resolver *resolver_create(Compute *compute, const char *kernel_folder, Error *error);
void resolver_destroy(Resolver **resolver);

// Filters a film that has guides and at least one sample; the film itself is untouched. After a restart it
// reprojects what it showed last by the camera's motion, whatever the two films' sizes. For that to gain
// anything, give each restart a sample_offset past the samples used so far. The filter fades out as samples
// gather.
bool resolver_denoise(Resolver *resolver, const Renderer *renderer, Error *error);

// Drops the denoiser's history. Call it when anything but the camera or the size has changed.
void resolver_forget(Resolver *resolver);

// The latest resolver_denoise's result, laid out like LAYER_COLOR.
bool resolver_read_denoised(Resolver *resolver, float *pixels, Error *error);

// The automatic exposure of the film, in EV; equal to exposure_choose of its LAYER_COLOR.
bool resolver_meter(Resolver *resolver, const Renderer *renderer, float *exposure, Error *error);

// Writes the film into an 8-bit image2d_t with straight alpha and row 0 at the top, stretching it if the
// sizes differ. A shared texture must have been acquired.
bool resolver_draw(Resolver *resolver, const Renderer *renderer, const Look *look, cl_mem image,
                   uint32_t width, uint32_t height, Error *error);

// resolver_draw into an image of the resolver's own, which is read back into `rgba` unless that is NULL.
bool resolver_draw_pixels(Resolver *resolver, const Renderer *renderer, const Look *look, uint8_t *rgba,
                          uint32_t width, uint32_t height, Error *error);

// The same picture from LAYER_COLOR pixels on the host, of any size: for tiles, merged parts and other
// denoisers. Only the look's exposure and tone mapper count.
bool resolver_develop(Resolver *resolver, const float *color, uint32_t width, uint32_t height,
                      const Look *look, uint8_t *rgba, Error *error);
