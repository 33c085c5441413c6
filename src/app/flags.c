#include "app/flags.h"

#include <float.h>
#include <string.h>

const char *const TONEMAP_NAMES[] = {"neutral", "agx", "aces", "none", NULL};
const char *const DENOISER_NAMES[] = {"off", "fast", "oidn", "neural", NULL};
const char *const PASS_NAMES[] = {"", "albedo", "normal", "depth", "id", "", "", "", NULL};
static const char *const INTEROP_NAMES[] = {"auto", "shared", "copy", NULL};
const char *const INTEGRATOR_NAMES[] = {"auto", "megakernel", "wavefront", NULL};

#define HEADING(title) .help = (title), .kind = FLAG_HEADING
#define INTO(type, member) .kind = FLAG_##type, .offset = offsetof(Options, member)
#define WITHIN(low, high) .least = (low), .most = (high)
#define SELECTS(chosen) INTO(MODE, mode), .least = (chosen)
#define FARTHEST 1e18 // its square is still a float

const Flag FLAGS[] = {
    {HEADING("Scene")},
    {"--scene", "NAME|INDEX", "which scene of a glTF file (its default)", INTO(TEXT, import.scene)},
    {"--variant", "NAME|INDEX", "a material variant", INTO(TEXT, variant)},
    {"--animation", "NAME|INDEX", "the animation that poses the scene", INTO(TEXT, animation)},
    {"--at", "SECONDS", "the moment of that animation, or of the first (0)", INTO(OPTIONAL, at),
     WITHIN(0, 1e9)},
    {"--ground", NULL, "add a floor that catches shadows", INTO(SWITCH, ground)},
    {"--allow-outside-files", NULL, "let the scene open files outside its folder",
     INTO(SWITCH, import.allow_outside_files)},

    {HEADING("View")},
    {"--camera", "NAME|INDEX", "a camera of the scene (its first, else a view that frames it)",
     INTO(TEXT, camera)},
    {"--eye", "X,Y,Z", "where the camera is", INTO(VECTOR, eye), WITHIN(-FARTHEST, FARTHEST)},
    {"--target", "X,Y,Z", "what it looks at", INTO(VECTOR, target), WITHIN(-FARTHEST, FARTHEST)},
    {"--up", "X,Y,Z", "its upward direction (0,1,0)", INTO(VECTOR, up), WITHIN(-FARTHEST, FARTHEST)},
    {"--fov", "DEG", "vertical field of view", INTO(OPTIONAL, fov), WITHIN(0.001, 179.9)},
    {"--ortho-height", "HEIGHT", "an orthographic view this high, in scene units",
     INTO(OPTIONAL, ortho_height), WITHIN(0, FARTHEST)},
    {"--near", "DISTANCE", "hide what is closer than this", INTO(OPTIONAL, near), WITHIN(0, FARTHEST)},
    {"--aperture", "RADIUS", "lens radius for depth of field, in scene units (0)", INTO(OPTIONAL, aperture),
     WITHIN(0, FARTHEST)},
    {"--focus", "DISTANCE", "distance of the sharp plane (0: that of the target)", INTO(OPTIONAL, focus),
     WITHIN(0, FARTHEST)},

    {HEADING("Light and look")},
    {"--env", "FILE|sky|studio|none|R,G,B", "a .hdr or .exr map, a built-in one, or uniform radiance (sky)",
     INTO(TEXT, environment)},
    {"--env-rotation", "DEG", "turn the environment about +Y (0)", INTO(NUMBER, environment_rotation),
     WITHIN(-1e6, 1e6)},
    {"--env-strength", "X", "scale the environment (1)", INTO(NUMBER, environment_strength), WITHIN(0, 1e12)},
    {"--exposure", "EV|auto", "auto rescues a dark or burnt picture and leaves others at 0 (auto)",
     INTO(EXPOSURE, exposure), WITHIN(-64, 64)},
    {"--tonemap", NULL, "tone mapper for the window and PNG (neutral)", INTO(WORD, tonemap),
     .words = TONEMAP_NAMES},
    {"--denoise", NULL, "oidn is Open Image Denoise (off; neural in the window)", INTO(WORD, denoiser),
     .words = DENOISER_NAMES},
    {"--transparent", NULL, "the environment lights the scene, but the background has alpha 0",
     INTO(SWITCH, transparent)},

    {HEADING("Sampling")},
    {"--size", "WxH", "in pixels (1280x720)", INTO(SIZE, size), WITHIN(1, RENDER_MAX_SIDE)},
    {"--spp", "N", "stop at this many samples a pixel (with -o and no limit: 256, or 30 s)", INTO(COUNT, spp),
     WITHIN(1, RENDER_MAX_SAMPLES)},
    {"--time", "SECONDS", "stop after tracing this long", INTO(NUMBER, time), WITHIN(1e-6, 1e9)},
    {"--noise", "THRESHOLD", "sample adaptively, and stop at this relative error, such as 0.02",
     INTO(NUMBER, noise), WITHIN(1e-6, 1)},
    {"--bounces", "N", "most scattering events on a path; 1 is direct light (12)", INTO(COUNT, bounces),
     WITHIN(0, RENDER_MAX_BOUNCES)},
    {"--clamp", "X", "limit on indirect samples; 0 is off (0 with -o)", INTO(OPTIONAL, clamp),
     WITHIN(0, FLT_MAX)},
    {"--seed", "N", "chooses the noise (0)", INTO(COUNT, seed), WITHIN(0, UINT32_MAX)},
    {"--sample-offset", "N", "start the sample sequence here, to render a part for --merge (0)",
     INTO(COUNT, sample_offset), WITHIN(0, RENDER_MAX_SAMPLES - 1)},

    {HEADING("Files")},
    {"--output", "FILE", "render to a .png, .exr or .pfm file, with no window; may repeat",
     INTO(LIST, outputs)},
    {"--aov", NULL, "passes: layers in an EXR, or a file each beside a PNG or PFM", INTO(WORD_SET, aovs),
     .words = PASS_NAMES},
    {"--resume", "FILE", "continue this EXR; without -o, replace it", INTO(TEXT, resume)},
    {"--autosave", "SECONDS", "how often an EXR render saves itself; 0 is never (60)", INTO(NUMBER, autosave),
     WITHIN(0, 1e9)},
    {"--merge", NULL, "combine the EXR parts that are named in place of a scene", SELECTS(MODE_MERGE)},
    {"--tile-size", "N", "render in tiles this wide and high (only where the picture does not fit)",
     INTO(COUNT, tile_size), WITHIN(1, RENDER_MAX_SIDE)},
    {"--json", "FILE", "write the figures of a render or a benchmark; - is standard output",
     INTO(TEXT, json)},

    {HEADING("Sequences, written to a pattern such as -o name_####.png")},
    {"--turntable", "N", "circle the target in N frames", INTO(COUNT, turntable), WITHIN(1, 1e6)},
    {"--sequence", "FIRST:LAST", "these frames of the animation or the turntable", INTO(RANGE, sequence),
     WITHIN(0, 1e7)},
    {"--frame-rate", "N", "frames in a second of animation (--fps if given, else 24)",
     INTO(NUMBER, frame_rate), WITHIN(0.001, 1e6)},
    {"--skip-existing", NULL, "leave out frames whose files are there", INTO(SWITCH, skip_existing)},

    {HEADING("Window")},
    {"--fps", "N", "the frame rate to hold (60)", INTO(NUMBER, fps), WITHIN(0.1, 1e4)},
    {"--watch", NULL, "reload the scene when its file changes", INTO(SWITCH, watch)},
    {"--interop", NULL, "share the picture with OpenGL, or copy it (auto)", INTO(WORD, interop),
     .words = INTEROP_NAMES},

    {HEADING("Benchmark")},
    {"--benchmark", NULL, "time frames of one sample a pixel", SELECTS(MODE_BENCHMARK)},
    {"--headless", NULL, "do so without a window", INTO(SWITCH, headless)},
    {"--frames", "N", "how many to time (200, or 20 s)", INTO(COUNT, frames), WITHIN(1, 1e6)},
    {"--motion", NULL, "move the camera along a fixed path", INTO(SWITCH, motion)},

    {HEADING("Devices")},
    {"--list-devices", NULL, "list the OpenCL devices", SELECTS(MODE_LIST_DEVICES)},
    {"--device", "INDEX|TEXT|cpu|gpu|all", "TEXT is part of a name; all is for --benchmark (the best GPU)",
     INTO(TEXT, device)},
    {"--self-test", NULL, "check the compiler, a known picture, transfers and sharing",
     SELECTS(MODE_SELF_TEST)},
    {"--integrator", NULL, "how paths are spread over kernels (auto)", INTO(WORD, integrator),
     .words = INTEGRATOR_NAMES},
    {"--kernel-dir", "DIR", "compile the kernels from this folder; F5 does so again",
     INTO(TEXT, kernel_folder)},

    {HEADING("Messages")},
    {"--info", NULL, "describe the scene, and render nothing", SELECTS(MODE_INFO)},
    {"--quiet", NULL, "print only warnings and errors", INTO(SWITCH, quiet)},
    {"--verbose", NULL, "print details and timings", INTO(SWITCH, verbose)},
    {"--help", NULL, "list the flags", SELECTS(MODE_HELP)},
    {"--version", NULL, "print the version", SELECTS(MODE_VERSION)},
    {0},
};

