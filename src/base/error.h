// A function that can fail returns false or NULL and leaves the reason in an Error.
#pragma once

#include <stdbool.h>

typedef struct Error {
    char message[1024]; // names the file or flag, the cause and, where there is one, the remedy
    bool out_of_memory; // such a failure says nothing of the file, so it is never just a warning
} Error;

// A format that begins with this sets Error.out_of_memory. Arguments never do, as a file may choose them.
#define OUT_OF_MEMORY "out of memory"

void error_set(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Puts context in front of the message: "CONTEXT: MESSAGE". It keeps `out_of_memory`.
void error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// `return FAIL(error, "...")` sets the message and returns false.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
