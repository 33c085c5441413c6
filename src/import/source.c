#include "import/source.h"

#include "base/memory.h"
#include "platform/input_limits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool source_from_file(const char *path, Source *source, Error *error) {
    *source = (Source){.path = path};
    return file_measure(path, &source->size, error) &&
           limit_check(source->size, LIMIT_FILE_BYTES, "bytes in one file", error);
}

bool source_narrow(Source *source, uint64_t offset, uint64_t size) {
    if (offset > source->size || size > source->size - offset)
        return false;
    source->offset += offset;
    source->size = size;
    return true;
}

bool source_read(const Source *source, uint64_t offset, size_t size, void *bytes, Error *error) {
    Source part = *source;
    if (!source_narrow(&part, offset, size))
        return FAIL(error, "the data is cut short");
    if (!part.path) {
        if (size)
            memcpy(bytes, part.data + part.offset, size);
        return true;
    }
    int descriptor = open(part.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, "%s: %s", part.path, strerror(errno));
    bool ok = true;
    for (size_t done = 0; ok && done < size;) {
        ssize_t count = pread(descriptor, (uint8_t *)bytes + done, size - done, (off_t)(part.offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            ok = FAIL(error, "%s: %s", part.path, count ? strerror(errno) : "shrank while it was being read");
    }
    close(descriptor);
    return ok;
}

bool source_load(const Source *source, Bytes *bytes, Error *error) {
    *bytes = (Bytes){0};
    uint8_t *data = limit_check_memory((double)source->size, "reading", error)
                        ? memory_new(source->size + 1, 1, error)
                        : NULL;
    if (!data || !source_read(source, 0, source->size, data, error)) {
        free(data);
        return false;
    }
    *bytes = (Bytes){data, source->size};
    return true;
}
