#include "import/import.h"

#include "base/embedded.h"
#include "base/memory.h"
#include "import/gltf/gltf.h"
#include "import/inside_out.h"
#include "import/textures.h"
#include "import/transfer.h"
#include "scene/pose.h"

#include <stdlib.h>
#include <string.h>

extern const EmbeddedFile import_assets[];

static bool format_read(Importer *importer, const Source *file, const SceneFormat *format) {
    const SceneReader *reader = format->reader;
    SceneSize size = {0};
    if (reader->count && !(reader->count(file, format, &size.triangles, importer->error) &&
                           importer_admit(importer, size, false)))
        return false;
    return reader->library ? scene_reader_run(importer, file, format) : reader->read(importer, file, format);
}

static bool file_import(Importer *importer) {
    const char *path = importer->path;
    Source source;
    if (!source_from_file(path, &source, importer->error) ||
        !(importer->folder = path_real_folder(importer->path, importer->error)) ||
        !name_list_add(&importer->scene->files, path, importer->error))
        return false;
    if (!source.size)
        return FAIL(importer->error, "the file is empty");
    const SceneFormat *format = scene_format_find(path);
    if (format)
        return format_read(importer, &source, format);
    if (path_is_radiance(path))
        return FAIL(importer->error, "is an environment map, not a scene; give it to --env");
    return FAIL(importer->error, "unknown format; scenes end in %s", scene_extensions());
}

static bool import_finish(Importer *importer, bool ok) {
    Scene *scene = importer->scene;
    ok = ok && textures_decode(importer) && rig_finish(scene, importer->error);
    if (ok) {
        scene_pose(scene, NONE, 0);
        if (!scene_triangle_count(scene))
            importer_warn(importer, "the scene shows no triangles");
        ok = inside_out_repair(importer);
    }
    if (!ok) {
        error_prefix(importer->error, "%s", importer->path);
        scene_free(scene);
    }
    importer_free(importer);
    return ok;
}

bool import_scene(const char *path, const ImportOptions *options, Scene *scene, Error *error) {
    *scene = (Scene){0};
    Importer importer = {
        .path = path ? path : "the showcase", .options = options, .scene = scene, .error = error};
    Source showcase = {.data = import_assets->data, .size = import_assets->size};
    return import_finish(&importer, path ? file_import(&importer) : gltf_read(&importer, &showcase, NULL));
}
