#include "engine/render.h"

#include "base/log.h"
#include "base/memory.h"
#include "platform/clock.h"
#include "platform/input_limits.h"

#include <math.h>

// Long enough to keep the device busy, and short enough to answer a request to stop.
static const double ROUND_SECONDS = 0.2;

// A tiled round moves the whole film to the device and back, so it takes more samples.
enum { MOST_TILED_ROUND_SAMPLES = 32 };

// What a round has left in the picture.
typedef struct RoundResult {
    uint32_t least, most; // samples in a pixel
    bool refined;         // adaptive sampling has nothing left to do
} RoundResult;

static bool is_tiled(const Render *render) {
    return tiler_count(&render->tiler) > 1;
}

static void progress_update(Render *render, double samples) {
    const Limits *limits = &render->limits;
    double fraction = fmax((samples - render->first_samples) / (limits->samples - render->first_samples),
                           render->seconds / limits->seconds);
    if (limits->noise && render->noise) // the error falls with the root of the time
        fraction = fmax(pow(limits->noise / render->noise, 2), render->seconds / limits->seconds);
    if (render->watch && !render->watch(render->watch_context, fmin(fraction, 1), (uint32_t)samples))
        render->asked_to_stop = true;
}

// Tiled rounds double, rather than follow the clock, so that each run rounds alike when it restores a tile.
static uint32_t round_samples(const Render *render) {
    const SampleSet *samples = &render->film.samples;
    double pace = render->seconds_per_path * (double)host_film_pixel_count(&render->film);
    double wanted = is_tiled(render) ? MIN(samples->most, MOST_TILED_ROUND_SAMPLES)
                    : pace           ? ROUND_SECONDS / pace
                                     : 1;
    if (pace)
        wanted = fmin(wanted, (render->limits.seconds - render->seconds) / pace);
    return (uint32_t)fmin(fmax(wanted, 1), render->limits.samples - samples->least);
}

// The renderer's figures before a piece of tracing.
typedef struct Tally {
    RenderProgress progress;
    double start;
} Tally;

static Tally tally_start(const Render *render) {
    return (Tally){renderer_progress(render->tiler.renderer), clock_seconds()};
}

static void tally_add(Render *render, const Tally *tally, RoundResult *result) {
    RenderProgress after = renderer_progress(render->tiler.renderer);
    double seconds =
        clock_seconds() - tally->start - (after.compile_seconds - tally->progress.compile_seconds);
    render->seconds += seconds;
    render->total_seconds += seconds;
    render->total_paths += after.paths - tally->progress.paths;
    render->total_rays += after.rays - tally->progress.rays;
    render->total_dropped += after.dropped_samples - tally->progress.dropped_samples;
    result->least = MIN(result->least, after.samples);
    result->most = MAX(result->most, after.most_samples);
}

// Brings what the renderer holds up to `target` samples.
static bool film_trace(Render *render, uint32_t target, RoundResult *result, Error *error) {
    Tally tally = tally_start(render);
    bool ok = renderer_trace(render->tiler.renderer, target - tally.progress.samples, error);
    tally_add(render, &tally, result);
    return ok;
}

static bool film_refine(Render *render, RoundResult *result, Error *error) {
    Renderer *renderer = render->tiler.renderer;
    Tally tally = tally_start(render);
    bool ok =
        renderer_refine(renderer, render->limits.noise, render->limits.samples, &result->refined, error);
    tally_add(render, &tally, result);
    render->noise = renderer_progress(renderer).noise;
    return ok;
}

// Adaptive sampling decides by thresholds, which the least rounding could tip, so its tiles go through
// stashes.
static bool tiles_trace(Render *render, uint32_t target, RoundResult *result, Error *error) {
    Tiler *tiler = &render->tiler;
    HostFilm *film = &render->film;
    size_t count = tiler_count(tiler);
    for (size_t i = 0; i < count; i++) {
        if (!tiler_enter(tiler, film, i, error) || !film_trace(render, target, result, error) ||
            !(render->limits.noise
                  ? tiler_leave(tiler, i, error)
                  : tiler_store(tiler, film, render->passes & ~PASSES_CENTRE, tiler_region(tiler, i), error)))
            return false;
        progress_update(render, target - (target - film->samples.least) * (double)(count - 1 - i) / count);
    }
    return true;
}

static bool tiles_measure(Render *render, Error *error) {
    Tiler *tiler = &render->tiler;
    for (size_t i = 0; i < tiler_count(tiler); i++)
        if (!tiler_enter(tiler, &render->film, i, error) ||
            !block_map_measure(&render->blocks, tiler->renderer, error))
            return false;
    return true;
}

static bool tiles_survey(Render *render, Error *error) {
    if (!block_map_create(&render->blocks, (Region){0, 0, render->film.width, render->film.height}, error) ||
        !tiles_measure(render, error))
        return false;
    block_map_find_dark(&render->blocks);
    return tiles_measure(render, error);
}

