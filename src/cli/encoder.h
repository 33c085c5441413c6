// Writes pictures on other threads, so that the device can go on with the next frame.
#pragma once

#include "engine/destination.h"
#include "platform/task.h"

enum { ENCODER_MAX_JOBS = 16 };

typedef struct EncoderJob {
    Task task;
    Picture picture;
    HostFilm spare; // the film of the picture that it wrote last
    Destination destination;
} EncoderJob;

// Starts zeroed.
typedef struct Encoder {
    EncoderJob jobs[ENCODER_MAX_JOBS];
    size_t submitted;
} Encoder;

// A film whose memory the next picture, of this many pixels, may take; NULL if its job is still being
// written.
HostFilm *encoder_spare(Encoder *encoder, size_t pixels);

// Takes over the picture, and zeroes it. Waits where too many are being written, and fails if an earlier one
// did. A finished frame's files replace its partial ones.
bool encoder_submit(Encoder *encoder, Picture *picture, const Destination *destination, Error *error);

// Waits for all and frees their memory; `ok` is as in task_finish.
bool encoder_finish(Encoder *encoder, bool ok, Error *error);
