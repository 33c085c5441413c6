#include "platform/parallel.h"

#include "base/memory.h"
#include "platform/task.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MOST_THREADS = 64 };

typedef struct Loop {
    void (*task)(void *context, size_t index);
    void *context;
    size_t count;
    ThreadSetting setting;
    atomic_size_t next;
} Loop;

unsigned parallel_thread_count(void) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores < 1 ? 1 : (unsigned)MIN(cores, MOST_THREADS);
}

static void *loop_run(void *argument) {
    Loop *loop = argument;
    thread_setting_use(loop->setting);
    for (size_t i; (i = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->task(loop->context, i);
    return NULL;
}

void parallel_for(size_t count, void (*task)(void *context, size_t index), void *context) {
    Loop loop = {.task = task, .context = context, .count = count, .setting = thread_setting_current()};
    pthread_t threads[MOST_THREADS];
    size_t wanted = count > 1 ? MIN(count, parallel_thread_count()) : 1, started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, loop_run, &loop) == 0)
        started++;
    loop_run(&loop);
    while (started)
        pthread_join(threads[--started], NULL);
}
