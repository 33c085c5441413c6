// Seeded changes to an input. Both return its new size.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Changes a few values, or bytes of data URIs, and keeps the text valid JSON, which changing bytes seldom
// does. Returns 0, having changed nothing, if the input is not JSON or the result does not fit.
size_t mutate_json(uint8_t *data, size_t size, size_t capacity, unsigned seed);

// Overwrites a few bytes, and sometimes cuts the input short.
size_t mutate_bytes(uint8_t *data, size_t size, unsigned seed);
