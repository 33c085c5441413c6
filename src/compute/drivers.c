#define _GNU_SOURCE      // flock, ST_NOEXEC
#define _DARWIN_C_SOURCE // flock

#include "compute/drivers.h"

#include "base/memory.h"
#include "platform/address_space.h"
#include "platform/path.h"
#include "platform/worker.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#define SCRATCH_PREFIX "pinhole-scratch-"

enum { LOCKING_SECONDS = 60 }; // a scratch folder younger than this may not be locked yet
enum { SCRATCH_MEBIBYTES = 32, SCRATCH_FILES = 256 }; // enough for all programs of a run

static char scratch[PATH_MAX];
static pid_t scratch_owner;
static Error rejected;

static int entry_remove(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void tree_remove(const char *path) {
    nftw(path, entry_remove, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

// A fork of this process inherits the exit handler, and must leave the folder alone.
static void scratch_remove(void) {
    if (getpid() == scratch_owner)
        tree_remove(scratch);
}

// Removes the scratch folders of processes that were killed: those that nobody holds a lock on.
static void scratch_sweep(const char *parent) {
    DIR *folder = opendir(parent);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char path[PATH_MAX];
        if (strncmp(entry->d_name, SCRATCH_PREFIX, strlen(SCRATCH_PREFIX)) != 0 ||
            snprintf(path, sizeof path, "%s/%s", parent, entry->d_name) >= (int)sizeof path)
            continue;
        int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (descriptor < 0)
            continue;
        struct stat status;
        if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
            time(NULL) - status.st_mtime > LOCKING_SECONDS && flock(descriptor, LOCK_EX | LOCK_NB) == 0)
            tree_remove(path);
        close(descriptor);
    }
    closedir(folder);
}

// Why PoCL cannot keep its libraries in the folder; NULL if it can.
static const char *folder_flaw(const char *folder) {
    struct statvfs system;
    if (statvfs(folder, &system) != 0 || access(folder, W_OK) != 0)
        return errno == ENOENT ? NULL : "cannot be written"; // PoCL makes a folder that is missing
#ifdef ST_NOEXEC
    if (system.f_flag & ST_NOEXEC)
        return "is on a noexec file system";
#endif
    // Some file systems keep no count of either.
    bool full = (system.f_blocks && (uint64_t)system.f_bavail * system.f_frsize >> 20 < SCRATCH_MEBIBYTES) ||
                (system.f_files && system.f_favail < SCRATCH_FILES);
    return full ? "is on a full file system" : NULL;
}

// Says in `rejected` what is wrong with a parent that will not do.
static bool scratch_create(const char *parent) {
    if (!parent || !*parent)
        return false;
    scratch_sweep(parent); // first, since that may make room
    const char *flaw = folder_flaw(parent);
    if (flaw ||
        snprintf(scratch, sizeof scratch, "%s/" SCRATCH_PREFIX "XXXXXX", parent) >= (int)sizeof scratch ||
        !mkdtemp(scratch)) {
        error_set(&rejected, "%s%s%s %s", rejected.message, *rejected.message ? ", " : "", parent,
                  flaw ? flaw : "cannot be written");
        return false;
    }
    int descriptor = open(scratch, O_RDONLY | O_DIRECTORY | O_CLOEXEC); // stays open, to hold the lock
    if (descriptor >= 0)
        flock(descriptor, LOCK_EX | LOCK_NB);
    scratch_owner = getpid();
    atexit(scratch_remove);
    return true;
}

static void configure(void) {
    // PoCL would compile each kernel again at its first launch with every work-group and grid size.
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);

    // PoCL sets this as it starts, while other threads read a scene. Adding a variable then would move the
    // environment from under them, but replacing one does not.
    setenv("HWLOC_PLUGINS_PATH", "/dev/null", 0);

    // PoCL's own cache grows for ever, aborts on a damaged file, and hides the device when it is read-only.
    // So each process gives it an empty folder, into which it unpacks the binaries from our cache.
    char folder[PATH_MAX];
    bool has_cache = user_folder(USER_CACHE, folder, sizeof folder);
    if (!getenv("POCL_CACHE_DIR") &&
        ((has_cache && scratch_create(folder)) || scratch_create(getenv("TMPDIR")) || scratch_create("/tmp")))
        setenv("POCL_CACHE_DIR", scratch, 0);

    // NVIDIA's binaries are PTX. The machine code made from it lives in the driver's cache, which belongs
    // beside ours: the home folder, its usual place, is often read-only in containers.
    char path[PATH_MAX];
    if (has_cache && access(folder, W_OK) == 0 &&
        snprintf(path, sizeof path, "%s/nvidia", folder) < (int)sizeof path)
        setenv("CUDA_CACHE_PATH", path, 0);
    worker_keep_environment();
}

void drivers_configure(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure);
}

// PoCL 3.1 and 7.1 map up to 270 MiB of libraries, and 25 MiB for each of their threads.
bool drivers_check_room(Error *error) {
    const char *given = getenv("POCL_MAX_PTHREAD_COUNT");
    long threads = given ? strtol(given, NULL, 10) : sysconf(_SC_NPROCESSORS_ONLN);
    return address_space_check((288 + 26 * (uint64_t)MIN(MAX(threads, 1), 4096)) << 20, "loading OpenCL",
                               error);
}

bool drivers_check_scratch(Error *error) {
    const char *folder = getenv("POCL_CACHE_DIR"), *flaw = folder ? folder_flaw(folder) : NULL;
    if (folder ? !flaw : scratch_owner || !*rejected.message) // a host may have unset the variable since
        return true;
    error_set(error, "PoCL needs a folder with %d MiB free in which programs may run", SCRATCH_MEBIBYTES);
    return folder ? FAIL(error, "%s, and POCL_CACHE_DIR=%s %s", error->message, folder, flaw)
                  : FAIL(error, "%s, and %s; set TMPDIR to one", error->message, rejected.message);
}

// PoCL 7 declares write_imagef only with this macro of OpenCL C 3.0, even when it compiles OpenCL C 1.2.
const char *drivers_compiler_options(const Device *device) {
    return device->is_pocl && device->has_images && strtol(device->driver, NULL, 10) > 3
               ? " -D__opencl_c_images=1"
               : "";
}

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool serial;

void drivers_serialize(void) {
    serial = true;
}

void drivers_enter(void) {
    if (serial)
        pthread_mutex_lock(&turn);
}

void drivers_leave(void) {
    if (serial)
        pthread_mutex_unlock(&turn);
}
