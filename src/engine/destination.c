#include "engine/destination.h"

#include "base/memory.h"
#include "engine/film_exr.h"
#include "engine/pass_file.h"
#include "engine/signature.h"
#include "image/exr.h"
#include "platform/file.h"
#include "platform/path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

OutputFormat output_format(const char *path) {
    return path_has_extension(path, ".png")                                        ? OUTPUT_PNG
           : path_has_extension(path, ".jpg") || path_has_extension(path, ".jpeg") ? OUTPUT_JPEG
           : path_has_extension(path, ".webp")                                     ? OUTPUT_WEBP
           : path_has_extension(path, ".exr")                                      ? OUTPUT_EXR
           : path_has_extension(path, ".pfm")                                      ? OUTPUT_PFM
                                                                                   : OUTPUT_UNKNOWN;
}

static bool output_is_lossy(const char *path) {
    return output_format(path) == OUTPUT_JPEG || output_format(path) == OUTPUT_WEBP;
}

bool output_is_shown(const char *path) {
    return output_format(path) == OUTPUT_PNG || output_is_lossy(path);
}

static bool output_check_picture(const char *path, const uint32_t size[2], bool transparent, Error *error) {
    bool jpeg = output_format(path) == OUTPUT_JPEG;
    uint32_t most = jpeg ? JPEG_MAX_SIDE : WEBP_MAX_SIDE;
    if (output_is_lossy(path) && MAX(size[0], size[1]) > most)
        return FAIL(
            error,
            "cannot write %s: a %s has at most %u pixels a side, and the picture is %ux%u; write a .png",
            path, jpeg ? "JPEG" : "WebP", most, size[0], size[1]);
    if (jpeg && transparent)
        return FAIL(error,
                    "cannot write %s: a JPEG has no alpha; write a .png or .webp, or use --background in "
                    "place of --transparent",
                    path);
    return true;
}

bool output_write_shown(const char *path, const PngPicture *picture, uint32_t quality, Error *error) {
    if (!output_is_lossy(path))
        return image_write_png(path, picture, error);
    LossyPicture lossy = {picture->width, picture->height, picture->rgba,      picture->alpha,
                          quality,        picture->notes,  picture->note_count};
    return output_check_picture(path, (uint32_t[]){lossy.width, lossy.height}, lossy.alpha, error) &&
           (output_format(path) == OUTPUT_JPEG ? image_write_jpeg : image_write_webp)(path, &lossy, error);
}

bool output_is_pattern(const char *path) {
    return strchr(path_file_name(path), '#');
}

char *output_name_numbered(const char *pattern, uint32_t frame, Error *error) {
    const char *end = strrchr(pattern, '#') + 1, *start = end;
    while (start > pattern && start[-1] == '#')
        start--;
    return text_format(error, "%.*s%0*u%s", (int)(start - pattern), pattern, (int)(end - start), frame, end);
}

// `extension` is NULL to keep the path's own.
static char *output_name_tagged(const char *path, const char *tag, const char *extension, Error *error) {
    const char *own = strrchr(path, '.');
    return text_format(error, "%.*s.%s%s", (int)(own - path), path, tag, extension ? extension : own);
}

char *output_name_of_pass(const char *path, Pass pass, Error *error) {
    return output_name_tagged(path, PASSES[pass].name, output_is_lossy(path) ? ".png" : NULL, error);
}

// `pass` is PASS_COLOR for the output itself, or the pass that the file holds.
typedef bool FileVisit(const char *path, Pass pass, const void *context, Error *error);

char *destination_path(const Destination *destination, const char *output, Error *error) {
    if (!destination->numbered)
        return text_format(error, "%s", output);
    char *numbered = output_name_numbered(output, destination->frame, error);
    if (!numbered || !destination->partial)
        return numbered;
    char *partial = output_name_tagged(numbered, "partial", NULL, error);
    free(numbered);
    return partial;
}

