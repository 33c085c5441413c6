// The RGBA8 texture that pictures are drawn into: by the device itself, or through a copy.
#pragma once

#include "display/window.h"
#include "resolve/resolver.h"

// Set the first two members and zero the rest.
typedef struct Canvas {
    Compute *compute;
    bool shared;
    uint32_t width, height; // 0 until it has a texture
    GLuint texture;
    cl_mem image;    // the texture, if it is shared
    uint8_t *pixels; // on their way to it, if not
    bool stuck;      // the device failed to give the texture back, so OpenGL calls may wait for ever
} Canvas;

// Cheap if the size is the same; otherwise the contents are lost.
bool canvas_resize(Canvas *canvas, uint32_t width, uint32_t height, Error *error);

// Frees the texture, unless it is stuck. The canvas can be resized again.
void canvas_free(Canvas *canvas);

// Kernels may write a shared canvas's image between these two.
bool canvas_acquire(Canvas *canvas, Error *error);
bool canvas_release(Canvas *canvas, Error *error);

// Resolves the film into a texture of this size. *resolve_seconds is the resolver's part of the time.
// If the resolver fails, a copied canvas keeps its picture.
bool canvas_draw(Canvas *canvas, Resolver *resolver, const Renderer *renderer, const Look *look,
                 const uint32_t size[2], double *resolve_seconds, Error *error);

// The texture as OpenGL has it, with rows from the top.
bool canvas_read(const Canvas *canvas, uint8_t *rgba, Error *error);
