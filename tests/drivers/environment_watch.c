// Preloaded, it reports each variable that is added to the environment once a thread has been started. That
// may move the environment while the thread reads it.
#define _GNU_SOURCE // RTLD_NEXT

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_bool threaded;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *context) {
    int (*real)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    *(void **)&real = dlsym(RTLD_NEXT, "pthread_create");
    threaded = 1;
    return real(thread, attributes, run, context);
}

int setenv(const char *name, const char *value, int replace) {
    int (*real)(const char *, const char *, int);
    *(void **)&real = dlsym(RTLD_NEXT, "setenv");
    if (!getenv(name))
        fprintf(stderr, "%s %s\n", threaded ? "added late:" : "added early:", name);
    return real(name, value, replace);
}
