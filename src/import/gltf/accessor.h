// Accessors in every form: any component type, normalised, interleaved, sparse, or without a view.
// Results are released with free(); NULL means failure.
#pragma once

#include "import/gltf/gltf.h"

// Which elements to read: `count` from `first`, or those that `elements` lists in rising order.
typedef struct Selection {
    uint32_t first, count;
    uint32_t *elements;
} Selection;

// Components an element; 0 for MAT2 and MAT3, which nothing that is rendered uses.
size_t accessor_width(const json_t *accessor);

// The JSON for `count` elements of `width` floats; or of 32-bit indices, for a width of 0.
json_t *accessor_create(uint64_t view, uint64_t offset, uint64_t count, unsigned width);

// How many elements the accessor claims to have, unchecked; 0 if there is no such accessor.
uint64_t accessor_claimed_count(const Gltf *gltf, const json_t *reference);

// The memory that reading up to `most` of those would take.
double accessor_claimed_bytes(const Gltf *gltf, const json_t *reference, uint64_t most);

// The checked count, or NONE.
uint32_t accessor_count(Gltf *gltf, const json_t *reference);

// `width` floats an element. An accessor of three components also serves for four, with 1 as the last.
float *accessor_read_floats(Gltf *gltf, const json_t *reference, uint32_t width, const Selection *selection);

uint32_t *accessor_read_indices(Gltf *gltf, const json_t *reference, uint32_t *count);

// The position of a value in a rising list, or NONE.
uint32_t sorted_find(const uint32_t *list, uint32_t count, uint32_t value);
