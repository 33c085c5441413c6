// Files compiled into the program by cmake/Embed.cmake.
#pragma once

#include <stddef.h>

typedef struct EmbeddedFile {
    const char *name;          // NULL ends a table
    const unsigned char *data; // aligned to 16 bytes, and followed by a zero that `size` leaves out
    size_t size;
} EmbeddedFile;

// NULL if the table has no such file.
const EmbeddedFile *embedded_find(const EmbeddedFile *table, const char *name);
