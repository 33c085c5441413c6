#include "platform/confine.h"

#include "base/memory.h"
#include "platform/input_limits.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_OUT_OF_MEMORY = 3, MIB = 1 << 20 };

// The child writes its reply to one pipe, and last of all an Error, empty on success, to the other.
typedef struct Child {
    pid_t process;
    int reply[2], verdict[2];
} Child;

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

void confined_run_out_of_memory(void) {
    _exit(EXIT_OUT_OF_MEMORY);
}

static void child_confine(const Confinement *confinement) {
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
        setrlimit(RLIMIT_AS, &(struct rlimit){used + confinement->bytes, used + confinement->bytes});
    setrlimit(RLIMIT_CPU, &(struct rlimit){confinement->seconds, confinement->seconds + 1});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm((unsigned)(60 * confinement->seconds)); // against a lock that another thread held at the fork
}

// Returns the exit status.
static int child_run(const Confinement *confinement, const Child *child) {
    close(child->reply[0]);
    child_confine(confinement);
    FILE *reply = fdopen(child->reply[1], "wb");
    Error error = {OUT_OF_MEMORY, true};
    bool ok = reply && confinement->produce(confinement->produce_context, reply, &error);
    if (!ok && error.out_of_memory)
        return EXIT_OUT_OF_MEMORY;
    if (ok)
        error = (Error){0};
    return ferror(reply) || fclose(reply) != 0 ||
           write(child->verdict[1], &error, sizeof error) != sizeof error;
}

static bool pipe_open(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

static void end_close(int end) {
    if (end >= 0)
        close(end);
}

// Whatever the result, the caller closes the reading ends.
static bool child_start(const Confinement *confinement, Child *child, Error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // or another child could hold the pipes open
    *child = (Child){-1, {-1, -1}, {-1, -1}};
    pthread_mutex_lock(&lock);
    if (pipe_open(child->reply) && pipe_open(child->verdict) && (child->process = fork()) == 0)
        _exit(child_run(confinement, child));
    bool ok = child->process > 0 || FAIL(error, "cannot start a process: %s", strerror(errno));
    end_close(child->reply[1]);
    end_close(child->verdict[1]);
    pthread_mutex_unlock(&lock);
    return ok;
}

static bool ending_explain(int status, const Confinement *confinement, Error *error) {
    int cause = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_OUT_OF_MEMORY)
        return FAIL(
            error,
            "is broken or too large: it needs more memory than the limit for a file of its size, %u MiB",
            (unsigned)(confinement->bytes / MIB));
    if (cause == SIGXCPU || cause == SIGALRM)
        return FAIL(
            error, "is broken or too complex: it needs more time than the limit for a file of its size, %u s",
            (unsigned)confinement->seconds);
    if (cause == SIGINT || cause == SIGTERM || cause == SIGKILL)
        return FAIL(error, "reading was stopped from outside (signal %d)", cause);
    return FAIL(error, "is broken, or beyond %s, which gave up on it; export it again", confinement->library);
}

// The child's own error, or what ended it before it could give one.
static bool child_finish(const Confinement *confinement, const Child *child, Error *error) {
    int status = 0;
    while (waitpid(child->process, &status, 0) < 0 && errno == EINTR)
        continue;
    Error verdict;
    if (read(child->verdict[0], &verdict, sizeof verdict) != sizeof verdict)
        return ending_explain(status, confinement, error);
    return !*verdict.message || FAIL(error, "%.1000s", verdict.message);
}

bool confined_run(const Confinement *confinement, Error *error) {
    Child child;
    bool started = child_start(confinement, &child, error);
    FILE *reply = started ? fdopen(child.reply[0], "rb") : NULL;
    bool ok = started && (reply ? confinement->consume(confinement->consume_context, reply, error)
                                : FAIL(error, OUT_OF_MEMORY));
    if (ok && fgetc(reply) != EOF)
        ok = FAIL(error, "%s's reply is too long", confinement->library);
    if (reply && feof(reply)) {
        ok = child_finish(confinement, &child, error) && ok;
    } else if (started) {
        kill(child.process, SIGKILL);
        child_finish(confinement, &child, &(Error){0});
    }
    if (reply)
        fclose(reply);
    else
        end_close(child.reply[0]);
    end_close(child.verdict[0]);
    return ok;
}

bool confined_collect(void *bytes, FILE *reply, Error *error) {
    Bytes *whole = bytes;
    do {
        size_t room = whole->size / 2 + MIB / 16;
        uint8_t *grown = limit_check_memory((double)whole->size, "what it decodes to", error)
                             ? memory_resize(whole->data, whole->size + room + 1, 1, error)
                             : NULL;
        if (!grown)
            return false;
        whole->data = grown;
        whole->size += fread(grown + whole->size, 1, room, reply);
        grown[whole->size] = 0;
    } while (!feof(reply) && !ferror(reply));
    return !ferror(reply) || FAIL(error, "cannot read from a pipe: %s", strerror(errno));
}
