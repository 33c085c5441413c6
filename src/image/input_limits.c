#include "image/input_limits.h"

#include <inttypes.h>

bool limit_check(uint64_t needed, uint64_t limit, const char *what, Error *error) {
    return needed <= limit || FAIL(error, "needs %" PRIu64 " %s; the limit is %" PRIu64, needed, what, limit);
}

bool limit_check_image(uint64_t width, uint64_t height, Error *error) {
    if (!width || !height)
        return FAIL(error, "the picture has no pixels");
    return limit_check(width, LIMIT_IMAGE_SIDE, "pixels across", error) &&
           limit_check(height, LIMIT_IMAGE_SIDE, "pixels down", error) &&
           limit_check(width * height, LIMIT_IMAGE_PIXELS, "pixels", error);
}
