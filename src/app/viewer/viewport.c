#include "app/viewer/viewport.h"

#include "app/viewer/state.h"
#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

static const double SETTLE_SECONDS = 0.15; // without a change, before the resolution rises
static const double METER_INTERVAL = 0.25, ADAPTATION_SECONDS = 0.3;

enum {
    METERED_PATHS = 1 << 17, // a film with fewer is too noisy to judge the exposure by
    FILTERED_SAMPLES = 32,   // later frames may be cheaper to show than moving ones, as the filter fades
};

bool viewport_create(Viewer *viewer, Error *error) {
    Compute *compute = viewer->display->compute;
    viewer->viewport.scheduler = scheduler_start(viewer->setup.options.fps, compute->device.is_gpu);
    return (viewer->viewport.renderer = renderer_create(compute, error));
}

static uint64_t film_pixels(const Viewport *viewport) {
    return (uint64_t)viewport->settings.width * viewport->settings.height;
}

static uint32_t film_samples(const Viewport *viewport) {
    return renderer_progress(viewport->renderer).samples;
}

static bool denoising(const Viewer *viewer) {
    return viewer->setup.options.denoiser != DENOISER_OFF && viewer->viewport.view == VIEW_COLOR;
}

static bool guides_needed(const Viewer *viewer) {
    return denoising(viewer) || viewer->viewport.view != VIEW_COLOR;
}

static uint32_t samples_left(const Viewer *viewer) {
    const Options *options = &viewer->setup.options;
    const Viewport *viewport = &viewer->viewport;
    uint32_t samples = film_samples(viewport);
    if (samples && options->time > 0 && viewport->traced_seconds >= options->time)
        return 0;
    uint32_t limit = options->spp        ? options->spp
                     : options->time > 0 ? UINT32_MAX
                                         : VIEWPORT_CONVERGED_SAMPLES;
    return MIN(limit, RENDER_MAX_SAMPLES - viewport->settings.sample_offset) - samples;
}

static bool film_restart(Viewer *viewer, unsigned level, Error *error) {
    enum { OFFSET_PERIOD = 1 << 16 }; // far longer than any history
    Viewport *viewport = &viewer->viewport;
    const Options *options = &viewer->setup.options;
    RenderSettings settings = stage_settings(options, &viewer->stage.camera);
    uint32_t size[2];
    scheduler_film_size(options->size, level, size);
    settings.width = size[0];
    settings.height = size[1];
    settings.guides = guides_needed(viewer);
    // Without the denoiser, the samples are those of a headless render.
    viewport->spent_samples = (viewport->spent_samples + viewport->shown_samples) % OFFSET_PERIOD;
    if (denoising(viewer) && options->sample_offset + options->spp < RENDER_MAX_SAMPLES - OFFSET_PERIOD)
        settings.sample_offset += viewport->spent_samples;

    viewport->settings = settings;
    viewport->level = level;
    viewport->shown_samples = 0;
    viewport->traced_seconds = viewport->unshown_seconds = 0;
    viewport->denoised = viewport->mid_sample = viewport->finished = false;
    RenderInputs inputs = stage_inputs(&viewer->stage);
    return renderer_restart(viewport->renderer, &inputs, &settings, error);
}

bool viewport_inputs_changed(Viewer *viewer, Error *error) {
    viewer->viewport.changes |= CHANGE_SCENE;
    return film_restart(viewer, viewer->viewport.scheduler.level, error);
}

static bool film_trace(Viewer *viewer, bool moving, Error *error) {
    Viewport *viewport = &viewer->viewport;
    uint64_t pixels = film_pixels(viewport);
    uint32_t before = film_samples(viewport);
    Work work = scheduler_work(&viewport->scheduler, pixels, moving);
    work.samples = MIN(work.samples, samples_left(viewer));
    if (viewport->mid_sample && work.samples)
        work = (Work){.paths = pixels};
    double start = clock_seconds();
    if (work.samples ? !renderer_trace(viewport->renderer, work.samples, error)
                     : !renderer_trace_part(viewport->renderer, work.paths, error))
        return false;
    double seconds = clock_seconds() - start;
    viewport->mid_sample = film_samples(viewport) == before;
    if (work.samples || viewport->mid_sample) // the last part of a sample is of unknown size
        scheduler_traced(&viewport->scheduler, work, pixels, seconds);
    viewport->traced_seconds += seconds;
    viewport->unshown_seconds += seconds;
    return true;
}

// The automatic exposure eases like an eye's, but the last frame gets exactly that of a headless render.
static bool exposure_adapt(Viewer *viewer, bool last, Error *error) {
    Viewport *viewport = &viewer->viewport;
    double now = clock_seconds();
    bool exact = last || !viewport->exposure_known;
    bool reliable = renderer_progress(viewport->renderer).paths >= METERED_PATHS;
    if (exact || (reliable && now - viewport->metered_at >= METER_INTERVAL)) {
        if (!resolver_meter(viewer->stage.resolver, viewport->renderer, &viewport->metered_exposure, error))
            return false;
        viewport->metered_at = now;
    }
    float remaining = exact ? 0 : (float)exp((viewport->exposed_at - now) / ADAPTATION_SECONDS);
    viewport->exposure =
        viewport->metered_exposure + remaining * (viewport->exposure - viewport->metered_exposure);
    viewport->exposure_known = true;
    viewport->exposed_at = now;
    return true;
}

typedef struct Interruption {
    const EventQueue *events;
    bool happened;
} Interruption;

static bool user_is_waiting(void *context) {
    Interruption *interruption = context;
    glfwPollEvents();
    interruption->happened = events_urgent(interruption->events);
    return interruption->happened;
}

