#include "app/output_name.h"

#include "base/memory.h"
#include "platform/file.h"

#include <string.h>

OutputFormat output_format(const char *path) {
    return file_has_extension(path, ".png")   ? OUTPUT_PNG
           : file_has_extension(path, ".exr") ? OUTPUT_EXR
           : file_has_extension(path, ".pfm") ? OUTPUT_PFM
                                              : OUTPUT_UNKNOWN;
}

bool output_is_pattern(const char *path) {
    return strchr(path_file_name(path), '#');
}

char *output_name_numbered(const char *pattern, uint32_t frame, Error *error) {
    const char *end = strrchr(pattern, '#') + 1, *start = end;
    while (start > pattern && start[-1] == '#')
        start--;
    return text_format(error, "%.*s%0*u%s", (int)(start - pattern), pattern, (int)(end - start), frame, end);
}

char *output_name_tagged(const char *path, const char *tag, Error *error) {
    const char *extension = strrchr(path, '.');
    return text_format(error, "%.*s.%s%s", (int)(extension - path), path, tag, extension);
}
