#include "compute/compiler_process.h"

#include "base/log.h"
#include "base/memory.h"
#include "compute/compile.h"
#include "compute/drivers.h"
#include "platform/worker.h"

#include <stdlib.h>
#include <string.h>

static atomic_bool started, stopped;

typedef struct Request {
    char *device_name, *text, *options;
} Request;

static void request_wire(Wire *wire, void *context) {
    Request *request = context;
    wire_text(wire, &request->device_name);
    wire_text(wire, &request->text);
    wire_text(wire, &request->options);
}

// The reply is the binary or the compiler's complaint, and then a byte that is 1 for a binary. The job itself
// fails only where the worker cannot compile at all.
bool compiler_process_serve(Wire *wire, FILE *reply, Error *error) {
    static Request request;
    request_wire(wire, &request);
    DeviceList list;
    if (wire->failed || !device_list_create(&list, error))
        return false;
    Compute *compute = NULL;
    error_set(error, "it cannot find the device");
    for (size_t i = 0; i < list.count && !compute; i++)
        if (strcmp(list.devices[i].name, request.device_name) == 0)
            compute = compute_create(&list.devices[i], NULL, error);
    if (!compute)
        return false;
    Bytes binary;
    cl_program program = compile_source(compute, request.text, request.options, error);
    bool built = program && compile_export(program, &binary, error);
    if (built)
        fwrite(binary.data, 1, binary.size, reply);
    else
        fputs(error->message, reply);
    fputc(built, reply);
    return true;
}

void compiler_process_start(void) {
    drivers_configure();
    stopped = false;
    started = true;
}

void compiler_process_stop(void) {
    stopped = true;
}

CompilerAnswer compiler_process_build(const Device *device, const char *text, const char *options,
                                      Bytes *binary, Error *error) {
    if (!started || !strstr(device->platform_name, "Portable Computing Language"))
        return COMPILER_ABSENT;
    Request request = {(char *)device->name, (char *)text, (char *)options};
    WorkerJob job = {.name = "compile",
                     .library = "the compiler",
                     .request = request_wire,
                     .context = &request,
                     .stop = &stopped};
    if (!worker_run(&job, binary, error)) {
        if (stopped)
            return COMPILER_FAILED;
        log_line(LOG_DETAIL, "compiling without the worker: %s", error->message);
        return COMPILER_ABSENT;
    }
    if (binary->size && binary->data[--binary->size])
        return COMPILER_BUILT;
    error_set(error, "%s", (char *)binary->data);
    free(binary->data);
    *binary = (Bytes){0};
    return COMPILER_FAILED;
}
