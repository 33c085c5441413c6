// Intel Open Image Denoise 2, loaded at run time, on the best device that it has.
#pragma once

#include "app/host_film.h"

typedef struct Oidn Oidn;

// Looks at $PINHOLE_OIDN, then in $CONDA_PREFIX, then on the library path. It may start the program anew with
// `argv`, so call it before anything else is done.
Oidn *oidn_open(char *const *argv, Error *error);

// At high quality. Uses the film's albedo and normals, denoised first, if it has both. `denoised` is laid out
// like PASS_COLOR.
bool oidn_denoise(Oidn *oidn, const HostFilm *film, float *denoised, Error *error);

// Safe on NULL; clears the handle.
void oidn_close(Oidn **oidn);
