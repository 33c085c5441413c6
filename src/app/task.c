#include "app/task.h"

#include <stddef.h>

static void *task_run(void *argument) {
    Task *task = argument;
    task->failed = !task->work(task->context, &task->error);
    return NULL;
}

void task_start(Task *task, TaskWork *work, void *context) {
    *task = (Task){.work = work, .context = context};
    task->running = pthread_create(&task->thread, NULL, task_run, task) == 0;
    if (!task->running)
        task_run(task);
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
