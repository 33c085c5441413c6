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

bool exr_send_header(const char *path, FILE *reply, Error *error) {
    (void)path, (void)reply;
    return exr_available(error);
}

bool exr_send_pixels(const char *path, const ExrPicture *picture, unsigned threads, FILE *reply,
                     Error *error) {
    (void)path, (void)picture, (void)threads, (void)reply;
    return exr_available(error);
}
