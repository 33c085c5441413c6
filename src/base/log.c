#include "base/log.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static _Thread_local const LogSink *current;

const LogSink *log_sink_use(const LogSink *sink) {
    const LogSink *former = current;
    current = sink;
    return former;
}

const LogSink *log_sink_current(void) {
    return current;
}

void log_line(LogLevel level, const char *format, ...) {
    if (!current || !current->write || level > current->level)
        return;
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_make_printable(line);
    current->write(current->context, level, line);
}

// The length in bytes of the printable character at `text`, or 0.
static int printable_length(const unsigned char *text) {
    if (text[0] < 0x80)
        return text[0] >= 0x20 && text[0] != 0x7f;
    if (text[0] < 0xc2 || text[0] > 0xf4)
        return 0;
    int length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    uint32_t code = text[0] & (0x7fu >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fu);
    }
    static const uint32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000}; // 0x80 to 0x9f are controls
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    bool reorders_text = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < smallest[length] || code > 0x10ffff || surrogate || reorders_text ? 0 : length;
}

void text_make_printable(char *text) {
    while (*text) {
        int length = printable_length((const unsigned char *)text);
        if (length)
            text += length;
        else
            *text++ = '?';
    }
}
