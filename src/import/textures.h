#pragma once

#include "import/importer.h"

// Reads the headers of the pending images, and checks the limits.
bool textures_measure(Importer *importer);

// Then decodes them, on all cores, into Scene.images. One that is broken is a warning, and its materials get
// neutral values. If they do not fit the memory that the plan leaves, they are reduced, with a warning.
bool textures_decode(Importer *importer);

// Drops a texture that cannot be had. Factors that were meant to be masked by it become neutral.
void texture_make_neutral(Material *material, enum TextureSlot slot);
