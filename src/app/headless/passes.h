// Passes in files of their own, for formats that have no layers.
#pragma once

#include "app/headless/notes.h"

// A PFM holds the layer's numbers. docs/rendering.md says how each is encoded in a PNG.
bool pass_write(const char *path, const HostFilm *film, Layer layer, const Notes *notes, Error *error);
