#include "compute/device.h"

#include "base/log.h"
#include "base/memory.h"
#include "compute/compute.h"
#include "compute/drivers.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_PLATFORMS = 32, MAX_PLATFORM_DEVICES = 64, VENDOR_NVIDIA = 0x10de };
enum { COMPUTE_CAPABILITY_MAJOR_NV = 0x4000 }; // of cl_nv_device_attribute_query

// A device, with what decides its place in the list.
typedef struct Candidate {
    Device device;
    int rank;     // 3 discrete GPU, 2 integrated GPU, 1 CPU or accelerator, 0 simulator
    cl_uint slot; // on its platform
} Candidate;

static void text_tidy(char *to, size_t size, const char *from) {
    snprintf(to, size, "%.*s", (int)size - 1, from + strspn(from, " "));
    for (size_t length = strlen(to); length && to[length - 1] == ' ';)
        to[--length] = 0;
    text_make_printable(to);
}

static bool candidate_describe(Candidate *candidate, Error *error) {
    Device *device = &candidate->device;
    char name[1024] = "", driver[1024] = "", platform[1024] = "";
    cl_device_type type = 0;
    cl_uint vendor = 0;
    cl_bool unified = CL_FALSE;
#define QUERY(what, value)                                                                                   \
    { what, sizeof(value), &(value) }
    const struct {
        cl_device_info what;
        size_t size;
        void *value;
    } queries[] = {
        QUERY(CL_DEVICE_NAME, name),
        QUERY(CL_DRIVER_VERSION, driver),
        QUERY(CL_DEVICE_TYPE, type),
        QUERY(CL_DEVICE_VENDOR_ID, vendor),
        QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY, unified),
        QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units),
        QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, device->max_group_size),
        QUERY(CL_DEVICE_IMAGE2D_MAX_WIDTH, device->max_image_width),
        QUERY(CL_DEVICE_IMAGE2D_MAX_HEIGHT, device->max_image_height),
        QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_bytes),
        QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_buffer_bytes),
    };
    cl_int status = clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof platform, platform, NULL);
    for (size_t i = 0; i < COUNT_OF(queries) && status == CL_SUCCESS; i++)
        status = clGetDeviceInfo(device->id, queries[i].what, queries[i].size, queries[i].value, NULL);
    if (!compute_check(status, "describing a device", error))
        return false;
    text_tidy(device->name, sizeof device->name, name);
    text_tidy(device->driver, sizeof device->driver, driver);
    text_tidy(device->platform_name, sizeof device->platform_name, platform);
    bool simulator = (type & CL_DEVICE_TYPE_GPU) && (type & CL_DEVICE_TYPE_CPU);
    if (simulator)
        drivers_serialize();
    device->is_gpu = (type & CL_DEVICE_TYPE_GPU) && !simulator;
    device->is_nvidia = vendor == VENDOR_NVIDIA && strstr(platform, "NVIDIA"); // not through Mesa or PoCL
    cl_uint capability = 0;
    device->has_tensor_cores = device->is_nvidia &&
                               clGetDeviceInfo(device->id, COMPUTE_CAPABILITY_MAJOR_NV, sizeof capability,
                                               &capability, NULL) == CL_SUCCESS &&
                               capability >= 8;
    candidate->rank = simulator ? 0 : !device->is_gpu ? 1 : unified ? 2 : 3;
    return true;
}

static int candidate_compare(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->rank != b->rank)
        return b->rank - a->rank;
    if (a->device.compute_units != b->device.compute_units)
        return a->device.compute_units > b->device.compute_units ? -1 : 1;
    int order = strcmp(a->device.platform_name, b->device.platform_name);
    return order ? order : (int)a->slot - (int)b->slot;
}

// Returns how many it wrote. One broken driver must not hide the others, so failures are only logged.
static size_t platform_scan(cl_platform_id platform, Candidate *candidates) {
    cl_device_id ids[MAX_PLATFORM_DEVICES];
    cl_uint id_count = 0;
    Error error;
    cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(ids), ids, &id_count);
    if (!compute_check(status, "listing a platform's devices", &error)) {
        log_line(LOG_DETAIL, "%s", error.message);
        return 0;
    }
    size_t count = 0;
    for (cl_uint i = 0; i < MIN(id_count, COUNT_OF(ids)); i++) {
        candidates[count] = (Candidate){.device = {.platform = platform, .id = ids[i]}, .slot = i};
        if (candidate_describe(&candidates[count], &error))
            count++;
        else
            log_line(LOG_WARNING, "%s", error.message);
    }
    return count;
}

static bool platforms_scan(DeviceList *list, Error *error) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(COUNT_OF(platforms), platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    platform_count = MIN(platform_count, COUNT_OF(platforms));
    Candidate *candidates =
        memory_new((size_t)platform_count * MAX_PLATFORM_DEVICES, sizeof(Candidate), error);
    if (!candidates)
        return false;
    size_t count = 0;
    for (cl_uint i = 0; i < platform_count; i++)
        count += platform_scan(platforms[i], candidates + count);
    qsort(candidates, count, sizeof *candidates, candidate_compare);
    if (!count)
        error_set(error, "no OpenCL device was found; install your GPU's OpenCL driver, or PoCL to render on "
                         "the CPU (Debian and Ubuntu: pocl-opencl-icd)");
    else if ((list->devices = memory_new(count, sizeof *list->devices, error)))
        for (; list->count < count; list->count++)
            list->devices[list->count] = candidates[list->count].device;
    free(candidates);
    return list->count > 0;
}

bool device_list_create(DeviceList *list, Error *error) {
    // PoCL sets itself up at the first such scan, and shows a second thread no devices meanwhile.
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    *list = (DeviceList){0};
    drivers_configure();
    pthread_mutex_lock(&lock);
    bool ok = platforms_scan(list, error);
    pthread_mutex_unlock(&lock);
    return ok;
}

void device_list_free(DeviceList *list) {
    free(list->devices);
    *list = (DeviceList){0};
}

static bool text_contains(const char *text, const char *part) {
    for (; *text; text++)
        if (strncasecmp(text, part, strlen(part)) == 0)
            return true;
    return false;
}

static bool device_matches(const Device *device, const char *choice) {
    if (strcasecmp(choice, "gpu") == 0)
        return device->is_gpu;
    if (strcasecmp(choice, "cpu") == 0)
        return !device->is_gpu;
    return text_contains(device->name, choice) || text_contains(device->platform_name, choice);
}

const Device *device_list_choose(const DeviceList *list, const char *choice, Error *error) {
    if (!choice)
        return list->devices;
    char *end;
    unsigned long index = strtoul(choice, &end, 10);
    bool is_number = isdigit((unsigned char)*choice) && !*end;
    if (is_number && index < list->count)
        return &list->devices[index];
    bool is_index = is_number && strlen(choice) < 3; // a longer number is a model, such as 4090
    for (size_t i = 0; i < list->count && !is_index; i++)
        if (device_matches(&list->devices[i], choice))
            return &list->devices[i];
    error_set(error, "--device %s: there is no such OpenCL device; choose from", choice);
    for (size_t i = 0; i < list->count; i++)
        error_set(error, "%s%s %zu (%s)", error->message, i ? "," : "", i, list->devices[i].name);
    return NULL;
}
