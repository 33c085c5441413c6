// Which samples of the sequence a picture holds, so that none is ever counted twice.
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { SAMPLE_SET_MAX_RANGES = 1024 };

typedef struct SampleRange {
    uint32_t first, end; // `end` is not included
} SampleRange;

typedef struct SampleSet {
    uint32_t least, most; // samples in a pixel; they differ only after adaptive sampling
    uint32_t base;        // a pixel's next sample is this plus its count
    uint32_t range_count;
    SampleRange ranges[SAMPLE_SET_MAX_RANGES]; // all that any pixel has used: rising, with gaps between
} SampleSet;

// The first sample used, and the one after the last. Both are `base` for an empty set.
uint32_t sample_set_first(const SampleSet *set);
uint32_t sample_set_end(const SampleSet *set);

// Notes that tracing has brought the pixels to these counts, using no sample from `base + reach` on.
void sample_set_advance(SampleSet *set, uint32_t least, uint32_t most, uint32_t reach);

// Fails, and changes nothing, where the two share a sample.
bool sample_set_merge(SampleSet *set, const SampleSet *other, Error *error);

// As JSON, for files. The caller frees the text.
char *sample_set_format(const SampleSet *set, Error *error);
bool sample_set_parse(const char *text, SampleSet *set, Error *error);
