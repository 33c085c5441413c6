// Builds the programs of kernels/, and the set of them that traces paths.
#include "render/kernel_set.h"

#include "base/memory.h"
#include "platform/task.h"
#include "shared/features.h"
#include "shared/scattering.h"

#include <stdio.h>
#include <stdlib.h>

bool kernel_set_build(Compute *compute, const KernelSet *set, cl_kernel *kernels, Error *error) {
    const Device *device = &compute->device;
    const char *more = getenv("PINHOLE_KERNEL_OPTIONS");
    enum { NVIDIA_UNIT_REGISTERS = 1 << 16 };
    char registers[64] = "";
    if (device->is_nvidia && set->registers)
        snprintf(registers, sizeof registers, " -cl-nv-maxrregcount=%u -DUNIT_ITEMS=%u", set->registers,
                 NVIDIA_UNIT_REGISTERS / set->registers);
    // Indices ride in the fourth lane of vectors. As floats they are denormal, which a CPU multiplies slowly.
    char *options = text_format(
        error, "-cl-mad-enable -cl-no-signed-zeros -cl-denorms-are-zero -DFEATURES=%u%s%s%s%s%s %s %s",
        set->features,
        device->is_nvidia ? " -DDEVICE_NVIDIA"
        : device->is_gpu  ? ""
                          : " -DDEVICE_CPU",
        device->has_wide_nodes ? " -DWIDE_NODES" : "", device->has_fma ? "" : " -DFMA_EMULATED", registers,
        set->features & FEATURE_SPECULAR ? " -DTEXTURES_OUT_OF_LINE" : "", set->options ? set->options : "",
        more ? more : "");
    ProgramSource source = {set->entry, embedded_kernels, set->more_files, set->folder, options};
    cl_program program = options ? program_build(compute, &source, error) : NULL;
    free(options);
    if (!program)
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < set->count; i++)
        ok = (kernels[i] = program_kernel(program, set->names[i], error)) != NULL;
    cl_int released = clReleaseProgram(program); // its kernels keep it alive
    return ok && compute_check(released, "releasing a program", error);
}

void kernel_set_release(cl_kernel *kernels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (kernels[i])
            clReleaseKernel(kernels[i]);
        kernels[i] = NULL;
    }
}

static const char *const KERNEL_NAMES[PATH_KERNEL_COUNT] = {
    [KERNEL_TRACE_PATHS] = "trace_paths",
    [KERNEL_ACCUMULATE] = "film_accumulate",
    [KERNEL_BLOCK_VARIANCES] = "film_block_variances",
    [KERNEL_EXPORT] = "film_export",
    [KERNEL_BEGIN] = "wavefront_begin",
    [KERNEL_PANES] = "wavefront_panes",
    [KERNEL_SHADE] = "wavefront_shade",
    [KERNEL_TRACE] = "wavefront_trace",
    [KERNEL_GUIDES] = "guides_gather",
    [KERNEL_CENTRE] = "guides_centre",
    [KERNEL_MASK] = "guides_mask",
    [KERNEL_PICK] = "guides_pick",
};

// A CPU skips an unused feature with a predicted branch but takes many seconds to compile, so it has just
// two variants of the kernels. The variable lets tests meet a GPU's many.
static bool has_few_variants(const Device *device) {
    return !device->is_gpu && !getenv("PINHOLE_EXACT_FEATURES");
}

