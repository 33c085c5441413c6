#include "resolve/white_balance.h"

#include "base/memory.h"
#include "base/sort.h"
#include "image/color.h"
#include "image/primaries.h"
#include "resolve/exposure.h"

#include <cglm/mat3.h>

// Light with less of a channel than this, against its strongest, is coloured on purpose and stays so.
static const float LEAST_CHANNEL = 0.02f;

// It is written by rows, like CONES_FROM_XYZ, so cglm takes it for its transpose.
static const mat3 XYZ_FROM_RGB = {{0.4123908f, 0.3575843f, 0.1804808f},
                                  {0.2126390f, 0.7151687f, 0.0721923f},
                                  {0.0193308f, 0.1191948f, 0.9505322f}};

// Krystek 1985.
static void black_body_chromaticity(double kelvin, double xy[2]) {
    double u = (0.860117757 + kelvin * (1.54118254e-4 + kelvin * 1.28641212e-7)) /
               (1 + kelvin * (8.42420235e-4 + kelvin * 7.08145163e-7));
    double v = (0.317398726 + kelvin * (4.22806245e-5 + kelvin * 4.20481691e-8)) /
               (1 + kelvin * (-2.89741816e-5 + kelvin * 1.61456053e-7));
    xy[0] = 3 * u / (2 * u - 8 * v + 4);
    xy[1] = 2 * v / (2 * u - 8 * v + 4);
}

// The CIE's D series.
static void daylight_chromaticity(double kelvin, double xy[2]) {
    double t = 1000 / kelvin;
    xy[0] = kelvin <= 7000 ? 0.244063 + t * (0.09911 + t * (2.9678 - t * 4.6070))
                           : 0.237040 + t * (0.24748 + t * (1.9018 - t * 2.0064));
    xy[1] = -0.275 + xy[0] * (2.87 - 3 * xy[0]);
}

// A glowing filament up to 4,000 K and daylight from 5,000 K, so that 6,500 K is sRGB's own white.
static void white_of_temperature(float kelvin, float white[3]) {
    double lamp[2], day[2], share = glm_clamp_zo((kelvin - 4000) / 1000);
    black_body_chromaticity(kelvin, lamp);
    daylight_chromaticity(kelvin, day);
    double x = lamp[0] + share * (day[0] - lamp[0]), y = lamp[1] + share * (day[1] - lamp[1]);
    mat3 rgb_from_xyz;
    glm_mat3_transpose_to((vec3 *)XYZ_FROM_RGB, rgb_from_xyz);
    glm_mat3_inv(rgb_from_xyz, rgb_from_xyz);
    glm_mat3_mulv(rgb_from_xyz, (vec3){(float)(x / y), 1, (float)((1 - x - y) / y)}, white);
}

// 0 for a cell that says nothing.
static float cell_brightness(const LightCell *cell) {
    float brightness = color_luminance(cell->light) / cell->weight;
    return brightness > 0 && isfinite(brightness) ? brightness : 0;
}

// Bright light counts for more than dim, but only so far that lamps and highlights do not decide.
void white_of_cells(const LightCell cells[METER_CELLS * METER_CELLS], float white[3]) {
    float values[METER_CELLS * METER_CELLS];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (cell_brightness(&cells[i]))
            values[count++] = cell_brightness(&cells[i]);
    floats_sort(values, count);
    glm_vec3_fill(white, count ? 0 : 1);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (cell_brightness(&cells[i]))
            glm_vec3_muladds((float *)cells[i].light,
                             1 / fmaxf(cell_brightness(&cells[i]), values[count * 8 / 10]), white);
    glm_vec3_clamp(white, LEAST_CHANNEL * glm_vec3_max(white), INFINITY);
    glm_vec3_divs(white, color_luminance(white), white);
}

typedef struct Metering {
    const float *color, *albedo;
    LightCell cells[METER_CELLS * METER_CELLS];
} Metering;

// As the kernel resolve_meter does.
static void pixel_meter(void *context, size_t cell, size_t pixel) {
    Metering *metering = context;
    float *albedo = metering->albedo ? (float *)metering->albedo + 3 * pixel : GLM_VEC3_ONE;
    float least = glm_vec3_min(albedo);
    if (!(least > METER_LEAST_ALBEDO))
        return;
    float weight = least * least / glm_vec3_max(albedo);
    for (int channel = 0; channel < 3; channel++)
        metering->cells[cell].light[channel] +=
            weight * metering->color[4 * pixel + channel] / albedo[channel];
    metering->cells[cell].weight += weight;
}

void white_choose(WhiteBalance balance, const float *color, const float *albedo, uint32_t width,
                  uint32_t height, float white[3]) {
    if (white_balance_is_automatic(balance)) {
        Metering metering = {.color = color, .albedo = albedo};
        meter_visit(width, height, pixel_meter, &metering);
        white_of_cells(metering.cells, white);
    } else if (balance.on) {
        white_of_temperature(balance.kelvin, white);
    } else {
        glm_vec3_zero(white);
    }
}

// Von Kries's adaptation: each kind of cone is scaled on its own. The work is done on transposes.
bool white_balance_matrix(const float white[3], float matrix[3][3]) {
    if (!white[1])
        return false;
    mat3 cones_from_rgb, rgb_from_cones;
    glm_mat3_mul((vec3 *)XYZ_FROM_RGB, (vec3 *)CONES_FROM_XYZ, cones_from_rgb);
    glm_mat3_inv(cones_from_rgb, rgb_from_cones);
    for (int cone = 0; cone < 3; cone++) {
        float *row = cones_from_rgb[cone];
        glm_vec3_scale(row, glm_vec3_dot(row, GLM_VEC3_ONE) / glm_vec3_dot(row, (float *)white), row);
    }
    glm_mat3_mul(cones_from_rgb, rgb_from_cones, matrix);
    return true;
}
