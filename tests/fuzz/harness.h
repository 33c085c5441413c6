// What the fuzz targets share.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define PROMISE(condition)                                                                                   \
    ((condition) ? (void)0 : (fprintf(stderr, "broken promise: %s\n", #condition), abort()))

// Silences warnings, and makes the limits those of a very small machine. The targets call it first.
void harness_start(void);

// Writes a file in a scratch folder that also holds "a b.bin", a triangle. The path lasts until the next
// call.
const char *harness_file(const char *name, const void *data, size_t size);

// Lets AddressSanitizer see an array that is shorter than promised.
void last_byte_touch(const void *items, size_t count, size_t item_size);

bool all_finite(const void *floats, size_t bytes);