static bool tile_refine(Render *render, size_t index, uint32_t samples, Error *error) {
    Tiler *tiler = &render->tiler;
    if (!tiler_enter(tiler, &render->film, index, error))
        return false;
    Tally tally = tally_start(render);
    bool ok = block_map_trace(&render->blocks, tiler->renderer, samples, error) &&
              block_map_measure(&render->blocks, tiler->renderer, error);
    tally_add(render, &tally, &(RoundResult){0});
    return ok && tiler_leave(tiler, index, error);
}

// The same round that renderer_refine does for a whole picture.
static bool tiles_refine(Render *render, RoundResult *result, Error *error) {
    const Tiler *tiler = &render->tiler;
    BlockMap *blocks = &render->blocks;
    uint32_t survey = MIN(SURVEY_SAMPLES, render->limits.samples);
    if (render->film.samples.most < survey) {
        result->refined = survey < 2; // one sample has no variance
        return tiles_trace(render, survey, result, error);
    }
    if (!blocks->count && !tiles_survey(render, error))
        return false;
    uint32_t samples =
        block_map_plan(blocks, render->engine->compute, render->limits.noise, render->limits.samples);
    render->noise = blocks->error;
    result->refined = !samples;
    for (size_t i = 0; samples && i < tiler_count(tiler); i++)
        if (block_map_has_work(blocks, tiler_region(tiler, i), samples) &&
            !tile_refine(render, i, samples, error))
            return false;
    for (uint32_t block = 0; block < blocks->count; block++) {
        result->least = MIN(result->least, blocks->samples[block]);
        result->most = MAX(result->most, blocks->samples[block]);
    }
    return true;
}

static Stop stop_reason(const Render *render, const RoundResult *result) {
    const Limits *limits = &render->limits;
    bool clean = result->most > 1 && render->noise <= limits->noise; // one sample has no variance
    if (result->refined && (clean || result->most < limits->samples))
        return STOP_NOISE;
    if (limits->noise ? result->refined : result->least >= limits->samples)
        return STOP_SAMPLES;
    if (render->seconds >= limits->seconds)
        return STOP_TIME;
    return render->asked_to_stop ? STOP_ASKED : STOP_NOT_YET;
}

// Learning gets rounds of its own, so that it too can be stopped. *ready is as in renderer_prepare.
static bool film_prepare(Render *render, uint32_t *ready, RoundResult *result, Error *error) {
    Tally tally = tally_start(render);
    double seconds = render->film.samples.least ? ROUND_SECONDS : INFINITY; // a picture needs a sample
    bool ok = renderer_prepare(render->tiler.renderer, seconds, ready, error);
    tally_add(render, &tally, *ready ? &(RoundResult){0} : result);
    return ok;
}

static bool evenly_trace(Render *render, RoundResult *result, Error *error) {
    uint32_t added = UINT32_MAX;
    if (!is_tiled(render) && !film_prepare(render, &added, result, error))
        return false;
    if (!added)
        return true;
    added = MIN(added, round_samples(render));
    uint32_t target = render->film.samples.least + added;
    double earlier_seconds = render->seconds;
    bool ok = is_tiled(render) ? tiles_trace(render, target, result, error)
                               : film_trace(render, target, result, error);
    render->seconds_per_path =
        (render->seconds - earlier_seconds) / added / (double)host_film_pixel_count(&render->film);
    return ok;
}

static bool round_trace(Render *render, Error *error) {
    RoundResult result = {.least = UINT32_MAX};
    if (!(!render->limits.noise ? evenly_trace(render, &result, error)
          : is_tiled(render)    ? tiles_refine(render, &result, error)
                                : film_refine(render, &result, error)))
        return false;
    sample_set_advance(&render->film.samples, result.least, result.most, render->limits.samples);
    progress_update(render, result.most);
    render->stop = stop_reason(render, &result);
    return true;
}

// `film_bytes` is for each pixel. Tiles that are sampled adaptively need them twice, with their stashes.
static bool memory_check(const Settings *settings, size_t film_bytes, bool shown, Error *error) {
    size_t bytes = film_bytes + (settings->denoiser ? passes_pixel_bytes(PASSES_COLOR) : 0) + (shown ? 4 : 0);
    return limit_check_memory((double)bytes * settings->size[0] * settings->size[1], "the picture", error) ||
           FAIL(error, "--size %ux%u: %s", settings->size[0], settings->size[1], error->message);
}

bool render_check_memory(const Settings *settings, PassSet passes, bool shown, Error *error) {
    return memory_check(settings, passes_pixel_bytes(passes), shown, error);
}

