// The files of a picture. Writing needs no device, so it can run on another thread.
#pragma once

#include "engine/picture.h"
#include "settings/setting.h"

typedef enum OutputFormat { OUTPUT_UNKNOWN, OUTPUT_PNG, OUTPUT_EXR, OUTPUT_PFM } OutputFormat;

OutputFormat output_format(const char *path);

// Whether the file's own name, not its folder's, has a #.
bool output_is_pattern(const char *path);

// The pattern with its last run of # replaced by the frame's number, padded with zeros. The caller frees it.
char *output_name_numbered(const char *pattern, uint32_t frame, Error *error);

// "shot.png" with the tag "depth" gives "shot.depth.png". The path must have an extension. The caller frees
// it.
char *output_name_tagged(const char *path, const char *tag, Error *error);

// What the files of a picture are called.
typedef struct Destination {
    const TextList *outputs;
    PassSet aovs;  // passes that get files of their own beside each PNG and PFM
    bool numbered; // the outputs are patterns
    uint32_t frame;
    bool partial;  // an unfinished frame, which must not pass for a finished one: name_0007.partial.png
    bool only_exr; // for saves along the way
} Destination;

// The file that one of the outputs stands for. The caller frees it.
char *destination_path(const Destination *destination, const char *output, Error *error);

bool destination_write(const Destination *destination, const Picture *picture, Error *error);

bool destination_has_format(const Destination *destination, OutputFormat format);

// Fails where destination_write would, for want of a folder, a permission or a library.
bool destination_check(const Destination *destination, Error *error);

// Whether all its files are there.
bool destination_exists(const Destination *destination);

void destination_remove(const Destination *destination);
