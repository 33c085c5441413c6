// The door of a renderer, for the calls that work on its scene.
#pragma once

#include "api/call.h"
#include "engine/engine.h"

typedef struct RendererCall {
    Call call;
    pinhole_renderer *renderer; // NULL unless the call has it to itself
} RendererCall;

// Begins a call, and claims the renderer for it. Whatever the result, renderer_leave must follow.
bool renderer_enter(RendererCall *door, pinhole_renderer *renderer, const char *function);
pinhole_status renderer_leave(RendererCall *door, bool ok);

// The engine, whose scene is there and is arranged as the renderer's settings say. NULL on failure.
Engine *renderer_engine(RendererCall *door);

// The renderer's lasting settings. The engine's may be those of a single render.
const Settings *renderer_settings(const pinhole_renderer *renderer);
