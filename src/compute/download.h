// Brings large buffers to the host. A GPU can write only to memory that its driver has pinned, and the
// driver's own detour through such memory is slow. So downloads gather in a pinned area, which several
// threads empty.
#pragma once

#include "compute/compute.h"

// Queues a read of the buffer's first `size` bytes; later commands may overwrite them. Whatever the result,
// downloads_finish must follow, and `data` must stay valid until then.
bool download_queue(const Buffer *buffer, size_t size, void *data, Error *error);

// Downloads that have left the device, and are still being copied to where they belong.
typedef struct Delivery Delivery;

// Waits until all have arrived. Without `ok` it drops them instead, and returns false. Given a `delivery`,
// which must hold NULL, it may leave the last copying to that, so that the device can be given other work.
bool downloads_finish(Compute *compute, bool ok, Delivery **delivery, Error *error);

// Until this returns, the data must stay valid and untouched. Safe on any thread and on NULL; leaves NULL.
void delivery_wait(Delivery **delivery);

// For compute_destroy.
void downloads_free(Compute *compute);
