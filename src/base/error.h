// A function that can fail returns false or NULL and leaves the reason in an Error.
#pragma once

#include <stdbool.h>

typedef struct Error {
    char message[1024]; // names the file or flag, the cause and, where there is one, the remedy
} Error;

void error_set(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Puts context in front of the message: "CONTEXT: MESSAGE".
void error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define OUT_OF_MEMORY "out of memory"

// Whether the message has those words. Such a failure says nothing of the file, so it is never just a
// warning.
bool error_is_out_of_memory(const Error *error);

// `return FAIL(error, "...")` sets the message and returns false.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
