// Run by the build: integrates the albedo tables that shared/scattering.h describes, and writes them as C.
#include "base/log.h"
#include "platform/file.h"
#include "platform/parallel.h"
#include "shared/scattering.h"

enum { FACET_SAMPLES = 987, FACET_STRIDE = 610 }; // a Fibonacci lattice
enum { SHEEN_STEPS = 96 };

static const float TURN = 6.28318531f;

static float tables[TABLES_SIZE][4];

typedef struct Direction {
    float x, y, z;
} Direction;

typedef struct View {
    Direction out;
    float alpha_x, alpha_y;
} View;

static float dot(Direction a, Direction b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Direction unit(Direction v) {
    float length = sqrt(dot(v, v));
    return (Direction){v.x / length, v.y / length, v.z / length};
}

// a * facet + b * out
static Direction combine(float a, Direction facet, float b, Direction out) {
    return (Direction){a * facet.x + b * out.x, a * facet.y + b * out.y, a * facet.z + b * out.z};
}

// Facets in proportion to their visible area. Samples crowd towards the rim, where energy is lost;
// *share makes up for that, and sums to 1.
static Direction visible_facet(const View *view, unsigned sample, float *share) {
    Direction out = unit((Direction){view->out.x * view->alpha_x, view->out.y * view->alpha_y, view->out.z});
    float u = (sample + 0.5f) / FACET_SAMPLES,
          azimuth = TURN * (sample * FACET_STRIDE % FACET_SAMPLES + 0.5f) / FACET_SAMPLES;
    float z = u * u * (1.0f + out.z) - out.z, radius = sqrt(1.0f - z * z);
    *share = 2.0f * u / FACET_SAMPLES;
    return unit((Direction){(out.x + radius * cos(azimuth)) * view->alpha_x,
                            (out.y + radius * sin(azimuth)) * view->alpha_y, out.z + z});
}

// The share of light from a visible facet that leaves along `in` unmasked, if `in` is on that side (1 or -1).
static float unmasked(const View *view, Direction in, float side) {
    Direction out = view->out;
    float out_length = ggx_stretched_length(out.x * view->alpha_x, out.y * view->alpha_y, out.z);
    float in_length = ggx_stretched_length(in.x * view->alpha_x, in.y * view->alpha_y, in.z), z = side * in.z;
    return z > 0.0f ? z * (out_length + out.z) / (out_length * z + in_length * out.z) : 0.0f;
}

static float reflected(const View *view, Direction facet) {
    return unmasked(view, combine(2.0f * dot(view->out, facet), facet, -1.0f, view->out), 1.0f);
}

// Adds the energy that glass keeps with specularFactor 1, and with 0.
static void add_glass(float kept[2], const View *view, Direction facet, float eta, float reflection,
                      float share) {
    float cosine = dot(view->out, facet), squared = refracted_cosine_squared(cosine, eta);
    float refraction =
        squared > 0.0f
            ? unmasked(view, combine(cosine / eta - sqrt(squared), facet, -1.0f / eta, view->out), -1.0f)
            : reflection;
    float f0 = fresnel_at_normal(eta), fresnel = f0 + (1.0f - f0) * dielectric_ramp(cosine, eta);
    kept[0] += share * (refraction + fresnel * (reflection - refraction));
    kept[1] += share * refraction;
}

static float sheen_albedo(Direction out, float alpha) {
    float sum = 0.0f;
    for (int i = 0; i < SHEEN_STEPS; i++) {
        float u = (i + 0.5f) / SHEEN_STEPS, z = u * u, radius = sqrt(1.0f - z * z);
        for (int j = 0; j < SHEEN_STEPS; j++) {
            float azimuth = 0.5f * TURN * (j + 0.5f) / SHEEN_STEPS;
            Direction facet =
                unit((Direction){out.x + radius * cos(azimuth), radius * sin(azimuth), out.z + z});
            sum += 2.0f * u * sheen_reflectance(out.z, z, facet.z, alpha);
        }
    }
    return sum * TURN / (SHEEN_STEPS * SHEEN_STEPS);
}

static float alpha_at(unsigned step, unsigned steps) {
    float roughness = (float)step / (steps - 1);
    return fmax(roughness * roughness, 1e-5f);
}

// Fills all layers of all tables for one cosine and roughness.
static void fill_column(void *unused, size_t column) {
    (void)unused;
    float cosine = fmax(alpha_at(column % TABLE_COSINES, TABLE_COSINES), 1e-4f),
          sine = sqrt(1.0f - cosine * cosine);
    float alpha = alpha_at(column / TABLE_COSINES, TABLE_ROUGHNESSES), share;
    View view = {{sine, 0.0f, cosine}, alpha, alpha};
    float sheen = sheen_albedo(view.out, fmax(alpha, SHEEN_MIN_ROUGHNESS * SHEEN_MIN_ROUGHNESS));
    for (unsigned layer = 0; layer < TABLE_LAYERS; layer++) {
        size_t entry = (size_t)layer * TABLE_COSINES * TABLE_ROUGHNESSES + column;
        float amplitude = fmin(alpha_at(layer, TABLE_LAYERS), 0.99f),
              eta = (1.0f + amplitude) / (1.0f - amplitude);
        float *reflection = tables[TABLE_REFLECTION + entry], *glass = tables[TABLE_GLASS + entry];
        reflection[3] = sheen;
        for (unsigned sample = 0; sample < FACET_SAMPLES; sample++) {
            Direction facet = visible_facet(&view, sample, &share);
            float weight = reflected(&view, facet), facing = dot(view.out, facet);
            reflection[0] += share * weight;
            reflection[1] += share * weight * schlick_ramp(facing);
            reflection[2] += share * weight * dielectric_ramp(facing, eta);
            add_glass(glass, &view, facet, eta, weight, share);
            add_glass(glass + 2, &view, facet, 1.0f / eta, weight, share);
        }
        for (int azimuth = 0; azimuth < 4; azimuth++) {
            View turned = {{sine * sqrt(1.0f - azimuth / 3.0f), sine * sqrt(azimuth / 3.0f), cosine},
                           alpha,
                           alpha_at(layer, TABLE_LAYERS)};
            for (unsigned sample = 0; sample < FACET_SAMPLES; sample++) {
                Direction facet = visible_facet(&turned, sample, &share);
                tables[TABLE_ANISOTROPIC + entry][azimuth] += share * reflected(&turned, facet);
            }
        }
    }
}

// Stream errors are caught by file_replace.
static bool write_source(FILE *stream, const void *unused, Error *error) {
    (void)unused;
    fputs("#include \"render/kernel_set.h\"\nconst float albedo_tables[][4] = {\n", stream);
    for (int i = 0; i < TABLES_SIZE; i++) {
        const float *entry = tables[i];
        if (!isfinite(entry[0] + entry[1] + entry[2] + entry[3]))
            return FAIL(error, "entry %d is not finite", i);
        fprintf(stream, "{%.6ff,%.6ff,%.6ff,%.6ff},\n", entry[0], entry[1], entry[2], entry[3]);
    }
    fputs("};\n", stream);
    return true;
}

int main(int argc, char **argv) {
    Error error = {.message = "usage: make_albedo_tables OUTPUT.c"};
    if (argc == 2) {
        parallel_for((size_t)TABLE_COSINES * TABLE_ROUGHNESSES, fill_column, NULL);
        if (file_replace(argv[1], write_source, NULL, &error))
            return 0;
    }
    log_line(LOG_ERROR, "%s", error.message);
    return 1;
}
