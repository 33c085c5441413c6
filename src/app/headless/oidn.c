#include "app/headless/oidn.h"

#include "base/file.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY "libOpenImageDenoise.so.2"

enum { PATH_SIZE = 4096 };
enum { OIDN_DEVICE_TYPE_CPU = 1, OIDN_FORMAT_FLOAT3 = 3 };

// Members are named after the library's functions. Its devices and filters are opaque pointers.
struct Oidn {
    void *device;
    void *(*oidnNewDevice)(int type);
    void (*oidnCommitDevice)(void *device);
    int (*oidnGetDeviceError)(void *device, const char **message);
    void (*oidnReleaseDevice)(void *device);
    void *(*oidnNewFilter)(void *device, const char *type);
    void (*oidnSetSharedFilterImage)(void *filter, const char *name, void *pixels, int format, size_t width,
                                     size_t height, size_t offset, size_t pixel_stride, size_t row_stride);
    void (*oidnSetFilterBool)(void *filter, const char *name, bool value);
    void (*oidnCommitFilter)(void *filter);
    void (*oidnExecuteFilter)(void *filter);
    void (*oidnReleaseFilter)(void *filter);
};

// The library's path, or just its name if the loader is to search for it.
static void library_locate(char *path, size_t size) {
    const char *named = getenv("PINHOLE_OIDN"), *conda = getenv("CONDA_PREFIX");
    if (named && *named)
        snprintf(path, size, "%s", named);
    else if (!conda || snprintf(path, size, "%s/lib/" LIBRARY, conda) < 0 || access(path, F_OK) != 0)
        snprintf(path, size, LIBRARY);
}

// It stays loaded, because its worker threads outlive its devices.
static void *library_open(const char *path, Error *error) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        error_set(
            error,
            "--denoise oidn needs Intel Open Image Denoise 2 (%s). Get it with `conda install -c conda-forge "
            "openimagedenoise` or from its makers, and set PINHOLE_OIDN to the path of " LIBRARY
            "; or use --denoise fast",
            dlerror());
    return library;
}

// conda's build needs the newer C++ runtime that lies beside it, but a process can hold only one, and OpenEXR
// has brought the system's. The newer one serves both, if it is there from the start. Returns only if there
// is none, or it has been tried.
static void restart_with_its_runtime(const char *library, char *const *argv) {
    char runtime[PATH_SIZE + 16], preload[2 * PATH_SIZE];
    int folder_length = (int)(path_file_name(library) - library);
    snprintf(runtime, sizeof runtime, "%.*slibstdc++.so.6", folder_length, library);
    const char *preloaded = getenv("LD_PRELOAD");
    if (!folder_length || access(runtime, R_OK) != 0 || (preloaded && strstr(preloaded, runtime)))
        return;
    snprintf(preload, sizeof preload, "%s %s", preloaded ? preloaded : "", runtime);
    if (setenv("LD_PRELOAD", preload, 1) == 0 && strstr(preload, runtime))
        execv("/proc/self/exe", argv);
}

static bool function_find(void *library, const char *name, void *pointer, Error *error) {
    void *function = dlsym(library, name);
    memcpy(pointer, &function, sizeof function);
    return function || FAIL(error, "--denoise oidn: the library has no %s; version 2 is needed", name);
}

static bool functions_find(Oidn *oidn, void *library, Error *error) {
#define FIND(name) function_find(library, #name, &oidn->name, error)
    return FIND(oidnNewDevice) && FIND(oidnCommitDevice) && FIND(oidnGetDeviceError) &&
           FIND(oidnReleaseDevice) && FIND(oidnNewFilter) && FIND(oidnSetSharedFilterImage) &&
           FIND(oidnSetFilterBool) && FIND(oidnCommitFilter) && FIND(oidnExecuteFilter) &&
           FIND(oidnReleaseFilter);
#undef FIND
}

static bool device_check(const Oidn *oidn, Error *error) {
    const char *message = NULL;
    return (oidn->oidnGetDeviceError(oidn->device, &message) == 0 && oidn->device) ||
           FAIL(error, "Open Image Denoise: %s", message ? message : "it has no CPU device");
}

Oidn *oidn_open(char *const *argv, Error *error) {
    char path[PATH_SIZE];
    library_locate(path, sizeof path);
    void *library = library_open(path, error);
    Oidn *oidn = library ? memory_new(1, sizeof *oidn, error) : NULL;
    bool ok = oidn && functions_find(oidn, library, error);
    if (ok && (oidn->device = oidn->oidnNewDevice(OIDN_DEVICE_TYPE_CPU)))
        oidn->oidnCommitDevice(oidn->device);
    if (ok && device_check(oidn, error))
        return oidn;
    oidn_close(&oidn);
    restart_with_its_runtime(path, argv);
    return NULL;
}

static void image_set(const Oidn *oidn, void *filter, const char *name, const HostFilm *film, Layer layer,
                      float *pixels) {
    size_t stride = layer_channels(layer) * sizeof(float);
    oidn->oidnSetSharedFilterImage(filter, name, pixels, OIDN_FORMAT_FLOAT3, film->width, film->height, 0,
                                   stride, stride * film->width);
}

bool oidn_denoise(Oidn *oidn, const HostFilm *film, float *denoised, Error *error) {
    float *const *layers = film->layers;
    void *filter = oidn->oidnNewFilter(oidn->device, "RT");
    if (!filter)
        return device_check(oidn, error) && FAIL(error, "Open Image Denoise has no filter RT");
    image_set(oidn, filter, "color", film, LAYER_COLOR, layers[LAYER_COLOR]);
    image_set(oidn, filter, "output", film, LAYER_COLOR, denoised);
    if (layers[LAYER_ALBEDO] && layers[LAYER_NORMAL]) {
        image_set(oidn, filter, "albedo", film, LAYER_ALBEDO, layers[LAYER_ALBEDO]);
        image_set(oidn, filter, "normal", film, LAYER_NORMAL, layers[LAYER_NORMAL]);
    }
    oidn->oidnSetFilterBool(filter, "hdr", true);
    oidn->oidnCommitFilter(filter);
    oidn->oidnExecuteFilter(filter);
    oidn->oidnReleaseFilter(filter);
    for (size_t i = 0; i < 4 * host_film_pixel_count(film); i += 4) {
        denoised[i + 3] = layers[LAYER_COLOR][i + 3];
        if (denoised[i + 3] == 0) // nothing may bleed into a transparent background
            memcpy(denoised + i, layers[LAYER_COLOR] + i, 3 * sizeof(float));
    }
    return device_check(oidn, error);
}

void oidn_close(Oidn **oidn) {
    if (*oidn && (*oidn)->device)
        (*oidn)->oidnReleaseDevice((*oidn)->device);
    free(*oidn);
    *oidn = NULL;
}
