// Counts a file's triangles without Assimp, hundreds of times as fast and in no memory to speak of, so that
// one that is too large is refused at once.
#pragma once

#include "import/assimp/assimp.h"

// *triangles is what the file has at least; 0 for UTF-16 text. Fails for a file, or the contents of a 3MF
// archive, past the limit on size.
bool census_take(const Source *file, AssimpFormat format, uint64_t *triangles, Error *error);

// The triangles of a binary STL, whatever its header's text says; 0 for any other file. `start` holds the
// first 84 bytes, if there are that many.
uint32_t stl_binary_count(const uint8_t *start, uint64_t file_size);
