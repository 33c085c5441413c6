#pragma once

#include "import/importer.h"

// A closed, single-sided mesh that faces inward shows the camera its sealed inside, which is black unless
// something lies in it. Makes such meshes of a small, posed, still scene double-sided, with a note.
bool inside_out_repair(Importer *importer);
