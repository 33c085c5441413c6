// How long the program took to show its first frame.
#pragma once

// Milliseconds. The steps overlap, so they add up to more than first_frame.
typedef struct Startup {
    double load, bvh, context, compile, upload;
    double first_frame; // from the program's launch; see startup_first_frame_done
} Startup;

// `start` is from clock_seconds.
double milliseconds_since(double start);

// `main` marks the launch at once.
void startup_launch_mark(void);
double startup_seconds_since_launch(void);

// Sets startup->first_frame, unless that is set already.
void startup_first_frame_done(Startup *startup);
