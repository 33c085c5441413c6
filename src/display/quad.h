// Draws a texture over the whole window.
#pragma once

#include "display/window.h"

typedef struct Quad {
    GLuint program, vertex_array;
    GLint squares_per_pixel;
} Quad;

bool quad_create(Quad *quad, Error *error);

// Safe on a zeroed quad; leaves it zeroed.
void quad_free(Quad *quad);

// Texture 0 gives a plain dark window. `scale` is window_scale's.
void quad_draw(const Quad *quad, GLuint texture, const uint32_t size[2], float scale);
