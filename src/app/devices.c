#include "app/devices.h"

#include "base/log.h"
#include "compute/drivers.h"

#include <stdio.h>
#include <string.h>

bool devices_print(Error *error) {
    DeviceList list;
    if (!device_list_create(&list, error))
        return false;
    for (size_t i = 0; i < list.count; i++) {
        const Device *device = &list.devices[i];
        char line[1024];
        snprintf(line, sizeof line, "%zu: %s (%s, %u compute units, %.1f GiB; %s, driver %s)", i,
                 device->name, device->is_gpu ? "GPU" : "CPU", device->compute_units,
                 (double)device->memory_bytes / (1 << 30), device->platform_name, device->driver);
        text_make_printable(line);
        puts(line);
    }
    device_list_free(&list);
    return true;
}

const Device *device_choose_for_rank(const DeviceList *list, const char *choice, unsigned host_rank,
                                     Error *error) {
    const Device *first = device_list_choose(list, choice, error);
    if (!first || (choice && !choice[strspn(choice, "0123456789")]))
        return first;
    bool any_gpu = first->is_gpu && (!choice || strcmp(choice, "gpu") == 0);
    for (size_t i = (size_t)(first - list->devices);; i = (i + 1) % list->count) {
        const Device *device = &list->devices[i];
        if ((any_gpu ? device->is_gpu : strcmp(device->name, first->name) == 0) && host_rank-- == 0)
            return device;
    }
}

bool devices_visit(const Options *options, DeviceVisit *visit, void *context, Error *error) {
    if (!devices_all_chosen(options))
        return visit(options, context, error);
    DeviceList list;
    if (!device_list_create(&list, error))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < list.count; i++) {
        char index[24];
        snprintf(index, sizeof index, "%zu", i);
        Options one = *options;
        one.device = index;
        ok = visit(&one, context, error);
    }
    device_list_free(&list);
    return ok;
}

Compute *device_open(const char *choice, unsigned host_rank, Error *error) {
    DeviceList list;
    if (!device_list_create(&list, error))
        return NULL;
    const Device *device = device_choose_for_rank(&list, choice, host_rank, error);
    Compute *compute = device ? compute_create(device, NULL, error) : NULL;
    device_list_free(&list);
    return compute;
}

typedef struct Opening {
    const char *choice;
    unsigned host_rank;
    Compute *compute;
} Opening;

static Compute *opening_run(void *context, Error *error) {
    Opening *opening = context;
    return opening->compute = device_open(opening->choice, opening->host_rank, error);
}

bool stage_load_headless(Stage *stage, StageRequest request, unsigned host_rank, Compute **compute,
                         Error *error) {
    drivers_configure(); // it changes the environment, so no other thread may run yet
    Opening opening = {.choice = request.options->device, .host_rank = host_rank};
    request.compute_get = opening_run;
    request.context = &opening;
    bool ok = stage_load(stage, &request, error);
    *compute = opening.compute;
    return ok;
}
