// A shared library that asks for a job, as libpinhole does.
#include "platform/worker.h"

#include <stdlib.h>

static void nothing_send(Wire *wire, void *context) {
    (void)wire, (void)context;
}

void module_job_try(Error *error);
void module_job_try(Error *error) {
    Bytes reply;
    worker_run(&(WorkerJob){.name = "unknown", .library = "nothing", .request = nothing_send}, &reply, error);
    free(reply.data);
}
