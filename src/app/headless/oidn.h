// Intel Open Image Denoise 2, loaded at run time, on the CPU.
#pragma once

#include "app/headless/host_film.h"

typedef struct Oidn Oidn;

// Looks at $PINHOLE_OIDN if that is set; otherwise on the library path, then in $CONDA_PREFIX.
Oidn *oidn_open(Error *error);

// Uses the film's albedo and normals if it has both. `denoised` is laid out like LAYER_COLOR.
bool oidn_denoise(Oidn *oidn, const HostFilm *film, float *denoised, Error *error);

// Safe on NULL; clears the handle.
void oidn_close(Oidn **oidn);
