// Runs the conversion in a child process, and reads its reply from a pipe.
#include "import/assimp/convert.h"

#include "base/memory.h"
#include "image/input_limits.h"
#include "import/gltf/gltf.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_OUT_OF_MEMORY = 3, MIB = 1 << 20 };

// Followed by the names of the files that were read, each ending in a zero, and then by the GLB.
typedef struct Reply {
    Error error; // empty on success
    uint64_t names_size, glb_size;
} Reply;

typedef struct Allowance {
    uint64_t bytes, seconds;
} Allowance;

static Allowance allowance_for(const Source *file, AssimpFormat format) {
    uint64_t size =
        file->size * (format == FORMAT_3MF || format == FORMAT_FBX ? 8 : 1); // these are compressed
    return (Allowance){MIN(LIMIT_ASSIMP_BYTES + 64 * size, limit_memory_bytes()),
                       LIMIT_ASSIMP_SECONDS + 4 * size / MIB};
}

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

static void reply_write(const Importer *importer, const char *text, const char *binary, size_t binary_size,
                        FILE *pipe) {
    const NameList *files = &importer->scene->files;
    Reply reply = {.glb_size = text ? 28 + strlen(text) + binary_size : 0};
    if (!text || !limit_check(reply.glb_size, UINT32_MAX, "bytes once converted", importer->error))
        reply = (Reply){.error = *importer->error};
    for (uint32_t i = 1; i < files->count; i++)
        reply.names_size += strlen(files->names[i]) + 1;
    fwrite(&reply, sizeof reply, 1, pipe);
    for (uint32_t i = 1; i < files->count; i++)
        fwrite(files->names[i], 1, strlen(files->names[i]) + 1, pipe);
    if (text && reply.glb_size) {
        const uint32_t GLTF = 0x46546c67, JSON = 0x4e4f534a, BIN = 0x004e4942;
        fwrite((uint32_t[]){GLTF, 2, (uint32_t)reply.glb_size, (uint32_t)strlen(text), JSON}, 4, 5, pipe);
        fputs(text, pipe);
        fwrite((uint32_t[]){(uint32_t)binary_size, BIN}, 4, 2, pipe);
        fwrite(binary, 1, binary_size, pipe);
    }
}

// Returns the exit status.
static int child_run(Importer *importer, const Source *file, AssimpFormat format, int descriptor) {
    child_confine(allowance_for(file, format));
    char *binary = NULL;
    size_t binary_size = 0;
    Converter converter = {
        .importer = importer, .format = format, .binary = open_memstream(&binary, &binary_size)};
    FILE *pipe = fdopen(descriptor, "wb");
    if (!pipe || !converter.binary)
        return EXIT_OUT_OF_MEMORY;
    bool ok = convert_load(&converter, file) && convert_scene(&converter);
    if (ok ? ferror(converter.binary) || fflush(converter.binary) != 0 : !*importer->error->message)
        return EXIT_OUT_OF_MEMORY;
    reply_write(importer, ok ? json_dumps(converter.root, JSON_COMPACT | JSON_REAL_PRECISION(9)) : NULL,
                binary, binary_size, pipe);
    return fflush(pipe) != 0;
}

static bool read_exactly(int descriptor, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = read(descriptor, (char *)bytes + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

// Leaves the error empty if the child ended without a whole reply.
static bool reply_read(Importer *importer, int descriptor, Source *glb) {
    Reply reply;
    *importer->error = (Error){0};
    if (!read_exactly(descriptor, &reply, sizeof reply) || reply.names_size > UINT32_MAX ||
        reply.glb_size > UINT32_MAX)
        return false;
    if (!reply.glb_size)
        return FAIL(importer->error, "%.1000s", reply.error.message);
    char *names = importer_scratch(importer, reply.names_size + 1, 1);
    uint8_t *data = importer_scratch(importer, reply.glb_size, 1);
    if (!names || !data || !read_exactly(descriptor, names, reply.names_size) ||
        !read_exactly(descriptor, data, reply.glb_size))
        return false;
    for (const char *name = names; *name;
         name += strlen(name) + (name + strlen(name) < names + reply.names_size))
        if (!name_list_add(&importer->scene->files, name, importer->error))
            return false;
    *glb = (Source){.data = data, .size = reply.glb_size};
    return true;
}

static bool ending_explain(int status, Allowance allowance, Error *error) {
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
    return FAIL(error,
                "is broken, or beyond Assimp, which gave up on it; export it again, as glTF if you can");
}

bool assimp_import(Importer *importer, const Source *file, AssimpFormat format) {
    int ends[2];
    if (pipe(ends) != 0)
        return FAIL(importer->error, "cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        _exit(child_run(importer, file, format, ends[1]));
    }
    bool ok = child > 0 || FAIL(importer->error, "cannot start a process: %s", strerror(errno));
    close(ends[1]);
    Source glb;
    ok = ok && reply_read(importer, ends[0], &glb);
    close(ends[0]);
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!ok && !*importer->error->message)
        return ending_explain(status, allowance_for(file, format), importer->error);
    importer->normal_maps_may_be_heights = true;
    return ok && gltf_import(importer, &glb);
}
