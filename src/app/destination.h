// The files of a picture. Writing needs no device, so it can run on another thread.
#pragma once

#include "app/output_name.h"
#include "app/picture.h"

// What the files of a picture are called.
typedef struct Destination {
    const TextList *outputs;
    uint32_t aovs; // passes that get files of their own beside each PNG and PFM
    bool numbered; // the outputs are patterns
    uint32_t frame;
    bool partial;  // an unfinished frame, which must not pass for a finished one: name_0007.partial.png
    bool only_exr; // for saves along the way
} Destination;

bool destination_write(const Destination *destination, const Picture *picture, Error *error);

bool destination_has_format(const Destination *destination, OutputFormat format);

// Fails where destination_write would, for want of a folder, a permission or a library.
bool destination_check(const Destination *destination, Error *error);

// Whether all its files are there.
bool destination_exists(const Destination *destination);

void destination_remove(const Destination *destination);
