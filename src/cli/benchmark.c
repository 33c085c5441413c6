#include "cli/benchmark.h"

#include "base/memory.h"
#include "base/sort.h"
#include "cli/report.h"
#include "engine/backdrop.h"
#include "engine/destination.h"
#include "engine/view.h"
#include "image/write.h"
#include "platform/clock.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_FRAMES = 200, USUAL_SECONDS = 20, MOST_FRAMES = 1000000, MOST_WARM_UP_FRAMES = 50 };
static const double WARM_UP_SECONDS = 0.3;

typedef enum Span {
    SPAN_FRAME,
    SPAN_TRACE,
    SPAN_DENOISE,
    SPAN_RESOLVE,
    SPAN_PRESENT,
    SPAN_SWAP,
    SPAN_COUNT
} Span;

typedef struct Benchmark {
    const Options *options;
    Engine *engine;
    const BenchmarkTarget *target;
    RenderSettings settings;
    Look look;
    uint32_t frame_limit, frames;
    double *milliseconds[SPAN_COUNT]; // of each frame
    double seconds;                   // of all frames
    uint64_t rays;
    json_t *written; // the frames that -o asked for
} Benchmark;

static bool view_restart(Benchmark *benchmark, uint32_t frame, Error *error) {
    if (benchmark->options->motion)
        benchmark->settings.camera = view_fly(&benchmark->engine->assets.camera, frame);
    benchmark->settings.sample_offset =
        (benchmark->options->settings.sample_offset + frame) % RENDER_MAX_SAMPLES;
    benchmark->settings.unseen_samples = MIN(frame, benchmark->settings.sample_offset);
    benchmark->settings.inheritance = frame ? INHERIT_ALL : INHERIT_NOTHING; // as in the window
    return engine_restart(benchmark->engine, &benchmark->settings, error);
}

static bool frame_time(Benchmark *benchmark, Error *error) {
    const BenchmarkTarget *target = benchmark->target;
    Renderer *renderer = benchmark->engine->renderer;
    Resolver *resolver = benchmark->engine->assets.resolver;
    double start = clock_seconds(), present = 0;
    if ((benchmark->options->motion || benchmark->frames == 0) &&
        !view_restart(benchmark, benchmark->frames, error))
        return false;
    RenderProgress before = renderer_progress(renderer);
    if (!renderer_trace(renderer, 1, error))
        return false;
    start += renderer_progress(renderer).compile_seconds - before.compile_seconds;
    double traced = clock_seconds();
    if (benchmark->look.denoised &&
        !resolver_denoise(resolver, renderer, benchmark->options->settings.denoiser, error))
        return false;
    double denoised = benchmark->look.denoised ? clock_seconds() : traced;
    if (!target->show(target->context, resolver, renderer, &benchmark->look, &present, error))
        return false;
    double shown = clock_seconds();
    const double seconds[SPAN_COUNT] = {
        [SPAN_FRAME] = shown - start,       [SPAN_TRACE] = traced - start,
        [SPAN_DENOISE] = denoised - traced, [SPAN_RESOLVE] = shown - denoised - present,
        [SPAN_PRESENT] = present,           [SPAN_SWAP] = target->swap_seconds ? *target->swap_seconds : 0};
    for (int span = 0; span < SPAN_COUNT; span++)
        benchmark->milliseconds[span][benchmark->frames] = 1000 * seconds[span];
    benchmark->frames++;
    benchmark->seconds += seconds[SPAN_FRAME];
    benchmark->rays += renderer_progress(renderer).rays - before.rays;
    return true;
}

// Lets clocks rise and caches fill, meters the exposure, and forgets those frames.
static bool warm_up(Benchmark *benchmark, Error *error) {
    Engine *engine = benchmark->engine;
    do {
        if (!frame_time(benchmark, error))
            return false;
        engine_note_frame(engine);
    } while (benchmark->frames < MOST_WARM_UP_FRAMES && benchmark->seconds < WARM_UP_SECONDS);
    benchmark->frames = 0;
    benchmark->seconds = 0;
    benchmark->rays = 0;
    resolver_forget(engine->assets.resolver, benchmark->options->settings.denoiser);
    const Settings *settings = &benchmark->options->settings;
    Look *look = &benchmark->look;
    return (settings->exposure.given ||
            resolver_meter(engine->assets.resolver, engine->renderer, &look->exposure, error)) &&
           resolver_white(engine->assets.resolver, engine->renderer, settings->white_balance, look->white,
                          error);
}

