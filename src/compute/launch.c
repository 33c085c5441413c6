#include "compute/launch.h"

#include "base/memory.h"
#include "platform/clock.h"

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

// A launch in whole groups. The slices need not divide it.
typedef struct Launch {
    cl_kernel kernel;
    size_t items, group_size, slice;
} Launch;

static cl_int launch_fit(const Compute *compute, Launch *launch) {
    size_t allowed = 0, required[3] = {0};
    cl_int status = clGetKernelWorkGroupInfo(launch->kernel, compute->device.id, CL_KERNEL_WORK_GROUP_SIZE,
                                             sizeof allowed, &allowed, NULL);
    if (status == CL_SUCCESS)
        status = clGetKernelWorkGroupInfo(launch->kernel, compute->device.id,
                                          CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL);
    size_t local = launch->group_size = required[0] ? required[0] : MAX(MIN(launch->group_size, allowed), 1);
    launch->items = (launch->items + local - 1) / local * local;
    launch->slice = MAX(launch->slice / local, 1) * local;
    return status;
}

// Queues up to `count` of its items, from number `first` on.
static cl_int launch_queue(Compute *compute, const Launch *launch, size_t first, size_t count) {
    count = MIN(count, launch->items - first);
    return clEnqueueNDRangeKernel(compute->queue, launch->kernel, 1, first ? &first : NULL, &count,
                                  &launch->group_size, 0, NULL, NULL);
}

bool kernel_launch_sliced(Compute *compute, cl_kernel kernel, size_t items, size_t group_size,
                          size_t slice_items, Error *error) {
    Launch launch = {kernel, items, group_size, slice_items};
    cl_int status = launch_fit(compute, &launch);
    size_t count = compute->interrupt ? launch.slice : launch.items;
    for (size_t first = 0; first < launch.items && status == CL_SUCCESS; first += count) {
        if (compute->interrupt && compute->interrupt(compute->interrupt_context))
            return FAIL(error, "a launch was interrupted");
        status = launch_queue(compute, &launch, first, count);
        if (compute->interrupt && status == CL_SUCCESS)
            status = clFinish(compute->queue);
    }
    return kernel_check(kernel, status, "launching", error);
}

// What fits in one launch is not waited for, so a fast device soon never waits.
bool kernel_launch_paced(Compute *compute, cl_kernel kernel, size_t items, size_t group_size,
                         size_t slice_items, size_t cost, Error *error) {
    if (compute->interrupt)
        return kernel_launch_sliced(compute, kernel, items, group_size, slice_items, error);
    Launch launch = {kernel, items, group_size, slice_items};
    cl_int status = launch_fit(compute, &launch);
    for (size_t first = 0, slices; first < launch.items && status == CL_SUCCESS;
         first += slices * launch.slice) {
        slices = MAX(launch_pace_limit(compute->pace, 0) / cost, 1);
        bool is_last = first + slices * launch.slice >= launch.items;
        if (!is_last && (status = clFinish(compute->queue)) != CL_SUCCESS)
            break;
        double start = clock_seconds();
        status = launch_queue(compute, &launch, first, slices * launch.slice);
        if (!is_last && status == CL_SUCCESS && (status = clFinish(compute->queue)) == CL_SUCCESS)
            launch_pace_record(&compute->pace, slices * cost, clock_seconds() - start);
    }
    return kernel_check(kernel, status, "launching", error);
}
