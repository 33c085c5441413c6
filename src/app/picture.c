#include "app/picture.h"

#include <stdlib.h>

void picture_free(Picture *picture) {
    host_film_free(&picture->film);
    free(picture->denoised);
    free(picture->rgba);
    json_decref(picture->recipe);
    *picture = (Picture){0};
}

const float *picture_color(const Picture *picture) {
    return picture->denoised ? picture->denoised : picture->film.passes[PASS_COLOR];
}
