#include "app/gather.h"

#include "app/interrupt.h"
#include "base/memory.h"
#include "platform/clock.h"

#include <math.h>

// Long enough to keep the device busy, and short enough to answer a signal.
static const double ROUND_SECONDS = 0.2;

// A tiled round moves the whole film to the device and back, so it takes more samples.
enum { MOST_TILED_ROUND_SAMPLES = 32 };

// What a round has left in the pixels that it has covered so far.
typedef struct RoundResult {
    uint32_t least, most;
    double squared_noise; // each tile's, by its share of the picture
    bool refined;         // adaptive sampling has nothing left to do within the round's limit
} RoundResult;

static bool is_tiled(const Gatherer *gatherer) {
    return tiler_count(&gatherer->tiler) > 1;
}

static void progress_update(const Gatherer *gatherer, double samples) {
    const Limits *limits = &gatherer->limits;
    double fraction = fmax((samples - gatherer->first_samples) / (limits->samples - gatherer->first_samples),
                           gatherer->seconds / limits->seconds);
    if (limits->noise && gatherer->noise) // the error falls with the root of the time
        fraction = fmax(pow(limits->noise / gatherer->noise, 2), gatherer->seconds / limits->seconds);
    progress_show(gatherer->progress, fraction, (uint32_t)samples);
}

// Tiled rounds double, rather than follow the clock, so that each run rounds alike when it restores a tile.
static uint32_t round_samples(const Gatherer *gatherer) {
    const SampleSet *samples = &gatherer->film.samples;
    double pace = gatherer->seconds_per_sample;
    double wanted = is_tiled(gatherer) ? MIN(samples->most, MOST_TILED_ROUND_SAMPLES)
                    : pace             ? ROUND_SECONDS / pace
                                       : 1;
    if (pace)
        wanted = fmin(wanted, (gatherer->limits.seconds - gatherer->seconds) / pace);
    return (uint32_t)fmin(fmax(wanted, 1), gatherer->limits.samples - samples->least);
}

// Works on what the renderer holds, towards `target` samples. Adaptive sampling of a whole picture does one
// round.
static bool region_trace(Gatherer *gatherer, Region region, uint32_t target, RoundResult *result,
                         Error *error) {
    Renderer *renderer = gatherer->tiler.renderer;
    RenderProgress before = renderer_progress(renderer);
    double start = clock_seconds();
    bool ok, refined = false;
    if (gatherer->limits.noise) {
        do
            ok = renderer_refine(renderer, gatherer->limits.noise, target, &refined, error);
        while (ok && !refined && is_tiled(gatherer));
    } else {
        ok = renderer_trace(renderer, target - before.samples, error);
    }
    double seconds = clock_seconds() - start;
    RenderProgress after = renderer_progress(renderer);
    gatherer->seconds += seconds;
    gatherer->total_seconds += seconds;
    gatherer->total_paths += after.paths - before.paths;
    gatherer->total_rays += after.rays - before.rays;
    result->least = MIN(result->least, after.samples);
    result->most = MAX(result->most, after.most_samples);
    result->squared_noise +=
        pow(after.noise, 2) * region.width * region.height / host_film_pixel_count(&gatherer->film);
    result->refined = result->refined && refined;
    return ok;
}

static bool tiles_trace(Gatherer *gatherer, uint32_t target, RoundResult *result, Error *error) {
    Tiler *tiler = &gatherer->tiler;
    HostFilm *film = &gatherer->film;
    size_t count = tiler_count(tiler);
    for (size_t i = 0; i < count; i++) {
        Region region = tiler_region(tiler, i);
        if (!tiler_load(tiler, film, region, error) ||
            !region_trace(gatherer, region, target, result, error) ||
            !tiler_store(tiler, film, region, error))
            return false;
        progress_update(gatherer, target - (target - film->samples.least) * (double)(count - 1 - i) / count);
    }
    return true;
}

static Stop stop_reason(const Gatherer *gatherer, const RoundResult *result, uint32_t target) {
    const Limits *limits = &gatherer->limits;
    bool clean = result->most > 1 && gatherer->noise <= limits->noise; // one sample has no variance
    if (limits->noise && result->refined && (clean || result->most < target))
        return STOP_NOISE;
    if (limits->noise ? result->refined && target == limits->samples : result->least >= limits->samples)
        return STOP_SAMPLES;
    if (gatherer->seconds >= limits->seconds)
        return STOP_TIME;
    return interrupt_requested() ? STOP_SIGNAL : STOP_NOT_YET;
}

static bool round_trace(Gatherer *gatherer, Error *error) {
    SampleSet *samples = &gatherer->film.samples;
    uint32_t added = round_samples(gatherer), target = samples->least + added;
    if (gatherer->limits.noise) {
        enum { LEAST_TO_JUDGE = 16 };
        uint32_t doubled = MAX(2 * samples->most, LEAST_TO_JUDGE);
        target = is_tiled(gatherer) ? MIN(doubled, gatherer->limits.samples) : gatherer->limits.samples;
    }
    RoundResult result = {.least = UINT32_MAX, .refined = true};
    double earlier_seconds = gatherer->seconds;
    if (!(is_tiled(gatherer)
              ? tiles_trace(gatherer, target, &result, error)
              : region_trace(gatherer, tiler_region(&gatherer->tiler, 0), target, &result, error)))
        return false;
    startup_first_frame_done(gatherer->startup);
    gatherer->seconds_per_sample = (gatherer->seconds - earlier_seconds) / added;
    gatherer->noise = sqrt(result.squared_noise);
    sample_set_advance(samples, result.least, result.most, gatherer->limits.samples);
    gatherer->stop = stop_reason(gatherer, &result, target);
    progress_update(gatherer, samples->most);
    return true;
}

bool gatherer_start(Gatherer *gatherer, HostFilm *film, Limits limits, Error *error) {
    host_film_free(&gatherer->film);
    gatherer->film = *film;
    *film = (HostFilm){0};
    gatherer->limits = limits;
    gatherer->first_samples = gatherer->film.samples.least;
    gatherer->stop = gatherer->first_samples >= limits.samples ? STOP_SAMPLES : STOP_NOT_YET;
    gatherer->seconds = 0;
    gatherer->noise = 0;
    return is_tiled(gatherer)
               ? host_film_allocate(&gatherer->film, gatherer->passes, error)
               : tiler_load(&gatherer->tiler, &gatherer->film, tiler_region(&gatherer->tiler, 0), error);
}

bool gatherer_run(Gatherer *gatherer, double seconds, Error *error) {
    double deadline = clock_seconds() + seconds;
    while (gatherer->stop == STOP_NOT_YET) {
        if (!round_trace(gatherer, error))
            return false;
        if (clock_seconds() >= deadline)
            break;
    }
    return true;
}

bool gatherer_read(Gatherer *gatherer, Error *error) {
    HostFilm *film = &gatherer->film;
    bool traced = gatherer->seconds > 0;
    return host_film_allocate(film, gatherer->passes, error) &&
           (!traced || is_tiled(gatherer) ||
            tiler_store(&gatherer->tiler, film, tiler_region(&gatherer->tiler, 0), error));
}

void gatherer_free(Gatherer *gatherer) {
    host_film_free(&gatherer->film);
    host_film_free(&gatherer->tiler.staging);
    renderer_destroy(&gatherer->tiler.renderer);
}
