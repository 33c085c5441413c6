#include "image/image.h"

#include "base/memory.h"

#include <stdlib.h>

size_t image_pixel_size(PixelFormat format) {
    return format == PIXEL_RGBA8 ? 4 : format == PIXEL_RGBA16 ? 8 : 16;
}

size_t image_bytes(const Image *image) {
    return (size_t)image->width * image->height * image_pixel_size(image->format);
}

bool image_create(uint32_t width, uint32_t height, PixelFormat format, Image *image, Error *error) {
    void *pixels = memory_new((size_t)width * height, image_pixel_size(format), error);
    *image = pixels ? (Image){width, height, format, pixels} : (Image){0};
    return pixels != NULL;
}

void image_free(Image *image) {
    free(image->pixels);
    *image = (Image){0};
}
