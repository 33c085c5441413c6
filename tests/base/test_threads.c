// Threads take over the sink and the locale of the thread that starts them, and no other's.
#include "check.h"

#include "platform/parallel.h"
#include "platform/task.h"

#include <stdatomic.h>

enum { LINES = 20000 };

typedef struct Caller {
    locale_t locale;
    atomic_int lines; // that reached its sink, from a thread with its locale
} Caller;

static void line_count(void *context, LogLevel level, const char *line) {
    (void)level, (void)line;
    Caller *caller = context;
    caller->lines += uselocale((locale_t)0) == caller->locale;
}

static void line_log(void *context, size_t index) {
    (void)context;
    log_line(LOG_NOTE, "%zu", index);
    log_line(LOG_DETAIL, "%zu", index);
}

static bool lines_log(void *context, Error *error) {
    (void)error;
    parallel_for(LINES, line_log, context);
    return true;
}

static void two_callers_keep_their_own(void **state) {
    (void)state;
    Caller callers[2] = {0};
    LogSink sinks[2];
    Task tasks[2];
    for (int i = 0; i < 2; i++) {
        callers[i].locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
        sinks[i] = (LogSink){line_count, &callers[i], i ? LOG_DETAIL : LOG_NOTE};
        assert_ptr_equal(log_sink_use(&sinks[i]), i ? &sinks[0] : NULL);
        uselocale(callers[i].locale);
        task_start(&tasks[i], lines_log, NULL);
    }
    thread_setting_use((ThreadSetting){NULL, LC_GLOBAL_LOCALE});
    Error error;
    for (int i = 0; i < 2; i++) {
        require_ok(task_finish(&tasks[i], true, &error));
        assert_int_equal(callers[i].lines, (i + 1) * LINES);
        freelocale(callers[i].locale);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_callers_keep_their_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
