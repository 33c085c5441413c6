#include "app/options_check.h"

#include "app/output_name.h"
#include "base/memory.h"

#include <cglm/vec3.h>

// A picture is held whole in host memory, at 16 bytes a pixel or more.
enum { MOST_PIXELS = 1 << 30 };

typedef struct Rule {
    bool broken;
    const char *message;
} Rule;

static bool modes_check(const Options *options, Error *error) {
    Mode mode = options->mode;
    bool render = mode == MODE_RENDER, benchmark = mode == MODE_BENCHMARK, merge = mode == MODE_MERGE;
    bool window = mode == MODE_WINDOW, frames = options->turntable || options->sequence.given;
    bool all_devices = devices_all_chosen(options);
    bool writes = options->outputs.count > 0;
    const Rule rules[] = {
        {merge && !options->parts.count, "--merge needs the EXR files to combine"},
        {merge && !writes, "--merge needs -o FILE"},
        {merge && options->denoiser == DENOISER_FAST,
         "--denoise fast does not go with --merge: use --denoise neural, or --resume the merged EXR"},
        {options->resume && !render, "--resume continues a render, so it goes with no other mode"},
        {options->resume && frames, "--resume continues one picture; for a sequence use --skip-existing"},
        {options->turntable && !render, "--turntable needs a render to a pattern: -o name_####.png"},
        {options->sequence.given && !render, "--sequence needs a render to a pattern: -o name_####.png"},
        {options->skip_existing && !frames, "--skip-existing needs --turntable or --sequence"},
        {options->noise && (window || benchmark), "--noise needs a render to a file: -o FILE"},
        {options->aovs && (window || benchmark), "--aov needs a render to a file: -o FILE"},
        {options->denoiser == DENOISER_OIDN && (window || benchmark),
         "--denoise oidn needs a render to a file: -o FILE"},
        {options->headless && window, "--headless needs --benchmark or -o FILE"},
        {options->motion && !benchmark, "--motion needs --benchmark"},
        {options->frames && (window || render),
         "--frames needs --benchmark; for a sequence use --turntable N"},
        {options->json && !benchmark && !render, "--json needs --benchmark or a render to a file"},
        {all_devices && (window || render || merge), "--device all needs --benchmark or --self-test"},
        {options->interop == INTEROP_CHOICE_SHARED && (render || options->headless),
         "--interop shared needs a window"},
        {options->watch && !window, "--watch needs the window"},
        {benchmark && writes && (!options->headless || all_devices),
         "--benchmark writes frames to -o only with --headless, on one device"},
        {options->quiet && options->verbose, "--quiet and --verbose cannot be combined"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].broken)
            return FAIL(error, "%s", rules[i].message);
    return true;
}

static bool outputs_check(const Options *options, Error *error) {
    bool benchmark = options->mode == MODE_BENCHMARK;
    bool numbered = options->turntable || options->sequence.given || benchmark;
    for (size_t i = 0; i < options->outputs.count; i++) {
        const char *path = options->outputs.items[i];
        OutputFormat format = output_format(path);
        if (format == OUTPUT_UNKNOWN)
            return FAIL(error, "-o %s: the name must end in .png, .exr or .pfm", path);
        if (benchmark && format == OUTPUT_EXR)
            return FAIL(error, "-o %s: --benchmark writes its frames as .png or .pfm", path);
        if (numbered && !output_is_pattern(path))
            return FAIL(error, "-o %s: the name needs # for the frame's number, as in name_####.png", path);
    }
    return true;
}

// In `--json scene.glb` the value has been forgotten, and the scene would be overwritten.
static bool json_check(const char *path, Error *error) {
    return !path || !path_is_scene(path) ||
           FAIL(error, "--json %s would overwrite a scene; name a .json file, or - for standard output",
                path);
}

static bool values_check(const Options *options, Error *error) {
    OptionalVector eye = options->eye, target = options->target, up = options->up;
    if (eye.given && target.given && glm_vec3_eqv(eye.value, target.value))
        return FAIL(error, "--eye and --target are the same point");
    if (up.given && glm_vec3_eq(up.value, 0))
        return FAIL(error, "--up cannot be 0,0,0");
    if ((uint64_t)options->size[0] * options->size[1] > MOST_PIXELS)
        return FAIL(error, "--size %ux%u is past the limit of %d pixels (32768x32768)", options->size[0],
                    options->size[1], MOST_PIXELS);
    if (options->sample_offset + options->spp > RENDER_MAX_SAMPLES)
        return FAIL(error, "--sample-offset and --spp add up to more than %d", RENDER_MAX_SAMPLES);
    return true;
}

bool options_check(const Options *options, Error *error) {
    return modes_check(options, error) && outputs_check(options, error) && json_check(options->json, error) &&
           values_check(options, error);
}
