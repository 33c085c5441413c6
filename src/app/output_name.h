// The names of the files that -o writes.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum OutputFormat { OUTPUT_UNKNOWN, OUTPUT_PNG, OUTPUT_EXR, OUTPUT_PFM } OutputFormat;

OutputFormat output_format(const char *path);

// Whether the file's own name, not its folder's, has a #.
bool output_is_pattern(const char *path);

// The pattern with its last run of # replaced by the frame's number, padded with zeros. The caller frees it.
char *output_name_numbered(const char *pattern, uint32_t frame, Error *error);

// "shot.png" with the tag "depth" gives "shot.depth.png". The path must have an extension. The caller frees
// it.
char *output_name_tagged(const char *path, const char *tag, Error *error);
