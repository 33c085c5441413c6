#include "cli/encoder.h"

#include "base/memory.h"
#include "platform/parallel.h"

// Bounds the memory of the pictures that wait.
enum { MOST_WAITING_PIXELS = 1 << 25 };

static bool job_run(void *context, Error *error) {
    EncoderJob *job = context;
    bool ok = destination_write(&job->destination, &job->picture, error);
    job->spare = job->picture.film;
    job->picture.film = (HostFilm){0};
    picture_free(&job->picture);
    if (ok && job->destination.numbered && !job->destination.partial) {
        job->destination.partial = true;
        destination_remove(&job->destination);
    }
    return ok;
}

static EncoderJob *job_next(Encoder *encoder, size_t pixels) {
    size_t fitting = MAX(MOST_WAITING_PIXELS / pixels, 1);
    return &encoder->jobs[encoder->submitted % MIN(MIN(fitting, parallel_thread_count()), ENCODER_MAX_JOBS)];
}

HostFilm *encoder_spare(Encoder *encoder, size_t pixels) {
    EncoderJob *job = job_next(encoder, pixels);
    return task_wait(&job->task, 0) ? &job->spare : NULL;
}

bool encoder_submit(Encoder *encoder, Picture *picture, const Destination *destination, Error *error) {
    EncoderJob *job = job_next(encoder, host_film_pixel_count(&picture->film));
    bool ok = task_finish(&job->task, true, error);
    encoder->submitted++;
    host_film_free(&job->spare);
    job->picture = *picture;
    job->destination = *destination;
    *picture = (Picture){0};
    task_start(&job->task, job_run, job);
    return ok;
}

bool encoder_finish(Encoder *encoder, bool ok, Error *error) {
    for (size_t i = 0; i < ENCODER_MAX_JOBS; i++) {
        ok = task_finish(&encoder->jobs[i].task, ok, error);
        host_film_free(&encoder->jobs[i].spare);
    }
    return ok;
}
