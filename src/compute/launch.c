#include "compute/launch.h"

#include "base/memory.h"

static bool kernel_check(cl_kernel kernel, cl_int status, const char *action, Error *error) {
    if (compute_check(status, action, error))
        return true;
    char name[128] = "";
    if (clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) == CL_SUCCESS)
        error_prefix(error, "kernel %s", name);
    return false;
}

bool kernel_set_arguments(cl_kernel kernel, const KernelArgument *arguments, size_t count, Error *error) {
    for (unsigned i = 0; i < count; i++) {
        cl_int status = clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value);
        if (!kernel_check(kernel, status, "setting it", error)) {
            error_prefix(error, "argument %u", i);
            return false;
        }
    }
    return true;
}

bool kernel_launch(Compute *compute, cl_kernel kernel, size_t items, size_t group_size, Error *error) {
    enum { SLICE_ITEMS = 32768 }; // a few milliseconds of filtering on two cores
    return kernel_launch_sliced(compute, kernel, items, group_size, SLICE_ITEMS, error);
}

bool kernel_launch_sliced(Compute *compute, cl_kernel kernel, size_t items, size_t group_size,
                          size_t slice_items, Error *error) {
    size_t allowed = 0;
    cl_int status = clGetKernelWorkGroupInfo(kernel, compute->device.id, CL_KERNEL_WORK_GROUP_SIZE,
                                             sizeof allowed, &allowed, NULL);
    size_t local = MAX(MIN(group_size, allowed), 1), global = (items + local - 1) / local * local;
    size_t slice = compute->interrupt ? MAX(slice_items / local, 1) * local : global;
    for (size_t first = 0; first < global && status == CL_SUCCESS; first += slice) {
        if (compute->interrupt && compute->interrupt(compute->interrupt_context))
            return FAIL(error, "a launch was interrupted");
        size_t count = MIN(slice, global - first);
        status = clEnqueueNDRangeKernel(compute->queue, kernel, 1, first ? &first : NULL, &count, &local, 0,
                                        NULL, NULL);
        if (compute->interrupt && status == CL_SUCCESS)
            status = clFinish(compute->queue);
    }
    return kernel_check(kernel, status, "launching", error);
}
