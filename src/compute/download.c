#include "compute/download.h"

#include "base/memory.h"
#include "compute/drivers.h"
#include "platform/parallel.h"
#include "platform/task.h"

#include <stdlib.h>
#include <string.h>

// Pinning is slow, and the system cannot page that memory out, so the area grows only as it is needed.
enum { MOST_PINNED_BYTES = 32 << 20, MOST_PIECES = 32 };

// A thread must copy enough to pay for its start, and a few fill the memory's bandwidth.
enum { BYTES_PER_THREAD = 2 << 20, MOST_THREADS = 6 };

typedef struct Piece {
    size_t start, size; // in the pinned area
    char *data;
} Piece;

struct Downloads {
    cl_mem memory;
    char *pinned;
    Piece pieces[MOST_PIECES];
    size_t capacity, used, count, threads;
    bool lent; // to a delivery, which alone may touch the rest
};

struct Delivery {
    Task task;
};

// Guard every area's `lent`.
static pthread_mutex_t lending = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;

// The device's area, once no delivery has it; or NULL.
static Downloads *downloads_reclaim(const Compute *compute) {
    pthread_mutex_lock(&lending);
    while (compute->downloads && compute->downloads->lent)
        pthread_cond_wait(&returned, &lending);
    pthread_mutex_unlock(&lending);
    return compute->downloads;
}

// OpenCL has no word for pinning; a mapped buffer of host memory is the usual way to get it.
static bool downloads_create(Compute *compute, size_t capacity, Error *error) {
    downloads_free(compute);
    Downloads *downloads = compute->downloads = memory_new(1, sizeof *downloads, error);
    if (!downloads)
        return false;
    downloads->capacity = capacity;
    cl_int status;
    drivers_enter();
    downloads->memory = clCreateBuffer(compute->context, CL_MEM_ALLOC_HOST_PTR, capacity, NULL, &status);
    drivers_leave();
    if (status == CL_SUCCESS)
        downloads->pinned =
            clEnqueueMapBuffer(compute->queue, downloads->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               capacity, 0, NULL, NULL, &status);
    if (compute_check(status, "allocating memory for reading from the device", error))
        return true;
    downloads_free(compute);
    return false;
}

void downloads_free(Compute *compute) {
    Downloads *downloads = downloads_reclaim(compute);
    if (downloads && downloads->pinned) {
        clEnqueueUnmapMemObject(compute->queue, downloads->memory, downloads->pinned, 0, NULL, NULL);
        clFinish(compute->queue);
    }
    if (downloads && downloads->memory)
        clReleaseMemObject(downloads->memory);
    free(downloads);
    compute->downloads = NULL;
}

// Makes room for `size` more bytes, or for as many as the area can hold.
static bool room_make(Compute *compute, size_t size, Error *error) {
    const Downloads *downloads = downloads_reclaim(compute);
    size_t capacity = downloads ? downloads->capacity : 0, needed = size + (downloads ? downloads->used : 0);
    if (downloads && needed <= capacity && downloads->count < MOST_PIECES)
        return true;
    return downloads_finish(compute, true, NULL, error) &&
           (MIN(needed, MOST_PINNED_BYTES) <= capacity ||
            downloads_create(compute, MIN(MAX(needed, 2 * capacity), MOST_PINNED_BYTES), error));
}

bool download_queue(const Buffer *buffer, size_t size, void *data, Error *error) {
    Compute *compute = buffer->owner;
    for (size_t done = 0; done < size;) {
        if (!room_make(compute, size - done, error))
            return false;
        Downloads *downloads = compute->downloads;
        Piece piece = {downloads->used, MIN(size - done, downloads->capacity - downloads->used),
                       (char *)data + done};
        if (!compute_check(clEnqueueReadBuffer(compute->queue, buffer->memory, CL_FALSE, done, piece.size,
                                               downloads->pinned + piece.start, 0, NULL, NULL),
                           "reading from the device", error))
            return false;
        downloads->pieces[downloads->count++] = piece;
        downloads->used += piece.size;
        done += piece.size;
    }
    return true;
}

static void share_copy(void *context, size_t thread) {
    const Downloads *downloads = context;
    size_t first = downloads->used * thread / downloads->threads,
           last = downloads->used * (thread + 1) / downloads->threads;
    for (const Piece *piece = downloads->pieces; piece < downloads->pieces + downloads->count; piece++) {
        size_t start = MAX(first, piece->start), end = MIN(last, piece->start + piece->size);
        if (start < end)
            memcpy(piece->data + (start - piece->start), downloads->pinned + start, end - start);
    }
}

static bool pieces_copy(void *context, Error *error) {
    (void)error;
    Downloads *downloads = context;
    downloads->threads = MIN(MAX(downloads->used / BYTES_PER_THREAD, 1), MOST_THREADS);
    parallel_for(downloads->threads, share_copy, downloads);
    pthread_mutex_lock(&lending);
    downloads->count = downloads->used = 0;
    downloads->lent = false;
    pthread_cond_broadcast(&returned);
    pthread_mutex_unlock(&lending);
    return true;
}

bool downloads_finish(Compute *compute, bool ok, Delivery **delivery, Error *error) {
    Downloads *downloads = downloads_reclaim(compute);
    if (!downloads)
        return ok;
    if (!ok || !compute_finish(compute, error) ||
        (delivery && !(*delivery = memory_new(1, sizeof **delivery, error)))) {
        downloads->count = downloads->used = 0;
        return false;
    }
    if (!delivery)
        return pieces_copy(downloads, error);
    downloads->lent = true;
    task_start(&(*delivery)->task, pieces_copy, downloads);
    return true;
}

void delivery_wait(Delivery **delivery) {
    if (*delivery)
        task_finish(&(*delivery)->task, true, &(Error){0});
    free(*delivery);
    *delivery = NULL;
}