static uint32_t features_to_compile(const Device *device, uint32_t features) {
    uint32_t lambertian = FEATURE_TEXTURES | FEATURE_VERTEX_COLORS | FEATURE_SINGLE_SIDED | FEATURE_EMITTERS |
                          FEATURE_PUNCTUAL | FEATURE_SUN | FEATURE_SOFT_ALPHA | FEATURE_COINCIDENT;
    if (!has_few_variants(device))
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

typedef struct LateProgram {
    const Kernels *owner;
    LateKernel first;
    Task task;
    bool started, built;
} LateProgram;

struct LatePrograms {
    Compute *compute;
    char *folder;
    LateProgram programs[LATE_GUIDE_FIT];
    cl_kernel all[LATE_KERNEL_COUNT];
};

static bool late_program_build(void *context, Error *error) {
    static const char *const NAMES[] = {
        [LATE_PHOTONS] = "trace_photons", [LATE_LEARN_PATHS] = "learn_paths", [LATE_GUIDE_FIT] = "guide_fit"};
    const LateProgram *program = context;
    const Kernels *kernels = program->owner;
    LateKernel first = program->first;
    bool layered = kernels->features & FEATURE_SPECULAR;
    KernelSet set = {.entry = first == LATE_PHOTONS ? "photons.cl" : "learning.cl",
                     .features = kernels->features,
                     .folder = kernels->late->folder,
                     .names = NAMES + first,
                     .count = first == LATE_LEARN_PATHS ? 2 : 1,
                     .registers = layered ? LAYERED_REGISTERS : 0};
    set.features |= first != LATE_CAUSTIC && first != LATE_PHOTONS ? FEATURE_GUIDING : 0;
    set.features |= first != LATE_GUIDED && layered ? FEATURE_CAUSTICS : 0;
    if (first < LATE_PHOTONS) {
        set.entry = (kernels->wavefront ? WAVEFRONT : MEGAKERNEL).entry;
        set.names = KERNEL_NAMES + (kernels->wavefront ? KERNEL_SHADE : KERNEL_TRACE_PATHS);
    }
    return kernel_set_build(kernels->late->compute, &set, kernels->late->all + first, error);
}

bool kernels_fetch(const Kernels *kernels, LateKernel which, bool waits, cl_kernel *kernel, Error *error) {
    LatePrograms *late = kernels->late;
    if (which < LATE_PHOTONS && has_few_variants(&late->compute->device))
        which = LATE_GUIDED_CAUSTIC;
    LateKernel first = MIN(which, LATE_LEARN_PATHS);
    LateProgram *program = &late->programs[first];
    if (!program->started) {
        *program = (LateProgram){kernels, first, .started = true};
        task_start(&program->task, late_program_build, program);
    }
    if (!program->built && (waits || task_wait(&program->task, 0))) {
        if (!(program->started = program->built = task_finish(&program->task, true, error))) {
            kernel_set_release(late->all + first, first == LATE_LEARN_PATHS ? 2 : 1);
            return false;
        }
    }
    *kernel = program->built ? late->all[which] : NULL;
    return true;
}

bool kernels_are_compiling(const Kernels *kernels) {
    for (size_t i = 0; i < COUNT_OF(kernels->late->programs); i++)
        if (!task_wait(&kernels->late->programs[i].task, 0))
            return true;
    return false;
}

static bool late_programs_create(Kernels *kernels, Compute *compute, const char *folder, Error *error) {
    if (!(kernels->late = memory_new(1, sizeof *kernels->late, error)))
        return false;
    kernels->late->compute = compute;
    return !folder || (kernels->late->folder = text_format(error, "%s", folder));
}

static void late_programs_destroy(LatePrograms *late) {
    if (!late)
        return;
    for (size_t i = 0; i < COUNT_OF(late->programs); i++)
        task_finish(&late->programs[i].task, false, &(Error){0});
    kernel_set_release(late->all, LATE_KERNEL_COUNT);
    free(late->folder);
    free(late);
}

Kernels *kernels_create(Compute *compute, const KernelOptions *options, Error *error) {
    Kernels *kernels = memory_new(1, sizeof *kernels, error);
    if (!kernels)
        return NULL;
    const char *folder = options->kernel_folder;
    kernels->features = features_to_compile(&compute->device, options->features);
    kernels->wavefront = options->integrator == INTEGRATOR_AUTO ? compute->device.is_gpu
                                                                : options->integrator == INTEGRATOR_WAVEFRONT;
    bool ok = late_programs_create(kernels, compute, folder, error) &&
              compile(kernels, compute, folder, kernels->wavefront ? &WAVEFRONT : &MEGAKERNEL, error) &&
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
    late_programs_destroy((*kernels)->late);
    kernel_set_release((*kernels)->all, PATH_KERNEL_COUNT);
    buffer_free(&(*kernels)->albedo_tables);
    free(*kernels);
    *kernels = NULL;
}
