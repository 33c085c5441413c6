// Makes frames from a render, and hands their memory back for the next.
#pragma once

#include "api/camera.h"
#include "engine/develop.h"

// Holds the frame that was destroyed last, for its memory. A renderer shares one with its frames, which may
// be destroyed on any thread, and after the renderer.
typedef struct Recycler Recycler;

Recycler *recycler_create(Error *error);

// For the renderer, when it needs no more memory. Safe on NULL; clears the handle.
void recycler_close(Recycler **recycler);

// Reads and develops a render that has stopped.
pinhole_frame *frame_develop(Developer *developer, Render *render, Recycler *recycler, Error *error);
