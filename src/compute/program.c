#include "compute/program.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "compute/cache.h"
#include "compute/source.h"

#include <stdlib.h>
#include <string.h>

static uint64_t program_key(const Device *device, const char *text, const char *options) {
    char version[1024] = ""; // tells builds of a driver apart, where the driver's own version may not
    if (clGetPlatformInfo(device->platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL))
        version[0] = 0;
    const char *parts[] = {text, options, device->name, device->platform_name, device->driver, version};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = cache_hash(key, parts[i], strlen(parts[i]));
    return key;
}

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

// Prints the log, and puts its first error, if it has one, in `first_error`.
static void build_log_print(cl_program program, cl_device_id device, LogLevel level, Error *first_error) {
    char *log = build_log_read(program, device), *rest = NULL;
    bool found = false;
    for (char *line = log ? strtok_r(log, "\r\n", &rest) : NULL; line; line = strtok_r(NULL, "\r\n", &rest)) {
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        if (level == LOG_ERROR) {
            text_make_printable(line);
            fprintf(stderr, "%s\n", line);
        } else {
            log_line(level, "%s", line);
        }
        if (!found && strstr(line, "error")) {
            error_set(first_error, "%s", line);
            found = true;
        }
    }
    free(log);
}

static cl_program program_load(Compute *compute, uint64_t key, const char *options) {
    Bytes binary;
    if (!cache_load(key, &binary))
        return NULL;
    const unsigned char *data = binary.data;
    cl_int status;
    cl_program program = clCreateProgramWithBinary(compute->context, 1, &compute->device.id, &binary.size,
                                                   &data, NULL, &status);
    if (status == CL_SUCCESS)
        status = clBuildProgram(program, 1, &compute->device.id, options, NULL, NULL);
    free(binary.data);
    if (status == CL_SUCCESS)
        return program;
    if (program)
        clReleaseProgram(program);
    return NULL;
}

// Asking for the binary also makes PoCL generate machine code, which it would put off until the first launch.
static void program_store(cl_program program, uint64_t key) {
    Bytes binary = {0};
    Error error;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary.size, &binary.size, NULL) ||
        !binary.size || !(binary.data = memory_new(binary.size, 1, &error)))
        return;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.data, &binary.data, NULL) == CL_SUCCESS)
        cache_store(key, &binary);
    free(binary.data);
}

static cl_program program_compile(Compute *compute, const char *text, const char *options, Error *error) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(compute->context, 1, &text, NULL, &status);
    if (!compute_check(status, "creating the program", error))
        return NULL;
    status = clBuildProgram(program, 1, &compute->device.id, options, NULL, NULL);
    bool ok = compute_check(status, "compiling", error);
    build_log_print(program, compute->device.id, ok ? LOG_DETAIL : LOG_ERROR, error);
    if (ok)
        return program;
    clReleaseProgram(program);
    return NULL;
}

cl_program program_build(Compute *compute, const ProgramSource *source, Error *error) {
    double start = clock_seconds();
    char *options = text_format(error, "-cl-std=CL1.2 %s", source->options ? source->options : "");
    char *text = options ? source_expand(source, error) : NULL;
    cl_program program = NULL;
    if (text) {
        uint64_t key = program_key(&compute->device, text, options);
        bool cached = (program = program_load(compute, key, options)) != NULL;
        if (!cached && (program = program_compile(compute, text, options, error)))
            program_store(program, key);
        if (program)
            log_line(LOG_DETAIL, "%s: %s in %.0f ms (%s)", source->entry,
                     cached ? "loaded from the kernel cache" : "compiled", (clock_seconds() - start) * 1e3,
                     options);
    }
    if (!program)
        error_prefix(error, "cannot build %s for %s", source->entry, compute->device.name);
    free(text);
    free(options);
    return program;
}

cl_kernel program_kernel(cl_program program, const char *name, Error *error) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    if (compute_check(status, "creating the kernel", error))
        return kernel;
    error_prefix(error, "%s", name);
    return NULL;
}