// A film that has been made counts against the free memory, so tiles are cut anew only when they must be.
void render_prepare(Render *render, PassSet passes) {
    const Engine *engine = render->engine;
    const Settings *settings = &engine->settings;
    Tiler *tiler = &render->tiler;
    bool same_scene = render->upload == engine->uploads;
    bool same_cut = same_scene && render->passes == passes && render->tile_size == settings->tile_size &&
                    render->aligned == (settings->noise > 0) && tiler->settings.width == settings->size[0] &&
                    tiler->settings.height == settings->size[1];
    if (!same_scene || settings->bounces > tiler->settings.bounces)
        render->seconds_per_path = 0;
    render->upload = engine->uploads;
    render->passes = passes;
    render->tile_size = settings->tile_size;
    render->aligned = settings->noise > 0;
    tiler->renderer = engine->renderer;
    tiler->inputs = engine_inputs(engine);
    tiler->settings = engine_film_settings(engine, passes);
    if (same_cut)
        return;
    tiler_cut(tiler, settings->tile_size,
              tiler_most_pixels(engine->compute, &tiler->settings, denoiser_is_built_in(settings->denoiser)));
    if (render->aligned)
        tiler_align(tiler);
    if (is_tiled(render))
        log_line(LOG_DETAIL, "rendering in %zu tiles of %ux%u", tiler_count(tiler), tiler->tile_width,
                 tiler->tile_height);
}

HostFilm render_empty_film(const Settings *settings) {
    return (HostFilm){
        .width = settings->size[0], .height = settings->size[1], .samples.base = settings->sample_offset};
}

bool limits_are_default(const Settings *settings) {
    return !settings->spp && !settings->time && !settings->noise;
}

Limits limits_choose(const Settings *settings, const HostFilm *film) {
    bool usual = limits_are_default(settings);
    uint32_t samples = settings->spp ? settings->spp : usual ? DEFAULT_SAMPLES : RENDER_MAX_SAMPLES;
    return (Limits){.samples = MIN(samples, RENDER_MAX_SAMPLES - film->samples.base),
                    .seconds = settings->time ? settings->time
                               : usual        ? DEFAULT_SECONDS
                                              : INFINITY,
                    .noise = settings->noise};
}

bool render_start(Render *render, HostFilm *film, Limits limits, Error *error) {
    render_free(render);
    render->film = *film;
    *film = (HostFilm){0};
    render->limits = limits;
    render->first_samples = render->film.samples.least;
    render->stop = render->first_samples >= limits.samples ? STOP_SAMPLES : STOP_NOT_YET;
    render->asked_to_stop = false;
    render->seconds = 0;
    render->noise = 0;
    if (!is_tiled(render))
        return tiler_load(&render->tiler, &render->film, tiler_region(&render->tiler, 0), error);
    return (!limits.noise ||
            memory_check(&render->engine->settings, 2 * passes_pixel_bytes(render->passes), true, error)) &&
           host_film_allocate(&render->film, render->passes & ~PASSES_CENTRE, error);
}

bool render_run(Render *render, double seconds, Error *error) {
    double deadline = clock_seconds() + seconds;
    while (render->stop == STOP_NOT_YET) {
        if (!round_trace(render, error))
            return false;
        if (clock_seconds() >= deadline)
            break;
    }
    return true;
}

static bool whole_read(Render *render, PassSet passes, Error *error) {
    HostFilm *film = &render->film;
    float *pixels[PASS_COUNT];
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        pixels[pass] = passes >> pass & 1 ? film->passes[pass] : NULL;
    if (!delivery_wait(film->delivery, error))
        return false;
    delivery_destroy(&film->delivery);
    return renderer_read_passes(render->tiler.renderer, pixels, &film->delivery, error);
}

// Samples do not change the passes of the pixels' centres, so those are traced once, and only if missing.
bool render_read(Render *render, HostFilm *spare, Error *error) {
    Tiler *tiler = &render->tiler;
    HostFilm *film = &render->film;
    PassSet centre = render->passes & PASSES_CENTRE & ~host_film_pass_set(film);
    PassSet gathered = render->seconds > 0 ? render->passes & ~PASSES_CENTRE : 0;
    if (spare)
        host_film_take(film, spare, gathered | centre);
    if (!host_film_allocate(film, render->passes, error))
        return false;
    if (!is_tiled(render))
        return whole_read(render, gathered | centre, error);
    PassSet stashed = tiler->stashes ? gathered : 0; // other tiles are stored in every round
    for (size_t i = 0; (stashed || centre) && i < tiler_count(tiler); i++)
        if (!tiler_enter(tiler, stashed ? film : &(HostFilm){0}, i, error) ||
            !tiler_store(tiler, film, stashed | centre, tiler_region(tiler, i), error))
            return false;
    return true;
}

void render_free(Render *render) {
    host_film_free(&render->film);
    block_map_free(&render->blocks);
    tiler_clear(&render->tiler);
}
