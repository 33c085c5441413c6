#include "app/report.h"

#include "base/log.h"
#include "platform/file.h"

#include <errno.h>
#include <string.h>

json_t *report_text(const char *text) {
    char printable[4096];
    snprintf(printable, sizeof printable, "%s", text);
    text_make_printable(printable);
    return json_string(printable);
}

static json_t *vector_json(const float vector[3]) {
    return json_pack("[fff]", vector[0], vector[1], vector[2]);
}

json_t *report_camera(const Camera *camera) {
    return json_pack("{so so so sf}", "eye", vector_json(camera->eye), "target", vector_json(camera->target),
                     "up", vector_json(camera->up), "fov", camera->fov);
}

bool report_append(json_t *array, json_t *item, Error *error) {
    return json_array_append_new(array, item) == 0 || FAIL(error, OUT_OF_MEMORY " for the report");
}

json_t *report_complete(json_t *own, const Options *options, const Compute *compute, const Stage *stage,
                        Error *error) {
    const Startup *startup = &stage->startup;
    // clang-format off
    json_t *report = json_pack("{ss so so so sI si si si ss sI s{sf sf sf sf sf sf}}",
        "version", PINHOLE_VERSION,
        "device", report_text(compute->device.name),
        "driver", report_text(compute->device.driver),
        "scene", report_text(options->scene_path ? options->scene_path : "showcase"),
        "triangles", (json_int_t)scene_triangle_count(&stage->scene),
        "width", (int)options->size[0],
        "height", (int)options->size[1],
        "bounces", (int)options->bounces,
        "denoise", DENOISER_NAMES[stage->resolver ? resolver_denoiser(stage->resolver, options->denoiser) : options->denoiser],
        "device_bytes", (json_int_t)compute->allocated_bytes,
        "startup_ms", "load", startup->load, "bvh", startup->bvh, "context", startup->context,
                      "compile", startup->compile, "upload", startup->upload,
                      "first_frame", startup->first_frame);
    // clang-format on
    if (json_object_update_new(report, own) == 0)
        return report;
    json_decref(report);
    error_set(error, OUT_OF_MEMORY " for the report");
    return NULL;
}

bool report_goes_to_stdout(const char *path) {
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

bool report_check_writable(const char *path, Error *error) {
    return !path || report_goes_to_stdout(path) || file_check_writable(path, error);
}

static bool stream_write(FILE *stream, const void *report, Error *error) {
    // Nine digits bring every float back exactly.
    bool ok = json_dumpf(report, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) == 0 &&
              fputc('\n', stream) != EOF;
    return ok || FAIL(error, "%s", strerror(errno));
}

bool report_write(const char *path, const json_t *report, Error *error) {
    if (report_goes_to_stdout(path))
        return stream_write(stdout, report, error);
    return !path || file_replace(path, stream_write, report, error);
}
