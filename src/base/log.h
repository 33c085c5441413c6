// Messages, one line each. They go to the sink of the thread that logs them.
#pragma once

typedef enum LogLevel {
    LOG_ERROR,   // always shown
    LOG_WARNING, // always shown
    LOG_NOTE,    // hidden by --quiet
    LOG_DETAIL,  // shown by --verbose
} LogLevel;

typedef struct LogSink {
    // Several threads may call this at once. The line has no prefix and no newline.
    void (*write)(void *context, LogLevel level, const char *line);
    void *context;
    LogLevel level; // this and all that is more urgent is written
} LogSink;

// Sets the calling thread's sink, and returns the former one. Without a sink (NULL), messages are dropped.
// Threads from task_start and parallel_for inherit it. It is borrowed, so it must outlive them too.
const LogSink *log_sink_use(const LogSink *sink);

const LogSink *log_sink_current(void);

// A sink that prints "pinhole: warning: ..." to standard error. It is for programs, never for the library.
LogSink log_sink_stderr(LogLevel level);

// The line passes through text_make_printable, so it may quote names from files.
void log_line(LogLevel level, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Replaces control characters and malformed UTF-8 with '?', so that the text cannot drive a terminal.
void text_make_printable(char *text);
