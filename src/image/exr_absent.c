// Stands in for exr.cpp in a build without OpenEXR.
#include "image/exr.h"

bool exr_available(Error *error) {
    return FAIL(error, "EXR files need the OpenEXR library, which this build lacks; "
                       "install it (Debian: libopenexr-dev) and build again");
}

bool exr_write(FILE *stream, const void *picture, Error *error) {
    (void)stream, (void)picture;
    return exr_available(error);
}

ExrReader *exr_reader_open(const char *path, Error *error) {
    exr_available(error);
    error_prefix(error, "%s", path);
    return NULL;
}

bool exr_reader_read(ExrReader *reader, const ExrChannel *channels, size_t channel_count, Error *error) {
    (void)reader, (void)channels, (void)channel_count;
    return exr_available(error);
}

void exr_reader_close(ExrReader **reader) {
    *reader = NULL;
}