// `interruption` is NULL, or lets input cut this short: at full size it takes a CPU far longer than a frame.
static bool film_resolve(Viewer *viewer, const Look *look, bool new_samples, Interruption *interruption,
                         Error *error) {
    Viewport *viewport = &viewer->viewport;
    Display *display = viewer->display;
    Resolver *resolver = viewer->stage.resolver;
    display->compute->interrupt = interruption ? user_is_waiting : NULL;
    display->compute->interrupt_context = interruption;
    bool ok = true;
    if (look->denoised && (new_samples || !viewport->denoised)) {
        ok = viewport->denoised = resolver_denoise(resolver, viewport->renderer, error);
        if (!ok)
            resolver_forget(resolver);
    }
    viewport->denoised &= look->denoised || !new_samples;
    double resolve_seconds;
    const uint32_t size[2] = {viewport->settings.width, viewport->settings.height};
    ok = ok &&
         canvas_draw(&display->canvas, resolver, viewport->renderer, look, size, &resolve_seconds, error);
    display->compute->interrupt = NULL;
    return ok;
}

static bool film_show(Viewer *viewer, bool requested, bool *drawn, Error *error) {
    Viewport *viewport = &viewer->viewport;
    const Options *options = &viewer->setup.options;
    Interruption interruption = {&viewer->display->events, false};
    bool yields = !requested && !viewport->scheduler.is_gpu && !viewer->display->canvas.shared;
    if (yields && user_is_waiting(&interruption))
        return true;
    uint32_t samples = film_samples(viewport);
    bool last = viewport->level == 0 && !samples_left(viewer);
    if (!options->exposure.given && !exposure_adapt(viewer, last, error))
        return false;
    Look look = {.exposure = options->exposure.given ? options->exposure.value : viewport->exposure,
                 .tonemap = options->tonemap,
                 .view = viewport->view,
                 .denoised = denoising(viewer)};
    // A slider over a slow device's picture leaves the new samples for later.
    bool new_samples = samples > viewport->shown_samples &&
                       (!requested || last || !viewport->denoised || viewport->scheduler.is_gpu);
    double start = clock_seconds();
    if (!film_resolve(viewer, &look, new_samples, yields ? &interruption : NULL, error))
        return interruption.happened;
    double seconds = clock_seconds() - start;
    *drawn = true;
    viewport->finished = last;
    if (!new_samples)
        return true;
    if (viewport->shown_samples < FILTERED_SAMPLES)
        scheduler_shown(&viewport->scheduler, film_pixels(viewport), seconds);
    float *times = viewport->frame_milliseconds;
    memmove(times, times + 1, (VIEWPORT_TIMED_FRAMES - 1) * sizeof *times);
    times[VIEWPORT_TIMED_FRAMES - 1] = (float)(1e3 * (viewport->unshown_seconds + seconds));
    viewport->shown_samples = samples;
    viewport->unshown_seconds = 0;
    return true;
}

static bool show_due(const Viewer *viewer) {
    const Viewport *viewport = &viewer->viewport;
    if (!viewport->level && !samples_left(viewer))
        return !viewport->finished;
    if (film_samples(viewport) == viewport->shown_samples)
        return false;
    if (!viewport->shown_samples || !samples_left(viewer))
        return true;
    bool dragging = viewer->display->events.buttons && !viewport->scheduler.is_gpu;
    return !dragging &&
           scheduler_show_due(&viewport->scheduler, film_pixels(viewport), viewport->unshown_seconds);
}

bool viewport_advance(Viewer *viewer, bool *drawn, Error *error) {
    Viewport *viewport = &viewer->viewport;
    if (!viewer->stage.world || viewport_idle_seconds(viewer) > 0)
        return true;
    unsigned changes = viewport->changes;
    viewport->changes = 0;
    if (changes && (!viewport->shown_samples || (guides_needed(viewer) && !viewport->settings.guides)))
        changes |= CHANGE_VIEW;
    if (changes & CHANGE_SCENE)
        resolver_forget(viewer->stage.resolver);

    bool moving = changes & (CHANGE_VIEW | CHANGE_SCENE), ok = true;
    bool resting = clock_seconds() - viewport->changed_at >= SETTLE_SECONDS;
    const uint32_t *size = viewer->setup.options.size;
    if (moving)
        ok = film_restart(viewer, scheduler_moving_level(&viewport->scheduler, size, resting), error);
    else if (!changes && resting && viewport->level && viewport->shown_samples)
        ok = film_restart(viewer, scheduler_finer_level(viewport->level), error);
    // A film's first picture comes before its second sample, even if input keeps putting it off.
    bool awaited = film_samples(viewport) && !viewport->shown_samples;
    if (ok && samples_left(viewer) && !awaited)
        ok = film_trace(viewer, moving, error);
    if (ok && (changes || show_due(viewer)))
        ok = film_show(viewer, changes != 0, drawn, error);
    if (moving)
        viewport->changed_at = clock_seconds();
    return ok;
}

double viewport_idle_seconds(const Viewer *viewer) {
    const Viewport *viewport = &viewer->viewport;
    if (!viewer->stage.world || !viewport->visible)
        return INFINITY;
    if (viewport->changes || samples_left(viewer) || show_due(viewer))
        return 0;
    if (viewport->level)
        return fmax(viewport->changed_at + SETTLE_SECONDS - clock_seconds(), 0);
    return INFINITY;
}

bool viewport_is_sharp(const Viewport *viewport) {
    return !viewport->changes && viewport->level == 0 && viewport->shown_samples > 0;
}

float viewport_frame_milliseconds(const Viewport *viewport) {
    return viewport->frame_milliseconds[VIEWPORT_TIMED_FRAMES - 1];
}
