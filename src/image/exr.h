// OpenEXR files as named float channels and text attributes. In a build without the library (HAVE_OPENEXR
// is then undefined) exr_available, exr_write and exr_reader_open fail with a message that names it.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

// Pixel (x, y) is pixels[x * x_stride + y * y_stride]. Row 0 is the top.
typedef struct ExrChannel {
    const char *name; // such as "R" or "albedo.G"
    float *pixels;
    size_t x_stride, y_stride; // in floats
} ExrChannel;

typedef struct ExrAttribute {
    const char *name, *value;
} ExrAttribute;

typedef struct ExrPicture {
    uint32_t width, height;
    const ExrChannel *channels;
    size_t channel_count;
    const ExrAttribute *attributes;
    size_t attribute_count;
} ExrPicture;

bool exr_available(Error *error);

// A FileWriter (base/file.h) whose context is an ExrPicture. Writes lossless 32-bit floats, on all cores.
bool exr_write(FILE *stream, const void *picture, Error *error);

// The header of an open file. Its strings last until the reader is closed.
typedef struct ExrReader {
    uint32_t width, height; // within the limits on pictures
    const char *const *channel_names;
    size_t channel_count;
    const ExrAttribute *attributes; // those of type string
    size_t attribute_count;
} ExrReader;

// Errors of both functions name the path.
ExrReader *exr_reader_open(const char *path, Error *error);

// Converts the channels to float, whatever their type in the file. One that the file lacks is an error.
bool exr_reader_read(ExrReader *reader, const ExrChannel *channels, size_t channel_count, Error *error);

// Safe on NULL; clears the handle.
void exr_reader_close(ExrReader **reader);
