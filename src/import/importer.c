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

void importer_note_skipped(const Importer *importer, uint32_t count) {
    if (count)
        log_line(LOG_NOTE, "%s: points and lines are skipped, having no surface (primitives: %u)",
                 importer->path, count);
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

WorkerJob importer_job(const char *name, const char *library, uint64_t work_bytes,
                       void (*request)(Wire *wire, void *context), void *context) {
    return (WorkerJob){.name = name,
                       .library = library,
                       .bytes = MIN(LIMIT_LIBRARY_BYTES + 64 * work_bytes, limit_memory_bytes()),
                       .seconds = LIMIT_LIBRARY_SECONDS + (4 * work_bytes >> 20),
                       .request = request,
                       .context = context};
}

void **importer_keep(Importer *importer) {
    return ARRAY_PUSH(importer->kept, importer->kept_count, importer->error);
}

void *importer_scratch(Importer *importer, size_t count, size_t item_size) {
    void **slot = importer_keep(importer);
    return slot ? *slot = memory_new(count, item_size, importer->error) : NULL;
}

void importer_free(Importer *importer) {
    for (uint32_t i = 0; i < importer->kept_count; i++)
        free(importer->kept[i]);
    free(importer->kept);
    free(importer->images);
    free(importer->folder);
}
