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

// Logs each line, and puts its first error, if it has one, in `first_error`.
static void build_log_report(cl_program program, cl_device_id device, LogLevel level, Error *first_error) {
    char *log = build_log_read(program, device), *rest = NULL;
    bool found = false;
    for (char *line = log ? strtok_r(log, "\r\n", &rest) : NULL; line; line = strtok_r(NULL, "\r\n", &rest)) {
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        log_line(level, "%s", line + (strncmp(line, "error: ", 7) == 0 ? 7 : 0)); // the sink says so itself
        if (!found && strstr(line, "error")) {
            error_set(first_error, "%s", line);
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
    build_log_report(program, compute->device.id, ok ? LOG_DETAIL : LOG_ERROR, error);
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
