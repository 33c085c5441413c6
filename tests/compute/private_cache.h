// An empty kernel cache for one test program.
#pragma once

#include "check.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>

static char cache_home[] = "/tmp/pinhole-test-XXXXXX";

static inline int cache_home_unlink(const char *path, const struct stat *status, int kind, struct FTW *at) {
    (void)status, (void)kind, (void)at;
    return remove(path);
}

static inline void cache_home_remove(void) {
    nftw(cache_home, cache_home_unlink, 16, FTW_DEPTH | FTW_PHYS);
}

static inline void cache_home_create(void) {
    require(mkdtemp(cache_home), "no temporary folder");
    setenv("XDG_CACHE_HOME", cache_home, 1);
    atexit(cache_home_remove);
}

// The cache's files that match `pattern`. Release with globfree().
static inline glob_t cache_home_list(const char *pattern) {
    char path[256];
    snprintf(path, sizeof path, "%s/pinhole/%s", cache_home, pattern);
    glob_t found = {0};
    glob(path, 0, NULL, &found);
    return found;
}

static inline void file_overwrite(const char *path, const void *data, size_t size) {
    FILE *stream = fopen(path, "wb");
    require(stream && fwrite(data, 1, size, stream) == size && fclose(stream) == 0, "cannot write %s", path);
}
