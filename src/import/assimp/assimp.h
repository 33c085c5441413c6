// The formats that Assimp reads.
#pragma once

#include "import/formats.h"

// SceneFormat.dialect.
typedef enum AssimpFormat {
    FORMAT_OBJ,
    FORMAT_PLY,
    FORMAT_STL,
    FORMAT_FBX,
    FORMAT_DAE,
    FORMAT_3MF,
    FORMAT_COUNT
} AssimpFormat;

// The reader, which only the worker links.
bool assimp_read(Importer *importer, const Source *file, const SceneFormat *format);

// Counts triangles without Assimp, hundreds of times as fast and in no memory to speak of. The worker's
// limits grow with the file, so they would refuse a huge one only after minutes, and with most of the memory
// taken. *triangles is what the file has at least; 0 for UTF-16 text. Fails for a file, or the contents of a
// 3MF archive, past the limit on size.
bool assimp_count(const Source *file, const SceneFormat *format, uint64_t *triangles, Error *error);

// The triangles of a binary STL, whatever its header's text says; 0 for any other file. `start` holds the
// first 84 bytes, if there are that many.
uint32_t stl_binary_count(const uint8_t *start, uint64_t file_size);

// Assimp cuts the name of an OBJ's object at a space, and adds to the wrong object when a name comes again.
// It does neither for groups, so objects are given to it as groups whose names begin with this.
enum { OBJ_OBJECT_MARK = 1 };

// Rewrites an OBJ, MTL, DAE, or text PLY or STL into the plain form that Assimp reads correctly, and refuses
// a PLY whose header claims more than the file holds. Leaves other files alone. The bytes end in a zero,
// before and after.
bool text_tidy(Bytes *bytes, AssimpFormat format, Error *error);
