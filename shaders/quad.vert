#version 330 core
// A strip of four vertices that covers the window, with the texture's row 0 at the top.

uniform vec2 extent; // the part of the texture that the picture fills

out vec2 uv;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    uv = corner * extent;
    gl_Position = vec4(2.0 * corner.x - 1.0, 1.0 - 2.0 * corner.y, 0.0, 1.0);
}
