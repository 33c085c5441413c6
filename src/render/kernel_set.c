#include "render/kernel_set.h"

#include "base/memory.h"
#include "shared/features.h"

#include <stdio.h>
#include <stdlib.h>

bool kernel_set_build(Compute *compute, const KernelSet *set, cl_kernel *kernels, Error *error) {
    const Device *device = &compute->device;
    const char *more = getenv("PINHOLE_KERNEL_OPTIONS");
    char registers[32] = "";
    if (device->is_nvidia && set->registers)
        snprintf(registers, sizeof registers, " -cl-nv-maxrregcount=%u", set->registers);
    char *options =
        text_format(error, "-cl-mad-enable -cl-no-signed-zeros -DFEATURES=%u%s%s%s %s %s", set->features,
                    device->is_nvidia ? " -DDEVICE_NVIDIA -cl-denorms-are-zero"
                    : device->is_gpu  ? ""
                                      : " -DDEVICE_CPU",
                    registers, set->features & FEATURE_SPECULAR ? " -DTEXTURES_OUT_OF_LINE" : "",
                    set->options ? set->options : "", more ? more : "");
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
