// What every function of the library does at its door. A call runs with the C locale, the default
// floating-point mode and the caller's log, and gives the thread back as it was.
#pragma once

#include "base/error.h"
#include "platform/task.h"

#include <fenv.h>
#include <pinhole/pinhole.h>

// What a thread has, and a call replaces.
typedef struct ThreadState {
    ThreadSetting setting;
    fenv_t floating_point;
} ThreadState;

typedef struct Call {
    Error error;
    pinhole_status status; // to return if it fails
    pinhole_log_callback log;
    void *log_context;
    LogSink sink;
    ThreadState host;
} Call;

// `log` may be NULL. The call must not move until it ends.
void call_begin(Call *call, pinhole_log_callback log, void *log_context);

// Returns the status, and keeps the message of a failure for pinhole_error_message.
pinhole_status call_end(Call *call, bool ok);

// Gives this thread the host's state, for a callback. Returns the state to put back afterwards.
ThreadState call_visit_host(const Call *call);
void thread_state_use(const ThreadState *state);

// Gives a failure this status in place of PINHOLE_FAILED, and returns `ok`.
static inline bool call_expect(Call *call, pinhole_status status, bool ok) {
    if (!ok)
        call->status = status;
    return ok;
}

// `return REFUSE(call, INVALID, "...")` sets the status and the message, and returns false.
#define REFUSE(call, code, ...) ((call)->status = PINHOLE_##code, FAIL(&(call)->error, __VA_ARGS__))

// For the public functions, whose name it puts in the message.
#define GIVEN(call, pointer) ((pointer) || REFUSE(call, INVALID, "%s: `%s` is NULL", __func__, #pointer))

// The same for the place of a new handle, which it clears.
#define GIVEN_EMPTY(call, handle) (GIVEN(call, handle) && (*(handle) = NULL, true))

// The size of a public struct in its first release, whose last member is named. It must never change.
#define FIRST_SIZE(type, last) (offsetof(type, last) + sizeof(((type *)NULL)->last))

// Copy between the library's struct and a caller's, which may be of an earlier or a later release. Members
// that one of the two lacks count as zero. One that the library lacks, but the caller has set, is refused.
bool struct_take(Call *call, void *own, size_t own_size, const void *theirs, size_t first_size);
bool struct_give(Call *call, const void *own, size_t own_size, void *theirs, size_t first_size);
