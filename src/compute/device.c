#include "compute/device.h"

#include "base/log.h"
#include "base/memory.h"
#include "compute/compute.h"
#include "compute/drivers.h"
#include "compute/fitness.h"
#include "compute/vendors.h"
#include "platform/address_space.h"

#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define POCL_NAME "Portable Computing Language"

enum { MAX_PLATFORMS = 32, MAX_PLATFORM_DEVICES = 64 };
enum { VENDOR_NVIDIA = 0x10de, VENDOR_INTEL = 0x8086 };
enum { COMPUTE_CAPABILITY_MAJOR_NV = 0x4000 }; // of cl_nv_device_attribute_query

// A device, with what decides its place in the list.
typedef struct Candidate {
    Device device;
    int rank;       // 3 discrete GPU, 2 integrated GPU, 1 CPU or accelerator, 0 simulator
    uint32_t lanes; // about how many work-items it runs at once
    cl_uint slot;   // on its platform
} Candidate;

static void text_tidy(char *to, size_t size, const char *from) {
    snprintf(to, size, "%.*s", (int)size - 1, from + strspn(from, " "));
    for (size_t length = strlen(to); length && to[length - 1] == ' ';)
        to[--length] = 0;
    text_make_printable(to);
}

bool device_ask(const Device *device, const DeviceQuery *queries, size_t count, Error *error) {
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < count && status == CL_SUCCESS; i++)
        status = clGetDeviceInfo(device->id, queries[i].what, queries[i].size, queries[i].value, NULL);
    return compute_check(status, "describing a device", error);
}

// A compute unit is one of NVIDIA's multiprocessors, one of Intel's execution units, or one of AMD's own.
static uint32_t lanes_per_unit(const Device *device, cl_uint vendor) {
    return !device->is_gpu ? 1 : vendor == VENDOR_NVIDIA ? 128 : vendor == VENDOR_INTEL ? 8 : 64;
}

static bool candidate_describe(Candidate *candidate, Error *error) {
    Device *device = &candidate->device;
    char name[1024] = "", driver[1024] = "", platform[1024] = "";
    cl_device_type type = 0;
    cl_device_fp_config floats = 0;
    cl_uint vendor = 0;
    cl_bool unified = CL_FALSE, images = CL_FALSE;
    if (!compute_check(clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof platform, platform, NULL),
                       "describing a platform", error) ||
        !DEVICE_ASK(device, error, QUERY(CL_DEVICE_NAME, name), QUERY(CL_DRIVER_VERSION, driver),
                    QUERY(CL_DEVICE_TYPE, type), QUERY(CL_DEVICE_VENDOR_ID, vendor),
                    QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY, unified), QUERY(CL_DEVICE_IMAGE_SUPPORT, images),
                    QUERY(CL_DEVICE_SINGLE_FP_CONFIG, floats),
                    QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units),
                    QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, device->max_group_size),
                    QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_bytes),
                    QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_buffer_bytes)) ||
        (images && !DEVICE_ASK(device, error, QUERY(CL_DEVICE_IMAGE2D_MAX_WIDTH, device->max_image_width),
                               QUERY(CL_DEVICE_IMAGE2D_MAX_HEIGHT, device->max_image_height))))
        return false;
    text_tidy(device->name, sizeof device->name, name);
    text_tidy(device->driver, sizeof device->driver, driver);
    text_tidy(device->platform_name, sizeof device->platform_name, platform);
    bool simulator = (type & CL_DEVICE_TYPE_GPU) && (type & CL_DEVICE_TYPE_CPU);
    if (simulator)
        drivers_serialize();
    device->is_gpu = (type & CL_DEVICE_TYPE_GPU) && !simulator;
    device->has_wide_nodes = !device->is_gpu && !simulator && !getenv("PINHOLE_NARROW_NODES");
    device->is_integrated = device->is_gpu && unified;
    device->has_fma = floats & CL_FP_FMA;
    device->is_pocl = strstr(platform, POCL_NAME);
    device->has_images = images;
    device->is_nvidia = vendor == VENDOR_NVIDIA && strstr(platform, "NVIDIA"); // not through Mesa or PoCL
    cl_uint capability = 0;
    device->has_tensor_cores = device->is_nvidia &&
                               clGetDeviceInfo(device->id, COMPUTE_CAPABILITY_MAJOR_NV, sizeof capability,
                                               &capability, NULL) == CL_SUCCESS &&
                               capability >= 8;
    candidate->rank = simulator ? 0 : !device->is_gpu ? 1 : unified ? 2 : 3;
    candidate->lanes = device->compute_units * lanes_per_unit(device, vendor);
    if (!fitness_check(device, error))
        text_tidy(device->flaw, sizeof device->flaw, error->message);
    return true;
}

