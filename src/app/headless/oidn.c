#include "app/headless/oidn.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libOpenImageDenoise.so.2"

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

// It stays loaded, because its worker threads outlive its devices.
static void *library_open(Error *error) {
    const char *named = getenv("PINHOLE_OIDN"), *conda = getenv("CONDA_PREFIX");
    void *library = dlopen(named && *named ? named : LIBRARY, RTLD_NOW);
    if (library)
        return library;
    error_set(
        error,
        "--denoise oidn needs Intel Open Image Denoise 2 (%s). Get it with `conda install -c conda-forge "
        "openimagedenoise` or from its makers, and set PINHOLE_OIDN to the path of " LIBRARY
        "; or use --denoise fast",
        dlerror());
    if ((named && *named) || !conda)
        return NULL;
    char path[4096];
    snprintf(path, sizeof path, "%s/lib/" LIBRARY, conda);
    return dlopen(path, RTLD_NOW);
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

Oidn *oidn_open(Error *error) {
    void *library = library_open(error);
    Oidn *oidn = library ? memory_new(1, sizeof *oidn, error) : NULL;
    bool ok = oidn && functions_find(oidn, library, error);
    if (ok && (oidn->device = oidn->oidnNewDevice(OIDN_DEVICE_TYPE_CPU)))
        oidn->oidnCommitDevice(oidn->device);
    if (!ok || !device_check(oidn, error))
        oidn_close(&oidn);
    return oidn;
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