static bool shown_frame_write(const Benchmark *benchmark, const char *path, Error *error) {
    Resolver *resolver = benchmark->engine->assets.resolver;
    uint32_t width = benchmark->settings.width, height = benchmark->settings.height;
    bool shown = output_is_shown(path);
    void *pixels = memory_new((size_t)width * height, shown ? 4 : 4 * sizeof(float), error);
    bool ok = pixels;
    if (ok && shown) {
        PngPicture picture = {.width = width, .height = height, .rgba = pixels};
        ok = resolver_draw_pixels(resolver, benchmark->engine->renderer, &benchmark->look, pixels, width,
                                  height, error) &&
             output_write_shown(path, &picture, benchmark->options->settings.quality, error);
    } else if (ok) {
        ok = (benchmark->look.denoised
                  ? resolver_read_denoised(resolver, pixels, error)
                  : renderer_read(benchmark->engine->renderer, PASS_COLOR, pixels, error)) &&
             image_write_pfm(path, pixels, width, height, error);
    }
    free(pixels);
    return ok;
}

static bool outputs_write(Benchmark *benchmark, Error *error) {
    const TextList *outputs = &benchmark->options->outputs;
    uint32_t frame = benchmark->frames - 1;
    bool ok = true;
    for (size_t i = 0; ok && i < outputs->count; i++) {
        char *path = output_name_numbered(outputs->items[i], frame, error);
        ok = path && shown_frame_write(benchmark, path, error) &&
             report_append(benchmark->written,
                           json_pack("{si so so}", "frame", (int)frame, "file", json_printable(path),
                                     "camera", report_camera(&benchmark->settings.camera)),
                           error);
        free(path);
    }
    return ok;
}

static bool frames_time(Benchmark *benchmark, Error *error) {
    const Options *options = benchmark->options;
    double time_limit = options->settings.time ? options->settings.time
                        : options->frames      ? INFINITY
                                               : USUAL_SECONDS;
    do {
        if (!frame_time(benchmark, error) || !outputs_write(benchmark, error))
            return false;
    } while (benchmark->frames < benchmark->frame_limit && benchmark->seconds < time_limit);
    return true;
}

// By nearest rank, so always the time of a real frame. The times must be sorted.
static double percentile(const Benchmark *benchmark, Span span, uint32_t percent) {
    size_t rank = ((size_t)benchmark->frames * percent + 99) / 100;
    return benchmark->milliseconds[span][MAX(rank, 1) - 1];
}

static json_t *results_describe(Benchmark *benchmark) {
    for (int span = 0; span < SPAN_COUNT; span++)
        doubles_sort(benchmark->milliseconds[span], benchmark->frames);
    double samples = (double)benchmark->settings.width * benchmark->settings.height * benchmark->frames;
    // clang-format off
    return json_pack("{ss sb si s{sf sf sf sf sf} s{sf sf sf sf sf} sf sf sI sO*}",
        "interop", benchmark->target->interop,
        "motion", benchmark->options->motion,
        "frames", (int)benchmark->frames,
        "frame_ms", "min", percentile(benchmark, SPAN_FRAME, 0),
                    "median", percentile(benchmark, SPAN_FRAME, 50),
                    "p95", percentile(benchmark, SPAN_FRAME, 95),
                    "p99", percentile(benchmark, SPAN_FRAME, 99),
                    "max", percentile(benchmark, SPAN_FRAME, 100),
        "stage_ms", "trace", percentile(benchmark, SPAN_TRACE, 50),
                    "denoise", percentile(benchmark, SPAN_DENOISE, 50),
                    "resolve", percentile(benchmark, SPAN_RESOLVE, 50),
                    "present", percentile(benchmark, SPAN_PRESENT, 50),
                    "swap", percentile(benchmark, SPAN_SWAP, 50),
        "msamples_per_s", samples / benchmark->seconds / 1e6,
        "mrays_per_s", (double)benchmark->rays / benchmark->seconds / 1e6,
        "rays", (json_int_t)benchmark->rays,
        "written", benchmark->options->outputs.count ? benchmark->written : NULL);
    // clang-format on
}

json_t *benchmark_measure(const Options *options, Engine *engine, const BenchmarkTarget *target,
                          Error *error) {
    bool denoised = options->settings.denoiser;
    Benchmark benchmark = {
        .options = options,
        .engine = engine,
        .target = target,
        .settings = engine_film_settings(engine, settings_passes(&options->settings) & ~PASSES_STATISTICS),
        .look = {.exposure = options->settings.exposure.value,
                 .tonemap = options->settings.tonemap,
                 .backing = backing_of_render(&engine->settings, &engine->assets),
                 .denoised = denoised},
        .frame_limit = options->frames          ? options->frames
                       : options->settings.time ? MOST_FRAMES
                                                : USUAL_FRAMES,
        .written = json_array()};
    size_t room = MAX(benchmark.frame_limit, MOST_WARM_UP_FRAMES);
    double *times = memory_new(room * SPAN_COUNT, sizeof *times, error);
    for (size_t span = 0; times && span < SPAN_COUNT; span++)
        benchmark.milliseconds[span] = times + span * room;
    json_t *report = NULL;
    if (times && warm_up(&benchmark, error) && frames_time(&benchmark, error))
        report = report_complete(results_describe(&benchmark), options, engine, error);
    json_decref(benchmark.written);
    free(times);
    return report;
}
