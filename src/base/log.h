// Messages to standard error, one line each, from any thread.
#pragma once

typedef enum LogLevel {
    LOG_ERROR,   // always shown
    LOG_WARNING, // always shown
    LOG_NOTE,    // hidden by --quiet
    LOG_DETAIL,  // shown by --verbose
} LogLevel;

// Shows `level` and all that is more urgent. The default is LOG_NOTE.
void log_level_set(LogLevel level);

// The line passes through text_make_printable, so it may quote names from files.
void log_line(LogLevel level, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Replaces control characters and malformed UTF-8 with '?', so that the text cannot drive a terminal.
void text_make_printable(char *text);
