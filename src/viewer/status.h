// Tells the user what is going on: in the title, in a notice over the picture and on standard error.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct Viewer Viewer;

typedef struct Status {
    char notice[1024]; // printable; empty for none
    bool is_error;     // an error stays until it is dismissed or something succeeds
    double notice_expires;
    char title[1024];
    char state[512]; // the title's end, which is updated at once
    double titled_at;
} Status;

void status_note(Status *status, const char *format, ...) __attribute__((format(printf, 2, 3)));
void status_error(Status *status, const Error *error);
void status_clear(Status *status);

// Printable words on the running job, unless it is too brief to mention. Returns its progress, or -1.
float status_activity(const Viewer *viewer, char *text, size_t size);

// Updates the title and lets notices expire. True if what the panel shows may have changed.
bool status_update(Viewer *viewer);
