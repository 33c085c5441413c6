// What the fuzzers call, and the tests replay. Each aborts if the result breaks a promise of its header, and
// returns whether the input was accepted.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Imports the bytes as a glTF or GLB file, then poses, varies, frames and describes the scene.
bool fuzz_gltf(const uint8_t *data, size_t size);

// Decodes the bytes as a Radiance picture and as a texture.
bool fuzz_picture(const uint8_t *data, size_t size);
