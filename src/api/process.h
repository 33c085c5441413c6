// Shields the host's process from OpenCL drivers, and them from it.
#pragma once

#include "base/error.h"

#include <signal.h>

enum { STANDARD_SIGNALS = 32 };

typedef struct SignalHandlers {
    struct sigaction actions[STANDARD_SIGNALS];
} SignalHandlers;

// Whether this is a forked copy of a process that has loaded the drivers. Their threads are gone then, and
// any OpenCL call may wait for ever.
bool process_is_forked(void);

// PoCL and its LLVM install handlers for fifteen signals, SIGINT among them, when the driver starts or first
// compiles. Put these two around work that may do either. The second gives the host its handlers back, but
// keeps any that the host itself has set meanwhile.
void process_lend(SignalHandlers *host);
void process_reclaim(const SignalHandlers *host);
