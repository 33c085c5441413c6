#include "engine/json_write.h"

#include "base/log.h"

#include <errno.h>
#include <string.h>

json_t *json_printable(const char *text) {
    char printable[4096];
    snprintf(printable, sizeof printable, "%s", text);
    text_make_printable(printable);
    return json_string(printable);
}

bool json_stream_write(FILE *stream, const void *json, Error *error) {
    bool ok =
        json_dumpf(json, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) == 0 && fputc('\n', stream) != EOF;
    return ok || FAIL(error, "%s", strerror(errno));
}
