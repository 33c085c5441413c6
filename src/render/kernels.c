#include "render/kernels_internal.h"

#include "base/memory.h"
#include "shared/features.h"
#include "shared/scattering.h"

#include <stdlib.h>

static const char *const KERNEL_NAMES[PATH_KERNEL_COUNT] = {
    "trace_paths",     "film_accumulate", "film_block_variances", "film_export",
    "wavefront_begin", "wavefront_panes", "wavefront_shade",      "wavefront_trace",
    "guides_gather",   "guides_centre",   "guides_pick"};

// A CPU skips an unused feature with a predicted branch but takes many seconds to compile, so it has just
// two variants of the kernels.
static uint32_t features_to_compile(const Device *device, uint32_t features) {
    uint32_t lambertian =
        FEATURE_TEXTURES | FEATURE_VERTEX_COLORS | FEATURE_SINGLE_SIDED | FEATURE_EMITTERS | FEATURE_PUNCTUAL;
    if (device->is_gpu)
        return features;
    return features & ~lambertian ? FEATURES_ALL : lambertian;
}

// Layered materials would take more, and leave too few warps to hide latency. Smaller kernels get no limit,
// since the compiler then spends registers up to it.
enum { LAYERED_REGISTERS = 128 };

typedef struct Program {
    const char *entry;
    PathKernel first, last;
    uint32_t features; // that its code depends on
} Program;

static const Program MEGAKERNEL = {"megakernel.cl", KERNEL_TRACE_PATHS, KERNEL_EXPORT, FEATURES_ALL};
static const Program WAVEFRONT = {"wavefront.cl", KERNEL_ACCUMULATE, KERNEL_SHADE, FEATURES_ALL};
static const Program WAVEFRONT_TRACE = {"wavefront_trace.cl", KERNEL_TRACE, KERNEL_TRACE, TRAVERSAL_FEATURES};
static const Program GUIDES = {"guides.cl", KERNEL_GUIDES, KERNEL_PICK, FEATURES_ALL};

static bool compile(Kernels *kernels, Compute *compute, const char *folder, const Program *program,
                    Error *error) {
    KernelSet set = {.entry = program->entry,
                     .features = kernels->features & program->features,
                     .folder = folder,
                     .names = KERNEL_NAMES + program->first,
                     .count = program->last - program->first + 1};
    set.registers = set.features & FEATURE_SPECULAR ? LAYERED_REGISTERS : 0;
    return kernel_set_build(compute, &set, kernels->all + program->first, error);
}

Kernels *kernels_create(Compute *compute, const KernelOptions *options, Error *error) {
    Kernels *kernels = memory_new(1, sizeof *kernels, error);
    if (!kernels)
        return NULL;
    const char *folder = options->kernel_folder;
    kernels->features = features_to_compile(&compute->device, options->features);
    kernels->wavefront = options->integrator == INTEGRATOR_AUTO ? compute->device.is_gpu
                                                                : options->integrator == INTEGRATOR_WAVEFRONT;
    bool ok = compile(kernels, compute, folder, kernels->wavefront ? &WAVEFRONT : &MEGAKERNEL, error) &&
              (!kernels->wavefront || compile(kernels, compute, folder, &WAVEFRONT_TRACE, error)) &&
              (!options->guides || compile(kernels, compute, folder, &GUIDES, error)) &&
              buffer_create(&kernels->albedo_tables, compute, TABLES_SIZE * sizeof albedo_tables[0],
                            albedo_tables, "the albedo tables", error);
    if (!ok)
        kernels_destroy(&kernels);
    return kernels;
}

bool kernels_support(const Kernels *kernels, uint32_t features) {
    return (features & ~kernels->features) == 0;
}

void kernels_destroy(Kernels **kernels) {
    if (!*kernels)
        return;
    kernel_set_release((*kernels)->all, PATH_KERNEL_COUNT);
    buffer_free(&(*kernels)->albedo_tables);
    free(*kernels);
    *kernels = NULL;
}
