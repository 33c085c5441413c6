#include "app/interrupt.h"

#include "platform/clock.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_long first_millisecond; // 0 until there is a signal

// Programs such as `timeout` send one signal twice, to the process and to its group.
static void on_signal(int number) {
    long now = (long)(1000 * clock_seconds()) + 1, first = 0;
    if (!atomic_compare_exchange_strong(&first_millisecond, &first, now) && number == SIGINT &&
        now - first > 1000) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}

void interrupt_catch(void) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool interrupt_requested(void) {
    return first_millisecond != 0;
}
