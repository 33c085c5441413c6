// The formats that Assimp reads. The library is not safe on broken files, so it runs in a child process with
// limits on memory and time, and hands back a GLB, which our own reader checks like any other.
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

bool assimp_import(Importer *importer, const Source *file, AssimpFormat format);
