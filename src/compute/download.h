// Brings large buffers to the host while the device goes on with other work. Downloads gather in a buffer on
// the device, which a queue of its own reads. A GPU can write only to memory that its driver has pinned, and
// the driver's own detour through such memory is slow. So that read goes to a pinned area, which several
// threads empty.
#pragma once

#include "compute/compute.h"

// Queues a read of the buffer's first `size` bytes; later commands may overwrite them. Whatever the result,
// downloads_finish must follow, and `data` must stay valid until then.
bool download_queue(const Buffer *buffer, size_t size, void *data, Error *error);

// Downloads that are on their way. It may outlive its device.
typedef struct Delivery Delivery;

// Waits until all have arrived. Without `ok` it drops them instead, and returns false. Given a `delivery`,
// which must hold NULL, it waits only until the device is free for other work.
bool downloads_finish(Compute *compute, bool ok, Delivery **delivery, Error *error);

// Until this returns, the data must stay valid and untouched. Safe on NULL, and on several threads at once.
bool delivery_wait(const Delivery *delivery, Error *error);

// Waits first. Safe on NULL; clears the handle.
void delivery_destroy(Delivery **delivery);

// For compute_destroy.
void downloads_free(Compute *compute);
