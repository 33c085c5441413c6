// The metadata of PNG and EXR files. It has no dates or timings, so that equal renders give equal files.
#pragma once

#include "app/picture.h"
#include "image/write.h"

#define NOTE_SETTINGS "pinhole.settings"
#define NOTE_SAMPLE_SET "pinhole.sampleSet"

enum { NOTES_MAX = 8 };

typedef struct Notes {
    ImageNote items[NOTES_MAX];
    size_t count;
} Notes;

// Call notes_free whatever the result.
bool notes_create(Notes *notes, const Picture *picture, Error *error);
void notes_free(Notes *notes);
