#include "api/call.h"

#include "base/memory.h"

#include <string.h>

enum { LARGEST_STRUCT = 4096 }; // a larger size was never set

static _Thread_local Error latest_failure;
static locale_t c_locale;

const char *pinhole_error_message(void) {
    return latest_failure.message;
}

const char *pinhole_version(void) {
    return PINHOLE_VERSION;
}

static ThreadState thread_state_current(void) {
    ThreadState state = {.setting = thread_setting_current()};
    fegetenv(&state.floating_point);
    return state;
}

void thread_state_use(const ThreadState *state) {
    thread_setting_use(state->setting);
    fesetenv(&state->floating_point);
}

ThreadState call_visit_host(const Call *call) {
    ThreadState own = thread_state_current();
    thread_state_use(&call->host);
    return own;
}

static void line_deliver(void *context, LogLevel level, const char *line) {
    static const pinhole_log_level LEVELS[] = {[LOG_ERROR] = PINHOLE_LOG_ERROR,
                                               [LOG_WARNING] = PINHOLE_LOG_WARNING,
                                               [LOG_NOTE] = PINHOLE_LOG_NOTE,
                                               [LOG_DETAIL] = PINHOLE_LOG_DETAIL};
    const Call *call = context;
    ThreadState own = call_visit_host(call);
    call->log(call->log_context, LEVELS[level], line);
    thread_state_use(&own);
}

// The C libraries hand out a static object for this locale, so it cannot fail.
static void c_locale_create(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

void call_begin(Call *call, pinhole_log_callback log, void *log_context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, c_locale_create);
    *call = (Call){.status = PINHOLE_FAILED,
                   .log = log,
                   .log_context = log_context,
                   .sink = {line_deliver, call, LOG_DETAIL},
                   .host = thread_state_current()};
    thread_setting_use((ThreadSetting){.sink = log ? &call->sink : NULL, .locale = c_locale});
    fesetenv(FE_DFL_ENV);
}

pinhole_status call_end(Call *call, bool ok) {
    if (!ok) {
        text_make_printable(call->error.message);
        latest_failure = call->error;
    }
    thread_state_use(&call->host);
    return ok ? PINHOLE_OK : call->error.out_of_memory ? PINHOLE_OUT_OF_MEMORY : call->status;
}

static bool struct_measure(Call *call, const void *theirs, size_t first_size, size_t *size) {
    memcpy(size, theirs, sizeof *size);
    return (*size >= first_size && *size <= LARGEST_STRUCT) ||
           REFUSE(call, INVALID, "a struct's `struct_size` is %zu; set it to the struct's sizeof", *size);
}

bool struct_take(Call *call, void *own, size_t own_size, const void *theirs, size_t first_size) {
    size_t size;
    if (!struct_measure(call, theirs, first_size, &size))
        return false;
    for (size_t i = own_size; i < size; i++)
        if (((const char *)theirs)[i])
            return REFUSE(call, INVALID, "a struct sets a member that needs a newer libpinhole than %s",
                          PINHOLE_VERSION);
    memset(own, 0, own_size);
    memcpy(own, theirs, MIN(size, own_size));
    return true;
}

bool struct_give(Call *call, const void *own, size_t own_size, void *theirs, size_t first_size) {
    size_t size;
    if (!struct_measure(call, theirs, first_size, &size))
        return false;
    memset(theirs, 0, size);
    memcpy(theirs, own, MIN(size, own_size));
    memcpy(theirs, &size, sizeof size);
    return true;
}
