#include "import/confine.h"

#include "base/input_limits.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_OUT_OF_MEMORY = 3, MIB = 1 << 20 };

#define TRAILER_MARK UINT64_C(0x656c6f686e6970ff)

// Ends a whole reply.
typedef struct Trailer {
    Error error; // empty on success
    uint64_t mark;
} Trailer;

typedef struct Allowance {
    uint64_t bytes, seconds;
} Allowance;

// 0 where the system does not say.
static uint64_t address_space_used(void) {
    char line[64] = "";
    FILE *stream = fopen("/proc/self/statm", "r");
    if (!stream)
        return 0;
    uint64_t pages = fgets(line, sizeof line, stream) ? strtoull(line, NULL, 10) : 0;
    fclose(stream);
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

static void *allocate_or_end(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        _exit(EXIT_OUT_OF_MEMORY);
    return memory;
}

static void child_confine(Allowance allowance) {
    static const int signals[] = {SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGABRT,
                                  SIGFPE, SIGILL,  SIGXCPU, SIGALRM};
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        signal(signals[i], SIG_DFL);
    // Each of these fails only where a stricter limit holds already.
    uint64_t used = address_space_used();
    if (used)
        setrlimit(RLIMIT_AS, &(struct rlimit){used + allowance.bytes, used + allowance.bytes});
    setrlimit(RLIMIT_CPU, &(struct rlimit){allowance.seconds, allowance.seconds + 1});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm((unsigned)(60 * allowance.seconds)); // against a lock that another thread held at the fork
    json_set_alloc_funcs(allocate_or_end, free);
}

// Returns the exit status.
static int child_run(ConfinedTask *task, void *context, int descriptor, Error *error) {
    FILE *reply = fdopen(descriptor, "wb");
    Trailer trailer = {.mark = TRAILER_MARK};
    if (!reply)
        return EXIT_OUT_OF_MEMORY;
    if (!task(context, reply, error)) {
        if (!*error->message)
            return EXIT_OUT_OF_MEMORY;
        snprintf(trailer.error.message, sizeof trailer.error.message, "%s", error->message);
    }
    return ferror(reply) || fwrite(&trailer, sizeof trailer, 1, reply) != 1 || fflush(reply) != 0;
}

// Leaves the error empty if the child ended without a whole reply.
static bool reply_read(Importer *importer, int descriptor, Source *reply) {
    void **kept = ARRAY_PUSH(importer->kept, importer->kept_count, importer->error);
    if (!kept)
        return false;
    size_t size = 0, capacity = 0;
    for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR); size += (size_t)MAX(count, 0)) {
        if (size == capacity) {
            capacity = size + size / 2 + MIB / 16;
            void *grown = limit_check_memory((double)size, "geometry", importer->error)
                              ? memory_resize(*kept, capacity, 1, importer->error)
                              : NULL;
            if (!grown)
                return false;
            *kept = grown;
        }
        count = read(descriptor, (uint8_t *)*kept + size, capacity - size);
    }
    Trailer trailer = {0};
    if (size >= sizeof trailer)
        memcpy(&trailer, (uint8_t *)*kept + (size -= sizeof trailer), sizeof trailer);
    bool whole = trailer.mark == TRAILER_MARK;
    error_set(importer->error, "%.1000s", whole ? trailer.error.message : "");
    *reply = (Source){.data = *kept, .size = size};
    return whole && !*trailer.error.message;
}

static bool ending_explain(int status, const char *library, Allowance allowance, Error *error) {
    int cause = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_OUT_OF_MEMORY)
        return FAIL(
            error,
            "is broken or too large: it needs more memory than the limit for a file of its size, %u MiB",
            (unsigned)(allowance.bytes / MIB));
    if (cause == SIGXCPU || cause == SIGALRM)
        return FAIL(
            error, "is broken or too complex: it needs more time than the limit for a file of its size, %u s",
            (unsigned)allowance.seconds);
    if (cause == SIGINT || cause == SIGTERM || cause == SIGKILL)
        return FAIL(error, "reading was stopped from outside (signal %d)", cause);
    return FAIL(error, "is broken, or beyond %s, which gave up on it; export it again", library);
}

bool confined_run(Importer *importer, const char *library, uint64_t work_bytes, ConfinedTask *task,
                  void *context, Source *reply) {
    Allowance allowance = {MIN(LIMIT_LIBRARY_BYTES + 64 * work_bytes, limit_memory_bytes()),
                           LIMIT_LIBRARY_SECONDS + 4 * work_bytes / MIB};
    int ends[2];
    if (pipe(ends) != 0)
        return FAIL(importer->error, "cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        child_confine(allowance);
        _exit(child_run(task, context, ends[1], importer->error));
    }
    bool ok = child > 0 || FAIL(importer->error, "cannot start a process: %s", strerror(errno));
    close(ends[1]);
    ok = ok && reply_read(importer, ends[0], reply);
    close(ends[0]);
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return ok || (!*importer->error->message && ending_explain(status, library, allowance, importer->error));
}
