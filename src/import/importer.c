#include "import/importer.h"

#include "base/input_limits.h"
#include "base/log.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_WARNINGS = 100 };

void importer_warn(Importer *importer, const char *format, ...) {
    if (importer->warning_count > MOST_WARNINGS)
        return;
    char message[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    log_line(LOG_WARNING, "%s: %s", importer->path,
             importer->warning_count++ < MOST_WARNINGS ? message : "further warnings are not shown");
}

bool importer_plan(Importer *importer, double bytes, const char *what) {
    importer->planned_bytes += bytes;
    return limit_check_memory(importer->planned_bytes, what, importer->error);
}

void *importer_scratch(Importer *importer, size_t count, size_t item_size) {
    void **slot = ARRAY_PUSH(importer->kept, importer->kept_count, importer->error);
    return slot ? *slot = memory_new(count, item_size, importer->error) : NULL;
}

void importer_free(Importer *importer) {
    for (uint32_t i = 0; i < importer->kept_count; i++)
        free(importer->kept[i]);
    free(importer->kept);
    free(importer->images);
    free(importer->folder);
}
