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
    char flaw[512];     // why pinhole cannot use it; empty if it can
    bool is_gpu;        // false for a simulator that claims every type
    bool is_integrated; // a GPU that shares the host's memory
    // It walks WideNodes. A simulator walks a GPU's nodes, and so does a CPU with PINHOLE_NARROW_NODES.
    bool has_wide_nodes;
    bool has_fma; // in hardware
    bool is_pocl;
    bool has_images;
    bool is_nvidia;        // the compiler takes inline PTX
    bool has_tensor_cores; // and that has the matrix instructions of compute capability 8.0
    uint32_t compute_units;
    size_t max_group_size, max_image_width, max_image_height;
    uint64_t memory_bytes, max_buffer_bytes;
} Device;

typedef struct DeviceList {
    Device *devices; // best first, in an order that does not depend on the order of the platforms
    size_t count;
    Error unloaded; // names the drivers that are installed but do not load; empty if there is none
} DeviceList;

// Fails, with the remedy, where there is no device.
bool device_list_create(DeviceList *list, Error *error);
void device_list_free(DeviceList *list);

// `choice` is an index, "cpu", "gpu", part of a name, or NULL for any device.
bool device_list_matches(const DeviceList *list, const Device *device, const char *choice);

// The best device that matches and has no flaw. It warns of those that it passes over.
const Device *device_list_choose(const DeviceList *list, const char *choice, Error *error);

typedef struct DeviceQuery {
    cl_device_info what;
    size_t size;
    void *value;
} DeviceQuery;

bool device_ask(const Device *device, const DeviceQuery *queries, size_t count, Error *error);

// As in DEVICE_ASK(device, error, QUERY(CL_DEVICE_TYPE, type), ...).
#define QUERY(what, value) ((DeviceQuery){what, sizeof(value), &(value)})
#define DEVICE_ASK(device, error, ...)                                                                       \
    device_ask(device, (DeviceQuery[]){__VA_ARGS__},                                                         \
               sizeof((DeviceQuery[]){__VA_ARGS__}) / sizeof(DeviceQuery), error)
