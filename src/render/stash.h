// A film's very bits in host memory. Unlike renderer_read and renderer_restore, which go through means, the
// way there and back rounds nothing.
#pragma once

#include "render/renderer.h"

size_t renderer_stash_bytes(const Renderer *renderer);

// Between two rounds of tracing.
bool renderer_stash(Renderer *renderer, void *stash, Error *error);

// Right after a restart with the settings that the stash was made with.
bool renderer_unstash(Renderer *renderer, const void *stash, Error *error);
