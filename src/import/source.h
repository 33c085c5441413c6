// A run of bytes in a file or in memory. Files are read piece by piece, so that a large one is never held
// beside what it decodes to, and is refused from its header alone.
#pragma once

#include "platform/file.h"

typedef struct Source {
    const char *path; // borrowed; NULL for bytes in memory
    const uint8_t *data;
    uint64_t offset, size;
} Source;

// The whole of a regular file within the size limit. The error does not name the path.
bool source_from_file(const char *path, Source *source, Error *error);

// Narrows the source to a part of itself. False if that would leave it.
bool source_narrow(Source *source, uint64_t offset, uint64_t size);

bool source_read(const Source *source, uint64_t offset, size_t size, void *bytes, Error *error);

// A copy of all of it, with a zero after.
bool source_load(const Source *source, Bytes *bytes, Error *error);
