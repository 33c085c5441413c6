// Choosing and opening devices where there is no window.
#pragma once

#include "app/stage.h"

// What --list-devices shows.
bool devices_print(Error *error);

// The device that `choice` means for the process of this rank on its host. Ranks take turns over the GPUs, or
// over the devices of the same name as a named one; an index means that device for all.
const Device *device_choose_for_rank(const DeviceList *list, const char *choice, unsigned host_rank,
                                     Error *error);

// Calls `visit` with the options, or for --device all with a copy for each device, until one fails.
typedef bool DeviceVisit(const Options *options, void *context, Error *error);
bool devices_visit(const Options *options, DeviceVisit *visit, void *context, Error *error);

// A context that is tied to no window.
Compute *device_open(const char *choice, unsigned host_rank, Error *error);

// stage_load, with such a context on the options' device. Whatever the result, the caller destroys *compute.
bool stage_load_headless(Stage *stage, StageRequest request, unsigned host_rank, Compute **compute,
                         Error *error);
