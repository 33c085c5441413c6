#include "import/importer.h"

#include "base/log.h"
#include "base/memory.h"
#include "platform/input_limits.h"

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

bool importer_tolerate(Importer *importer, const char *what, const Error *reason) {
    if (reason->out_of_memory) {
        *importer->error = *reason;
        return false;
    }
    importer_warn(importer, "%s %s", what, reason->message);
    return true;
}

bool importer_plan(Importer *importer, double bytes, const char *what) {
    importer->planned_bytes += bytes;
    return limit_check_memory(importer->planned_bytes, what, importer->error);
}

double scene_rendering_bytes(SceneSize size) {
    return 150.0 * (double)size.triangles + 250.0 * (double)size.instances;
}

bool importer_admit(Importer *importer, SceneSize size, bool can_wait) {
    const ImportOptions *options = importer->options;
    Error *error = importer->error;
    return limit_check(size.triangles, LIMIT_TRIANGLES, "triangles", error) &&
           limit_check(size.instances, LIMIT_INSTANCES, "instances", error) &&
           limit_check_memory(scene_rendering_bytes(size), "geometry", error) &&
           (can_wait || !options->admit || options->admit(options->admit_context, size, error));
}

bool importer_confine(Importer *importer, const char *library, uint64_t work_bytes, ConfinedStep *produce,
                      void *context, Source *reply) {
    void **kept = ARRAY_PUSH(importer->kept, importer->kept_count, importer->error);
    if (!kept)
        return false;
    Bytes bytes = {0};
    Confinement confinement = {library,
                               MIN(LIMIT_LIBRARY_BYTES + 64 * work_bytes, limit_memory_bytes()),
                               LIMIT_LIBRARY_SECONDS + (4 * work_bytes >> 20),
                               produce,
                               context,
                               confined_collect,
                               &bytes};
    bool ok = confined_run(&confinement, importer->error);
    *reply = (Source){.data = *kept = bytes.data, .size = bytes.size};
    return ok;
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
