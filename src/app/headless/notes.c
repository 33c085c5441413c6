#include "app/headless/notes.h"

#include "base/memory.h"

#include <stdlib.h>

// Takes over `text`, whose allocation may have failed.
static bool note_add(Notes *notes, const char *key, const char *text, Error *error) {
    notes->items[notes->count++] = (ImageNote){key, text};
    return text || FAIL(error, OUT_OF_MEMORY);
}

bool notes_create(Notes *notes, const Picture *picture, Error *error) {
    const SampleSet *samples = &picture->film.samples;
    *notes = (Notes){0};
    return note_add(notes, "Software", text_format(error, "pinhole %s", PINHOLE_VERSION), error) &&
           note_add(notes, "pinhole.samples", text_format(error, "%u", samples->most), error) &&
           note_add(notes, NOTE_SAMPLE_SET, sample_set_format(samples, error), error) &&
           note_add(notes, NOTE_SETTINGS, json_dumps(picture->recipe, 0), error) &&
           note_add(notes, "pinhole.denoise", text_format(error, "%s", DENOISER_NAMES[picture->denoiser]),
                    error) &&
           (!picture->rgba ||
            note_add(notes, "pinhole.look",
                     text_format(error, "--exposure %.7g --tonemap %s", picture->look.exposure,
                                 TONEMAP_NAMES[picture->look.tonemap]),
                     error));
}

void notes_free(Notes *notes) {
    while (notes->count)
        free((char *)notes->items[--notes->count].text);
}
