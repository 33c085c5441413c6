// The formats that Assimp reads. A confined child (see platform/confine.h) turns them into a GLB for our own
// reader.
#pragma once

#include "import/importer.h"

typedef enum AssimpFormat {
    FORMAT_OBJ,
    FORMAT_PLY,
    FORMAT_STL,
    FORMAT_FBX,
    FORMAT_DAE,
    FORMAT_3MF,
    FORMAT_COUNT
} AssimpFormat;

// The format's extension, in lower case, with its dot.
const char *assimp_extension(AssimpFormat format);

// By the extension; FORMAT_COUNT for any other.
AssimpFormat assimp_format(const char *path);

bool assimp_import(Importer *importer, const Source *file, AssimpFormat format);
