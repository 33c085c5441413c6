#include "app/compute_gate.h"

void compute_gate_close(ComputeGate *gate) {
    pthread_mutexattr_t checked;
    pthread_mutexattr_init(&checked);
    pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&gate->lock, &checked);
    pthread_mutexattr_destroy(&checked);
    pthread_mutex_lock(&gate->lock);
}

void compute_gate_open(ComputeGate *gate, Compute *compute, const Error *reason) {
    gate->compute = compute;
    if (!compute)
        gate->error = *reason;
    pthread_mutex_unlock(&gate->lock);
}

Compute *compute_gate_pass(void *gate, Error *error) {
    ComputeGate *passed = gate;
    if (pthread_mutex_lock(&passed->lock) != 0) { // this is the maker's thread, so task_start found no other
        error_set(error, "cannot start a thread");
        return NULL;
    }
    pthread_mutex_unlock(&passed->lock);
    if (!passed->compute)
        *error = passed->error;
    return passed->compute;
}

void compute_gate_free(ComputeGate *gate) {
    pthread_mutex_destroy(&gate->lock);
}
