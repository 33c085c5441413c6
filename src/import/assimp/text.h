#pragma once

#include "import/assimp/assimp.h"

// Rewrites an OBJ, MTL, DAE, or text PLY or STL into the plain form that Assimp reads correctly, and refuses
// a PLY whose header claims more than the file holds. Leaves other files alone. The bytes end in a zero,
// before and after.
bool text_tidy(Bytes *bytes, AssimpFormat format, Error *error);