void flag_synopsis(const Flag *flag, char *text, size_t size) {
    snprintf(text, size, "%s%s%s%s", strcmp(flag->name, "--output") == 0 ? "-o, " : "", flag->name,
             flag->value ? " " : "", flag->value ? flag->value : "");
    char separator = ' ';
    for (const char *const *word = flag->words; word && *word; word++) {
        if (!**word)
            continue;
        size_t length = strlen(text);
        snprintf(text + length, size - length, "%c%s", separator, *word);
        separator = flag->kind == FLAG_WORD ? '|' : ',';
    }
}

void flags_print_help(FILE *stream) {
    enum { COLUMN = 24 };
    fputs("pinhole is a realtime path tracer viewer.\n\n"
          "Usage: pinhole [SCENE] [FLAGS]              a window; with no SCENE, the showcase\n"
          "       pinhole [SCENE] -o FILE [FLAGS]      render to a file\n"
          "       pinhole [SCENE] --benchmark [FLAGS]  time frames\n"
          "       pinhole --merge PART.exr... -o FILE  combine the parts of a render\n\n"
          "SCENE is a " SCENE_EXTENSIONS " file. Defaults are in brackets.\n",
          stream);
    for (const Flag *flag = FLAGS; flag->help; flag++) {
        if (flag->kind == FLAG_HEADING) {
            fprintf(stream, "\n%s:\n", flag->help);
            continue;
        }
        char synopsis[80];
        flag_synopsis(flag, synopsis, sizeof synopsis);
        bool fits = strlen(synopsis) < COLUMN;
        if (!fits)
            fprintf(stream, "  %s\n", synopsis);
        fprintf(stream, "  %-*s %s\n", COLUMN, fits ? synopsis : "", flag->help);
    }
    fputs("\nExit status: 0 done, 1 failed, 2 wrong usage. In the window, H lists the keys.\n", stream);
}
