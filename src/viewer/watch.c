#include "viewer/watch.h"

#include "base/hash.h"

#include <sys/stat.h>
#include <time.h>

#ifdef __APPLE__
#define CHANGE_TIME(status) ((status).st_ctime + 1e-9 * (status).st_ctimensec)
#else
#define CHANGE_TIME(status) ((double)(status).st_ctim.tv_sec + 1e-9 * (double)(status).st_ctim.tv_nsec)
#endif

double watch_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static uint64_t files_digest(const NameList *files, double *latest_change) {
    uint64_t digest = 0;
    *latest_change = 0;
    for (uint32_t i = 0; i < files->count; i++) {
        struct stat status;
        if (stat(files->names[i], &status) != 0)
            status = (struct stat){0};
        double state[] = {CHANGE_TIME(status), (double)status.st_size, (double)status.st_ino};
        digest = hash_bytes(digest, state, sizeof state);
        if (state[0] > *latest_change)
            *latest_change = state[0];
    }
    return digest;
}

Watch watch_start(const NameList *files, double reading_began) {
    double change;
    uint64_t digest = files_digest(files, &change);
    // A time in the future comes from a file server's clock, and would reload for ever.
    bool unread = change > reading_began && change <= watch_now();
    return (Watch){.loaded = unread ? ~digest : digest, .seen = digest};
}

bool watch_poll(Watch *watch, const NameList *files) {
    double change;
    uint64_t digest = files_digest(files, &change);
    bool settled = digest == watch->seen && digest != watch->loaded;
    watch->seen = digest;
    if (settled)
        watch->loaded = digest;
    return settled;
}
