// Draws the picture of a canvas over the whole window.
#pragma once

#include "display/canvas.h"

typedef struct Quad {
    GLuint program, vertex_array;
    GLint extent, last_texel, squares_per_pixel; // the places of the uniforms
} Quad;

bool quad_create(Quad *quad, Error *error);

// Safe on a zeroed quad; leaves it zeroed.
void quad_free(Quad *quad);

// A canvas with no picture gives a plain dark window. `scale` is window_scale's.
void quad_draw(const Quad *quad, const Canvas *canvas, const uint32_t size[2], float scale);
