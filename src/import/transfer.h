// Running a scene reader in the worker, and bringing its scene back.
#pragma once

#include "import/formats.h"

// Does what format->reader->read would do here.
bool scene_reader_run(Importer *importer, const Source *file, const SceneFormat *format);

// The worker's end of that.
bool scene_reader_serve(Wire *request, FILE *reply, Error *error);

// Sends or receives all that readers fill: the scene and its rig before rig_finish, and the pending images.
// Receiving takes an empty scene and trusts nothing. Either the wire fails, or the scene is within the limits
// and keeps the promises of scene/scene.h and scene/rig.h. The wire must report to the importer's error.
bool scene_transfer(Wire *wire, Importer *importer);
