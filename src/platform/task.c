#include "platform/task.h"

#include <time.h>

// Guard every task's `done`.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t one_done = PTHREAD_COND_INITIALIZER;

ThreadSetting thread_setting_current(void) {
    return (ThreadSetting){log_sink_current(), uselocale((locale_t)0)};
}

void thread_setting_use(ThreadSetting setting) {
    log_sink_use(setting.sink);
    uselocale(setting.locale);
}

static void *task_run(void *argument) {
    Task *task = argument;
    thread_setting_use(task->setting);
    task->failed = !task->work(task->context, &task->error);
    pthread_mutex_lock(&mutex);
    task->done = true;
    pthread_cond_broadcast(&one_done);
    pthread_mutex_unlock(&mutex);
    return NULL;
}

void task_start(Task *task, TaskWork *work, void *context) {
    *task = (Task){.work = work, .context = context, .setting = thread_setting_current()};
    task->running = pthread_create(&task->thread, NULL, task_run, task) == 0;
    if (!task->running)
        task_run(task);
}

bool task_wait(Task *task, unsigned seconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    pthread_mutex_lock(&mutex);
    while (task->running && !task->done && pthread_cond_timedwait(&one_done, &mutex, &deadline) == 0)
        continue;
    bool over = !task->running || task->done;
    pthread_mutex_unlock(&mutex);
    return over;
}

bool task_finish(Task *task, bool ok, Error *error) {
    if (task->running)
        pthread_join(task->thread, NULL);
    if (ok && task->failed) {
        *error = task->error;
        ok = false;
    }
    *task = (Task){0};
    return ok;
}
