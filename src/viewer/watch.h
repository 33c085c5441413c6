// Notices that files were written, once the writer has paused. It polls, which works on network drives too.
#pragma once

#include "scene/names.h"

#define WATCH_INTERVAL 0.2 // seconds between polls

typedef struct Watch {
    uint64_t loaded, seen; // digests of the files' states: when they were last read, and at the last poll
} Watch;

// The time of day, in seconds: what watch_start compares files with.
double watch_now(void);

// After reading the files. One that changed after `reading_began` counts as unread.
Watch watch_start(const NameList *files, double reading_began);

// True once for each change, when two polls in a row have found the same state.
bool watch_poll(Watch *watch, const NameList *files);