static bool files_visit(const Destination *destination, FileVisit *visit, const void *context, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < destination->outputs->count; i++) {
        bool exr = output_format(destination->outputs->items[i]) == OUTPUT_EXR;
        if (destination->only_exr && !exr)
            continue;
        char *path = destination_path(destination, destination->outputs->items[i], error);
        ok = path && visit(path, PASS_COLOR, context, error);
        for (Pass pass = 0; ok && !exr && pass < PASS_COUNT; pass++) {
            if (!(destination->aovs >> pass & 1))
                continue;
            char *pass_path = output_name_of_pass(path, pass, error);
            ok = pass_path && visit(pass_path, pass, context, error);
            free(pass_path);
        }
        free(path);
    }
    return ok;
}

typedef struct Writing {
    const Picture *picture;
    Notes notes;
    bool *failed;
    Error *first_error;
} Writing;

static bool one_file_write(const char *path, Pass pass, const Picture *picture, const Notes *notes,
                           Error *error) {
    const HostFilm *film = &picture->film;
    if (pass != PASS_COLOR)
        return pass_write(path, picture, pass, notes, error);
    if (output_format(path) == OUTPUT_EXR)
        return film_exr_write(path, picture, notes, error);
    if (output_format(path) == OUTPUT_PFM)
        return image_write_pfm(path, picture_color(picture), film->width, film->height, error);
    PngPicture png = {.width = film->width,
                      .height = film->height,
                      .rgba = picture->rgba,
                      .alpha = signature_is_transparent(picture->signature),
                      .notes = notes->items,
                      .note_count = notes->count};
    return output_write_shown(path, &png, picture->quality, error);
}

// One file's failure does not cost the others, which may lie on another disk.
static bool file_try(const char *path, Pass pass, const void *context, Error *error) {
    const Writing *writing = context;
    if (!one_file_write(path, pass, writing->picture, &writing->notes, error) && !*writing->failed) {
        *writing->failed = true;
        *writing->first_error = *error;
    }
    return true;
}

bool destination_write(const Destination *destination, const Picture *picture, Error *error) {
    bool failed = false;
    Error first_error;
    Writing writing = {.picture = picture, .failed = &failed, .first_error = &first_error};
    bool ok = delivery_wait(picture->film.delivery, error) && notes_create(&writing.notes, picture, error) &&
              files_visit(destination, file_try, &writing, error);
    notes_free(&writing.notes);
    if (failed)
        *error = first_error;
    return ok && !failed;
}

bool destination_has_format(const Destination *destination, OutputFormat format) {
    for (size_t i = 0; i < destination->outputs->count; i++)
        if (output_format(destination->outputs->items[i]) == format)
            return true;
    return false;
}

bool destination_is_shown(const Destination *destination) {
    for (size_t i = 0; i < destination->outputs->count; i++)
        if (output_is_shown(destination->outputs->items[i]))
            return true;
    return false;
}

bool destination_check_picture(const Destination *destination, const uint32_t size[2], bool transparent,
                               Error *error) {
    for (size_t i = 0; i < destination->outputs->count; i++)
        if (!output_check_picture(destination->outputs->items[i], size, transparent, error))
            return false;
    return true;
}

static bool file_check(const char *path, Pass pass, const void *context, Error *error) {
    (void)pass, (void)context;
    if ((output_format(path) == OUTPUT_EXR && !exr_available(error)) ||
        (output_format(path) == OUTPUT_WEBP && !webp_available(error)))
        return FAIL(error, "cannot write %s: %s", path, error->message);
    return file_check_writable(path, error);
}

bool destination_check(const Destination *destination, Error *error) {
    return files_visit(destination, file_check, NULL, error);
}

static bool file_exists(const char *path, Pass pass, const void *context, Error *error) {
    (void)pass, (void)context, (void)error;
    return access(path, F_OK) == 0;
}

bool destination_exists(const Destination *destination) {
    Error ignored;
    return files_visit(destination, file_exists, NULL, &ignored);
}

static bool file_remove(const char *path, Pass pass, const void *context, Error *error) {
    (void)pass, (void)context, (void)error;
    unlink(path);
    return true;
}

void destination_remove(const Destination *destination) {
    Error ignored;
    files_visit(destination, file_remove, NULL, &ignored);
}
