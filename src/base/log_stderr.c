// This is a file of its own so that the shared library, which never prints, does not link it.
#include "base/log.h"

#include <stdio.h>

static void stderr_write(void *context, LogLevel level, const char *line) {
    (void)context;
    const char *kind = level == LOG_ERROR ? "error: " : level == LOG_WARNING ? "warning: " : "";
    fprintf(stderr, "pinhole: %s%s\n", kind, line);
}

LogSink log_sink_stderr(LogLevel level) {
    return (LogSink){.write = stderr_write, .level = level};
}