static int candidate_compare(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->rank != b->rank)
        return b->rank - a->rank;
    if (a->lanes != b->lanes)
        return a->lanes > b->lanes ? -1 : 1;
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

static void absence_explain(const DeviceList *list, const cl_platform_id *platforms, cl_uint count,
                            Error *error) {
    error_set(error, "no OpenCL device was found");
    if (*list->unloaded.message)
        error_set(error, "%s; %s", error->message, list->unloaded.message);
    for (cl_uint i = 0; i < count; i++) {
        char name[1024] = "";
        if (clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL) == CL_SUCCESS)
            error_set(error, "%s; the driver %s loads but offers none", error->message, name);
        Error scratch;
        if (strstr(name, POCL_NAME) && !drivers_check_scratch(&scratch))
            error_set(error, "%s; %s", error->message, scratch.message);
    }
    if (address_space_limit())
        error_set(error, "%s; ulimit -v %" PRIu64 " may be too low for a driver", error->message,
                  address_space_limit() >> 10);
    if (!*list->unloaded.message)
        error_set(error,
                  "%s; install your GPU's OpenCL driver, or PoCL to render on the CPU (Debian and Ubuntu: "
                  "pocl-opencl-icd)",
                  error->message);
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
    if (!count || candidates->rank) // a simulator takes the loader's place
        vendors_check(&list->unloaded);
    if (!count)
        absence_explain(list, platforms, platform_count, error);
    else if ((list->devices = memory_new(count, sizeof *list->devices, error)))
        for (; list->count < count; list->count++)
            list->devices[list->count] = candidates[list->count].device;
    free(candidates);
    return list->count > 0;
}

bool device_list_create(DeviceList *list, Error *error) {
    // PoCL sets itself up at the first such scan, and shows a second thread no devices meanwhile.
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;
    *list = (DeviceList){0};
    drivers_configure();
    pthread_mutex_lock(&lock);
    loaded = loaded || drivers_check_room(error);
    bool ok = loaded && platforms_scan(list, error);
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

bool device_list_matches(const DeviceList *list, const Device *device, const char *choice) {
    if (!choice)
        return true;
    char *end;
    unsigned long index = strtoul(choice, &end, 10);
    bool is_number = isdigit((unsigned char)*choice) && !*end;
    if (is_number && (index < list->count || strlen(choice) < 3)) // a longer number is a model, such as 4090
        return (size_t)(device - list->devices) == index;
    if (strcasecmp(choice, "gpu") == 0)
        return device->is_gpu;
    if (strcasecmp(choice, "cpu") == 0)
        return !device->is_gpu;
    return text_contains(device->name, choice) || text_contains(device->platform_name, choice);
}

const Device *device_list_choose(const DeviceList *list, const char *choice, Error *error) {
    if (!choice && *list->unloaded.message)
        log_line(LOG_WARNING, "%s", list->unloaded.message);
    bool refused = false;
    for (const Device *device = list->devices; device < list->devices + list->count; device++) {
        if (!device_list_matches(list, device, choice))
            continue;
        if (refused)
            log_line(LOG_WARNING, "%s; trying %s instead", error->message, device->name);
        if (!*device->flaw)
            return device;
        error_set(error, "%s cannot be used: %s", device->name, device->flaw);
        refused = true;
    }
    if (refused)
        return NULL;
    error_set(error, "--device %s: there is no such OpenCL device; choose from", choice);
    for (size_t i = 0; i < list->count; i++)
        error_set(error, "%s%s %zu (%s)", error->message, i ? "," : "", i, list->devices[i].name);
    if (*list->unloaded.message)
        error_set(error, "%s; %s", error->message, list->unloaded.message);
    return NULL;
}
