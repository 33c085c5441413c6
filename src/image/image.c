#include "image/image.h"

#include "base/memory.h"

#include <stdlib.h>

size_t image_pixel_size(PixelFormat format) {
    return format == PIXEL_RGBA8 ? 4 : format == PIXEL_RGBA16 ? 8 : 16;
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

static uint32_t sample_at(const Image *image, size_t x, size_t y, size_t channel) {
    size_t index = (MIN(y, image->height - 1) * image->width + MIN(x, image->width - 1)) * 4 + channel;
    return image->format == PIXEL_RGBA8 ? ((const uint8_t *)image->pixels)[index]
                                        : ((const uint16_t *)image->pixels)[index];
}

bool image_halve(const Image *image, Image *half, Error *error) {
    if (!image_create((image->width + 1) / 2, (image->height + 1) / 2, image->format, half, error))
        return false;
    size_t index = 0;
    for (size_t y = 0; y < image->height; y += 2)
        for (size_t x = 0; x < image->width; x += 2)
            for (size_t c = 0; c < 4; c++, index++) {
                uint32_t sum = sample_at(image, x, y, c) + sample_at(image, x + 1, y, c) +
                               sample_at(image, x, y + 1, c) + sample_at(image, x + 1, y + 1, c);
                if (image->format == PIXEL_RGBA8)
                    ((uint8_t *)half->pixels)[index] = (uint8_t)((sum + 2) / 4);
                else
                    ((uint16_t *)half->pixels)[index] = (uint16_t)((sum + 2) / 4);
            }
    return true;
}
