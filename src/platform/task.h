// One piece of work that can fail, on a thread of its own.
#pragma once

#include "base/error.h"
#include "base/log.h"

#include <locale.h>
#include <pthread.h>

// What a new thread takes over from the one that starts it. Both are borrowed, and must outlive the thread.
typedef struct ThreadSetting {
    const LogSink *sink;
    locale_t locale;
} ThreadSetting;

ThreadSetting thread_setting_current(void);
void thread_setting_use(ThreadSetting setting);

typedef bool TaskWork(void *context, Error *error);

typedef struct Task {
    TaskWork *work;
    void *context;
    ThreadSetting setting;
    pthread_t thread;
    bool running, failed, done;
    Error error;
} Task;

// Where no thread can be started, does the work at once. The task must not move until it is finished.
void task_start(Task *task, TaskWork *work, void *context);

// Waits at most this long, and returns whether task_finish would now return at once.
bool task_wait(Task *task, unsigned seconds);

// Waits, and returns whether both the work and what came before (`ok`) succeeded; the earlier error stands.
// Safe on a zeroed task; leaves it zeroed.
bool task_finish(Task *task, bool ok, Error *error);
