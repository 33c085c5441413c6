#include "compute/download.h"

#include "base/memory.h"
#include "compute/buffer.h"
#include "compute/drivers.h"
#include "platform/parallel.h"
#include "platform/task.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Pinning is slow, and the system cannot page that memory out, so the area grows only as it is needed.
enum { MOST_PINNED_BYTES = 32 << 20, MOST_PIECES = 32 };

// A thread must copy enough to pay for its start, and a few fill the memory's bandwidth.
enum { BYTES_PER_THREAD = 2 << 20, MOST_THREADS = 6 };

typedef struct Piece {
    size_t start, size; // in the pinned area
    char *data;
} Piece;

struct Downloads {
    cl_command_queue queue;
    Buffer gathered;
    cl_mem memory;
    char *pinned;
    Piece pieces[MOST_PIECES];
    size_t used, count, threads;
    Task task; // while it runs, it alone may touch the rest
    Delivery *delivery;
};

struct Delivery {
    pid_t process;
    _Atomic bool over;
    bool arrived;
    Error error;
};

// Wake those who wait for any delivery.
static pthread_mutex_t ending = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;

// The device's area, once no delivery uses it; or NULL.
static Downloads *downloads_reclaim(const Compute *compute) {
    if (compute->downloads)
        task_finish(&compute->downloads->task, true, &(Error){0});
    return compute->downloads;
}

// OpenCL has no word for pinning; a mapped buffer of host memory is the usual way to get it.
static bool area_pin(Downloads *downloads, const Compute *compute, Error *error) {
    cl_int status;
    downloads->queue = clCreateCommandQueue(compute->context, compute->device.id, 0, &status);
    if (!compute_check(status, "creating a queue", error))
        return false;
    size_t size = downloads->gathered.size;
    drivers_enter();
    downloads->memory = clCreateBuffer(compute->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &status);
    drivers_leave();
    if (status == CL_SUCCESS)
        downloads->pinned = clEnqueueMapBuffer(downloads->queue, downloads->memory, CL_TRUE,
                                               CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &status);
    return compute_check(status, "allocating memory for reading from the device", error);
}

static bool downloads_create(Compute *compute, size_t capacity, Error *error) {
    downloads_free(compute);
    Downloads *downloads = compute->downloads = memory_new(1, sizeof *downloads, error);
    if (downloads &&
        buffer_create(&downloads->gathered, compute, capacity, NULL, "reading from the device", error) &&
        area_pin(downloads, compute, error))
        return true;
    downloads_free(compute);
    return false;
}

void downloads_free(Compute *compute) {
    Downloads *downloads = downloads_reclaim(compute);
    if (!downloads)
        return;
    if (downloads->pinned) {
        clEnqueueUnmapMemObject(downloads->queue, downloads->memory, downloads->pinned, 0, NULL, NULL);
        clFinish(downloads->queue);
    }
    if (downloads->memory)
        clReleaseMemObject(downloads->memory);
    if (downloads->queue)
        clReleaseCommandQueue(downloads->queue);
    buffer_free(&downloads->gathered);
    free(downloads);
    compute->downloads = NULL;
}

// Makes room for `size` more bytes, or for as many as the area can hold.
static bool room_make(Compute *compute, size_t size, Error *error) {
    const Downloads *downloads = downloads_reclaim(compute);
    size_t capacity = downloads ? downloads->gathered.size : 0,
           needed = size + (downloads ? downloads->used : 0);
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
        Piece piece = {downloads->used, MIN(size - done, downloads->gathered.size - downloads->used),
                       (char *)data + done};
        if (!compute_check(clEnqueueCopyBuffer(compute->queue, buffer->memory, downloads->gathered.memory,
                                               done, piece.start, piece.size, 0, NULL, NULL),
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

static bool pieces_fetch(Downloads *downloads, Error *error) {
    bool ok = compute_check(clEnqueueReadBuffer(downloads->queue, downloads->gathered.memory, CL_TRUE, 0,
                                                downloads->used, downloads->pinned, 0, NULL, NULL),
                            "reading from the device", error);
    downloads->threads = MIN(MAX(downloads->used / BYTES_PER_THREAD, 1), MOST_THREADS);
    if (ok)
        parallel_for(downloads->threads, share_copy, downloads);
    downloads->count = downloads->used = 0;
    return ok;
}

static bool delivery_run(void *context, Error *error) {
    (void)error;
    Downloads *downloads = context;
    Delivery *delivery = downloads->delivery;
    delivery->arrived = pieces_fetch(downloads, &delivery->error);
    pthread_mutex_lock(&ending);
    delivery->over = true;
    pthread_cond_broadcast(&ended);
    pthread_mutex_unlock(&ending);
    return true;
}

bool downloads_finish(Compute *compute, bool ok, Delivery **delivery, Error *error) {
    Downloads *downloads = downloads_reclaim(compute);
    if (!downloads || !downloads->count)
        return ok;
    if (!ok || !compute_finish(compute, error) ||
        (delivery && !(*delivery = memory_new(1, sizeof **delivery, error)))) {
        downloads->count = downloads->used = 0;
        return false;
    }
    if (!delivery)
        return pieces_fetch(downloads, error);
    downloads->delivery = *delivery;
    downloads->delivery->process = getpid();
    const LogSink *sink = log_sink_use(NULL); // which may not last as long as the task
    task_start(&downloads->task, delivery_run, downloads);
    log_sink_use(sink);
    return true;
}

bool delivery_wait(const Delivery *delivery, Error *error) {
    if (!delivery)
        return true;
    if (!delivery->over) {
        if (delivery->process != getpid())
            return FAIL(error, "this process was forked before the picture had arrived from the device");
        pthread_mutex_lock(&ending);
        while (!delivery->over)
            pthread_cond_wait(&ended, &ending);
        pthread_mutex_unlock(&ending);
    }
    if (!delivery->arrived)
        *error = delivery->error;
    return delivery->arrived;
}

void delivery_destroy(Delivery **delivery) {
    delivery_wait(*delivery, &(Error){0});
    free(*delivery);
    *delivery = NULL;
}
