#include "app/pass_file.h"

#include "app/output_name.h"
#include "base/memory.h"
#include "image/color.h"

#include <math.h>
#include <stdlib.h>

static bool pfm_write(const char *path, const HostFilm *film, Pass pass, Error *error) {
    size_t count = host_film_pixel_count(film), channels = pass_channels(pass);
    float(*pixels)[4] = memory_new(count, sizeof *pixels, error);
    for (size_t i = 0; pixels && i < count; i++)
        for (size_t c = 0; c < 3; c++)
            pixels[i][c] = film->passes[pass][i * channels + c % channels];
    bool ok = pixels && image_write_pfm(path, *pixels, film->width, film->height, error);
    free(pixels);
    return ok;
}

static long quantize(float value, float most) {
    return lroundf(fminf(fmaxf(value, 0), 1) * most);
}

static void albedo_encode(const float *albedo, size_t count, uint8_t (*pixels)[4]) {
    for (size_t i = 0; i < 3 * count; i++)
        pixels[i / 3][i % 3] = (uint8_t)quantize(color_to_srgb(albedo[i]), UINT8_MAX);
}

static void normal_encode(const float *normal, size_t count, uint16_t (*pixels)[4]) {
    for (size_t i = 0; i < 3 * count; i++)
        pixels[i / 3][i % 3] = (uint16_t)quantize(0.5f + 0.5f * normal[i], UINT16_MAX);
}

// Returns the depth that white stands for.
static float depth_encode(const float *depth, size_t count, uint16_t *pixels) {
    float farthest = 0;
    for (size_t i = 0; i < count; i++)
        farthest = fmaxf(farthest, depth[i]);
    for (size_t i = 0; i < count; i++)
        pixels[i] = depth[i] > 0 ? (uint16_t)MAX(quantize(depth[i] / farthest, UINT16_MAX), 1) : 0;
    return farthest;
}

// An odd factor gives each id a colour of its own, and near ids far colours.
static void id_encode(const float *id, size_t count, uint8_t (*pixels)[4]) {
    for (size_t i = 0; i < count; i++) {
        uint32_t color = (uint32_t)lroundf(id[i]) * 0x9e3779u;
        for (int c = 0; c < 3; c++)
            pixels[i][c] = (uint8_t)(color >> (16 - 8 * c));
    }
}

bool pass_write(const char *path, const HostFilm *film, Pass pass, const Notes *notes, Error *error) {
    if (output_format(path) == OUTPUT_PFM)
        return pfm_write(path, film, pass, error);
    size_t count = host_film_pixel_count(film);
    void *pixels = memory_new(count, pass == PASS_NORMAL ? 8 : 4, error);
    if (!pixels)
        return false;
    Notes own = *notes;
    char white[32];
    if (pass == PASS_ALBEDO) {
        albedo_encode(film->passes[pass], count, pixels);
    } else if (pass == PASS_NORMAL) {
        normal_encode(film->passes[pass], count, pixels);
    } else if (pass == PASS_ID) {
        id_encode(film->passes[pass], count, pixels);
    } else {
        snprintf(white, sizeof white, "%.9g", depth_encode(film->passes[pass], count, pixels));
        own.items[own.count++] = (ImageNote){"pinhole.depthOfWhite", white};
    }
    PngPicture png = {.width = film->width,
                      .height = film->height,
                      .rgba = pixels,
                      .sixteen_bits = pass == PASS_NORMAL || pass == PASS_DEPTH,
                      .grey = pass == PASS_DEPTH,
                      .is_data = pass != PASS_ALBEDO,
                      .notes = own.items,
                      .note_count = own.count};
    bool ok = image_write_png(path, &png, error);
    free(pixels);
    return ok;
}
