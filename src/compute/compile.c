#include "compute/compile.h"

#include "base/log.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

// NULL if there is no log, or only white space.
static char *build_log_read(cl_program program, cl_device_id device) {
    size_t size = 0;
    Error error;
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        return NULL;
    char *log = memory_new(size + 1, 1, &error);
    if (log && clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) == CL_SUCCESS &&
        log[strspn(log, " \t\r\n")])
        return log;
    free(log);
    return NULL;
}

// NVIDIA's compiler and Oclgrind ignore #line, and count the lines of the whole text. This puts the file's
// own name and line in their place. Any other message is copied as it is.
static void message_locate(Error *located, const char *message, const char *text) {
    static const char *const NAMELESS[] = {"<kernel>:", "input.cl:"};
    char *rest = NULL;
    unsigned long wanted = 0, number = 0;
    for (size_t i = 0; i < COUNT_OF(NAMELESS); i++)
        if (strncmp(message, NAMELESS[i], strlen(NAMELESS[i])) == 0)
            wanted = strtoul(message + strlen(NAMELESS[i]), &rest, 10);
    char *name = NULL;
    for (const char *end; wanted > 1 && (end = strchr(text, '\n')); text = end + 1, wanted--)
        number = strncmp(text, "#line ", 6) == 0 ? strtoul(text + 6, &name, 10) : number + 1;
    if (name && strncmp(name, " \"", 2) == 0)
        error_set(located, "%.*s:%lu%s", (int)strcspn(name + 2, "\"\n"), name + 2, number, rest);
    else
        error_set(located, "%s", message);
}

// Logs each line, and puts its first error, if it has one, in `first_error`.
static void build_log_report(cl_program program, cl_device_id device, const char *text, LogLevel level,
                             Error *first_error) {
    char *log = build_log_read(program, device), *rest = NULL;
    bool found = false;
    for (char *line = log ? strtok_r(log, "\r\n", &rest) : NULL; line; line = strtok_r(NULL, "\r\n", &rest)) {
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        Error located;
        message_locate(&located, line, text);
        // The sink says "error" itself.
        log_line(level, "%s", located.message + (strncmp(line, "error: ", 7) == 0 ? 7 : 0));
        if (!found && strstr(line, "error")) {
            *first_error = located;
            found = true;
        }
    }
    free(log);
}

cl_program compile_source(Compute *compute, const char *text, const char *options, Error *error) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(compute->context, 1, &text, NULL, &status);
    if (!compute_check(status, "creating the program", error))
        return NULL;
    status = clBuildProgram(program, 1, &compute->device.id, options, NULL, NULL);
    bool ok = compute_check(status, "compiling", error);
    build_log_report(program, compute->device.id, text, ok ? LOG_DETAIL : LOG_ERROR, error);
    if (ok)
        return program;
    clReleaseProgram(program);
    return NULL;
}

bool compile_export(cl_program program, Bytes *binary, Error *error) {
    *binary = (Bytes){0};
    cl_int status =
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary->size, &binary->size, NULL);
    if (status == CL_SUCCESS) {
        if (!(binary->data = memory_new(binary->size, 1, error)))
            return false;
        status = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary->data, &binary->data, NULL);
    }
    if (compute_check(status, "generating code", error))
        return true;
    free(binary->data);
    *binary = (Bytes){0};
    return false;
}

cl_program compile_import(Compute *compute, const Bytes *binary, const char *options) {
    const unsigned char *data = binary->data;
    cl_int status;
    cl_program program = clCreateProgramWithBinary(compute->context, 1, &compute->device.id, &binary->size,
                                                   &data, NULL, &status);
    if (status == CL_SUCCESS &&
        clBuildProgram(program, 1, &compute->device.id, options, NULL, NULL) == CL_SUCCESS)
        return program;
    if (program)
        clReleaseProgram(program);
    return NULL;
}
