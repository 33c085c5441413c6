#version 330 core
// The picture is already sRGB, with straight alpha; a checkerboard shows through it.

uniform sampler2D picture;
uniform vec2 last_texel; // its centre; the filter must not reach what lies beyond the picture
uniform float squares_per_pixel;

in vec2 uv;
out vec4 color;

void main() {
    vec4 texel = texture(picture, min(uv, last_texel));
    ivec2 square = ivec2(gl_FragCoord.xy * squares_per_pixel);
    float backdrop = 0.4 + 0.2 * float((square.x ^ square.y) & 1);
    color = vec4(mix(vec3(backdrop), texel.rgb, texel.a), 1.0);
}
