#include "engine/picture.h"

#include "base/memory.h"
#include "import/json.h"
#include "settings/settings.h"

#include <stdlib.h>

void picture_free(Picture *picture) {
    host_film_free(&picture->film);
    free(picture->finished);
    free(picture->rgba);
    json_decref(picture->signature);
    *picture = (Picture){0};
}

const float *picture_color(const Picture *picture) {
    return picture->finished ? picture->finished : picture->film.passes[PASS_COLOR];
}

// Takes over `text`, which is NULL if it could not be made.
static bool note_add(Notes *notes, const char *key, const char *text) {
    notes->items[notes->count++] = (ImageNote){key, text};
    return text != NULL;
}

bool notes_create(Notes *notes, const Picture *picture, Error *error) {
    const SampleSet *samples = &picture->film.samples;
    const float *white = picture->look.white;
    *notes = (Notes){0};
    return note_add(notes, "Software", text_format(error, "pinhole %s", PINHOLE_VERSION)) &&
           note_add(notes, "pinhole.samples", text_format(error, "%u", samples->most)) &&
           note_add(notes, NOTE_SAMPLE_SET, sample_set_format(samples, error)) &&
           note_add(notes, NOTE_SETTINGS, json_print(picture->signature, error)) &&
           note_add(notes, "pinhole.denoise", text_format(error, "%s", DENOISER_NAMES[picture->denoiser])) &&
           (!picture->rgba ||
            note_add(notes, "pinhole.look",
                     text_format(error, "--exposure %.7g --tonemap %s", picture->look.exposure,
                                 TONEMAP_NAMES[picture->look.tonemap]))) &&
           (!white[1] || note_add(notes, "pinhole.white",
                                  text_format(error, "%.5g,%.5g,%.5g", white[0], white[1], white[2])));
}

void notes_free(Notes *notes) {
    while (notes->count)
        free((char *)notes->items[--notes->count].text);
}
