// The OpenCL devices of all platforms.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

typedef struct Device {
    cl_platform_id platform;
    cl_device_id id;
    char name[256], platform_name[256], driver[256];
    bool is_gpu;           // false for a simulator that claims every type
    bool is_nvidia;        // the compiler takes inline PTX
    bool has_tensor_cores; // and that has the matrix instructions of compute capability 8.0
    uint32_t compute_units;
    size_t max_group_size, max_image_width, max_image_height;
    uint64_t memory_bytes, max_buffer_bytes;
} Device;

typedef struct DeviceList {
    Device *devices; // best first, in an order that does not depend on the order of the platforms
    size_t count;
} DeviceList;

// Fails, with the remedy, where there is no device.
bool device_list_create(DeviceList *list, Error *error);
void device_list_free(DeviceList *list);

// `choice` is an index, "cpu", "gpu", part of a name, or NULL for the best device.
const Device *device_list_choose(const DeviceList *list, const char *choice, Error *error);
