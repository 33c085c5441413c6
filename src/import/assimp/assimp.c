#include "import/assimp/assimp.h"

const char *assimp_extension(AssimpFormat format) {
    static const char *const extensions[FORMAT_COUNT] = {".obj", ".ply", ".stl", ".fbx", ".dae", ".3mf"};
    return extensions[format];
}

AssimpFormat assimp_format(const char *path) {
    AssimpFormat format = 0;
    while (format < FORMAT_COUNT && !file_has_extension(path, assimp_extension(format)))
        format++;
    return format;
}

#ifndef HAVE_ASSIMP
bool assimp_import(Importer *importer, const Source *file, AssimpFormat format) {
    (void)file;
    return FAIL(importer->error,
                "%s files need the Assimp library, which this build lacks; "
                "install it (Debian: libassimp-dev) and build again",
                assimp_extension(format));
}
#endif
