#include "image/write.h"

#include "base/memory.h"
#include "platform/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct PfmPicture {
    const float *rgba;
    size_t width, height;
} PfmPicture;

static bool stream_write(FILE *stream, const void *context, Error *error) {
    const PfmPicture *picture = context;
    float(*row)[3] = memory_new(picture->width, sizeof *row, error);
    if (!row)
        return false;
    const uint16_t one = 1;
    const char *byte_order = *(const uint8_t *)&one ? "-1.0" : "1.0";
    bool ok = fprintf(stream, "PF\n%zu %zu\n%s\n", picture->width, picture->height, byte_order) > 0;
    for (size_t y = picture->height; ok && y-- > 0;) {
        for (size_t x = 0; x < picture->width; x++)
            memcpy(row[x], picture->rgba + 4 * (y * picture->width + x), sizeof *row);
        ok = fwrite(row, sizeof *row, picture->width, stream) == picture->width;
    }
    if (!ok)
        error_set(error, "%s", strerror(errno));
    free(row);
    return ok;
}

bool image_write_pfm(const char *path, const float *rgba, uint32_t width, uint32_t height, Error *error) {
    return file_replace(path, stream_write, &(PfmPicture){rgba, width, height}, error);
}
