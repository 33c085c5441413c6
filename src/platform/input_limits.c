#include "platform/input_limits.h"

#include "platform/host_memory.h"

#include <inttypes.h>

static _Atomic uint64_t memory_bytes; // 0 until it is needed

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

uint64_t limit_memory_bytes(void) {
    if (!memory_bytes)
        memory_bytes = host_memory_bytes();
    return memory_bytes / 4 * 3;
}

bool limit_check_memory(double bytes, const char *what, Error *error) {
    double limit = (double)limit_memory_bytes();
    return bytes <= limit ||
           FAIL(error,
                "needs %.0f MiB for %s; the limit is %.0f MiB, three quarters of the memory that there is",
                bytes / (1 << 20), what, limit / (1 << 20));
}

void limit_assume_memory(uint64_t bytes) {
    memory_bytes = bytes;
}
