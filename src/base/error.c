#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(Error *error, const char *format, ...) {
    Error formatted; // the arguments may point into `error`
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    formatted.out_of_memory = strncmp(format, OUT_OF_MEMORY, strlen(OUT_OF_MEMORY)) == 0;
    *error = formatted;
}

void error_prefix(Error *error, const char *format, ...) {
    char context[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    bool out_of_memory = error->out_of_memory;
    error_set(error, "%s: %s", context, error->message);
    error->out_of_memory = out_of_memory;
}
