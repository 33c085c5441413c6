#pragma once

#include "import/importer.h"

// Decodes the pending images, on all cores, into Scene.images. One that is broken is a warning, and its
// materials get neutral values; only a limit is an error.
bool textures_decode(Importer *importer);

// Drops a texture that cannot be had. Factors that were meant to be masked by it become neutral.
void texture_make_neutral(Material *material, enum TextureSlot slot);
