#include "app/startup.h"

#include "base/log.h"
#include "platform/clock.h"

static double launch_time;

double milliseconds_since(double start) {
    return 1000 * (clock_seconds() - start);
}

void startup_launch_mark(void) {
    launch_time = clock_seconds();
}

double startup_seconds_since_launch(void) {
    return clock_seconds() - launch_time;
}

void startup_first_frame_done(Startup *startup) {
    if (startup->first_frame)
        return;
    startup->first_frame = milliseconds_since(launch_time);
    log_line(LOG_DETAIL,
             "first frame after %.0f ms: load %.0f, BVH %.0f, context %.0f, compile %.0f, upload %.0f",
             startup->first_frame, startup->load, startup->bvh, startup->context, startup->compile,
             startup->upload);
}
