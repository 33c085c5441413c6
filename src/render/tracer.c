#include "render/tracer_internal.h"

#include "base/memory.h"
#include "shared/features.h"
#include "shared/scattering.h"

#include <stdlib.h>

static const char *const KERNEL_NAMES[TRACER_KERNEL_COUNT] = {
    "trace_paths",     "film_accumulate", "film_block_variances", "wavefront_begin", "wavefront_trace",
    "wavefront_panes", "wavefront_shade", "guides_gather",        "guides_pick"};

// A CPU skips an unused feature with a predicted branch but takes many seconds to compile, so it has just
// two variants of the kernels.
static uint32_t features_to_compile(const Device *device, uint32_t features) {
    uint32_t lambertian =
        FEATURE_TEXTURES | FEATURE_VERTEX_COLORS | FEATURE_SINGLE_SIDED | FEATURE_EMITTERS | FEATURE_PUNCTUAL;
    if (device->is_gpu)
        return features;
    return features & ~lambertian ? FEATURES_ALL : lambertian;
}

static bool compile(Tracer *tracer, Compute *compute, const char *folder, const char *entry,
                    TracerKernel first, TracerKernel last, Error *error) {
    KernelSet set = {entry, tracer->features, folder, NULL, KERNEL_NAMES + first, last - first + 1};
    return kernels_create(compute, &set, tracer->kernels + first, error);
}

Tracer *tracer_create(Compute *compute, const TracerOptions *options, Error *error) {
    Tracer *tracer = memory_new(1, sizeof *tracer, error);
    if (!tracer)
        return NULL;
    const char *folder = options->kernel_folder;
    tracer->features = features_to_compile(&compute->device, options->features);
    tracer->wavefront = options->integrator == INTEGRATOR_AUTO ? compute->device.is_gpu
                                                               : options->integrator == INTEGRATOR_WAVEFRONT;
    bool ok = tracer->wavefront
                  ? compile(tracer, compute, folder, "wavefront.cl", KERNEL_ACCUMULATE, KERNEL_SHADE, error)
                  : compile(tracer, compute, folder, "megakernel.cl", KERNEL_TRACE_PATHS,
                            KERNEL_BLOCK_VARIANCES, error);
    ok = ok &&
         (!options->guides ||
          compile(tracer, compute, folder, "guides.cl", KERNEL_GUIDES, KERNEL_PICK, error)) &&
         buffer_create(&tracer->albedo_tables, compute, TABLES_SIZE * sizeof albedo_tables[0], albedo_tables,
                       "the albedo tables", error);
    if (!ok)
        tracer_destroy(&tracer);
    return tracer;
}

bool tracer_supports(const Tracer *tracer, uint32_t features) {
    return (features & ~tracer->features) == 0;
}

void tracer_destroy(Tracer **tracer) {
    if (!*tracer)
        return;
    kernels_release((*tracer)->kernels, TRACER_KERNEL_COUNT);
    buffer_free(&(*tracer)->albedo_tables);
    free(*tracer);
    *tracer = NULL;
}
