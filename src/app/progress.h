// A bar with the time left, on standard error if that is a terminal.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Progress {
    bool shown, drawn;
    double start, last_drawn;
    uint32_t frames, frames_done;
} Progress;

Progress progress_start(bool wanted, uint32_t frames);

// `fraction` is of the present frame.
void progress_show(Progress *progress, double fraction, uint32_t samples);

// Clears the line for a message.
void progress_clear(Progress *progress);
