// The command line. Texts point into argv, and are NULL where the flag was not given.
#pragma once

#include "import/import.h"
#include "resolve/resolver.h"

typedef enum Mode {
    MODE_WINDOW,
    MODE_RENDER,    // -o
    MODE_BENCHMARK, // in the window unless `headless`
    MODE_MERGE,
    MODE_INFO,
    MODE_LIST_DEVICES,
    MODE_SELF_TEST,
    MODE_HELP,
    MODE_VERSION,
} Mode;

typedef enum InteropChoice { INTEROP_CHOICE_AUTO, INTEROP_CHOICE_SHARED, INTEROP_CHOICE_COPY } InteropChoice;

typedef struct OptionalNumber {
    bool given;
    float value;
} OptionalNumber;

typedef struct OptionalVector {
    bool given;
    float value[3];
} OptionalVector;

typedef struct FrameRange {
    bool given;
    uint32_t first, last; // inclusive
} FrameRange;

typedef struct TextList {
    const char **items;
    size_t count;
} TextList;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, so its order is for reading
typedef struct Options {
    Mode mode;
    char *const *argv;

    // The scene
    const char *scene_path; // NULL for the showcase
    ImportOptions import;   // --scene and --allow-outside-files
    const char *variant, *animation;
    OptionalNumber at; // seconds into the animation
    bool ground;

    // The view
    const char *camera;
    OptionalVector eye, target, up;
    OptionalNumber fov, ortho_height, near, aperture, focus;

    // Light and look
    const char *environment; // never NULL
    float environment_rotation, environment_strength;
    OptionalNumber exposure; // EV; not given means auto
    enum Tonemap tonemap;
    bool transparent;

    // Sampling
    uint32_t size[2]; // width and height
    uint32_t spp;     // 0 if not given
    float time;       // seconds; 0 if not given
    float noise;      // 0 if not given
    uint32_t bounces, seed, sample_offset;
    OptionalNumber clamp;    // if not given it is 0, except that the window may choose its own
    DenoiserChoice denoiser; // with the mode's default filled in

    // Files
    TextList outputs;
    TextList parts; // of --merge
    uint32_t aovs;  // bit 1 << Pass for each pass that --aov names
    const char *resume, *json;
    float autosave;     // seconds between saves; 0 is never
    uint32_t tile_size; // 0 for tiles only where the picture does not fit

    // Sequences
    uint32_t turntable; // frames; 0 if not given
    FrameRange sequence;
    float frame_rate;
    bool skip_existing;

    // The window and the benchmark
    float fps;
    bool watch, headless, motion;
    uint32_t frames; // 0 if not given

    // The device
    const char *device;
    InteropChoice interop;
    Integrator integrator;
    const char *kernel_folder;

    bool quiet, verbose;
} Options;

// A failure is wrong usage. Call options_free whatever the result.
bool options_parse(int argc, char *const argv[], Options *options, Error *error);
void options_free(Options *options);

// Whether --device is "all".
bool devices_all_chosen(const Options *options);

// The words that the flags take, indexed by their enums and ended by NULL.
extern const char *const TONEMAP_NAMES[];
extern const char *const DENOISER_NAMES[];
extern const char *const INTEGRATOR_NAMES[];
