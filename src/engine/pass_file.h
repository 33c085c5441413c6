// Passes in files of their own, for formats that have no passes.
#pragma once

#include "engine/picture.h"

// A PFM holds the pass's numbers. docs/rendering.md says how each is encoded in a PNG.
bool pass_write(const char *path, const Picture *picture, Pass pass, const Notes *notes, Error *error);
