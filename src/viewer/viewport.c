#include "viewer/viewport.h"

#include "base/memory.h"
#include "platform/clock.h"
#include "viewer/state.h"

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
    viewer->viewport.switched_denoiser =
        viewer->setup.options.denoiser ? viewer->setup.options.denoiser : DENOISER_NEURAL;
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

static bool network_wanted(const Viewer *viewer) {
    return denoising(viewer) &&
           resolver_denoiser(viewer->stage.resolver, viewer->setup.options.denoiser) == DENOISER_NEURAL;
}

// A slow device shows the fast denoiser's picture first, and the network's once the view is at rest.
static bool network_waits(const Viewer *viewer) {
    return network_wanted(viewer) &&
           !scheduler_network_is_quick(&viewer->viewport.scheduler, viewer->setup.options.size);
}

static double seconds_until_rest(const Viewport *viewport) {
    return viewport->changed_at + SETTLE_SECONDS - clock_seconds();
}

static bool film_lacks_passes(const Viewer *viewer) {
    const RenderSettings *settings = &viewer->viewport.settings;
    return (guides_needed(viewer) && !settings->guides) || (network_wanted(viewer) && !settings->neural);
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
    settings.neural = network_wanted(viewer);
    if (network_waits(viewer)) // it has not seen the frames in between
        resolver_forget(viewer->stage.resolver, DENOISER_NEURAL);
    // Without the denoiser, the samples are those of a headless render.
    viewport->spent_samples = (viewport->spent_samples + viewport->shown_samples) % OFFSET_PERIOD;
    if (denoising(viewer) && options->sample_offset + options->spp < RENDER_MAX_SAMPLES - OFFSET_PERIOD)
        settings.sample_offset += viewport->spent_samples;

    viewport->settings = settings;
    viewport->level = level;
    viewport->shown_samples = 0;
    viewport->traced_seconds = viewport->unshown_seconds = 0;
    viewport->denoised = DENOISER_OFF;
    viewport->mid_sample = viewport->finished = false;
    RenderInputs inputs = stage_inputs(&viewer->stage);
    return renderer_restart(viewport->renderer, &inputs, &settings, error);
}

bool viewport_inputs_changed(Viewer *viewer, enum Change change, Error *error) {
    viewer->viewport.changes |= change;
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

static bool film_denoise(Viewer *viewer, DenoiserChoice denoiser, Error *error) {
    Viewport *viewport = &viewer->viewport;
    double start = clock_seconds();
    viewport->denoised = DENOISER_OFF;
    if (!resolver_denoise(viewer->stage.resolver, viewport->renderer, denoiser, error))
        return false;
    viewport->denoised = denoiser;
    if (denoiser == DENOISER_NEURAL)
        scheduler_network_ran(&viewport->scheduler, film_pixels(viewport), clock_seconds() - start);
    return true;
}

// `denoiser` is the one to run first, if any. `interruption` is NULL, or lets input cut this short: at full
// size it takes a slow device far longer than a frame. A shared texture is always drawn whole.
static bool film_resolve(Viewer *viewer, const Look *look, DenoiserChoice denoiser,
                         Interruption *interruption, Error *error) {
    Viewport *viewport = &viewer->viewport;
    Display *display = viewer->display;
    display->compute->interrupt = interruption ? user_is_waiting : NULL;
    display->compute->interrupt_context = interruption;
    bool ok = !denoiser || film_denoise(viewer, denoiser, error);
    if (display->canvas.shared)
        display->compute->interrupt = NULL;
    double resolve_seconds;
    const uint32_t size[2] = {viewport->settings.width, viewport->settings.height};
    ok = ok && canvas_draw(&display->canvas, viewer->stage.resolver, viewport->renderer, look, size,
                           &resolve_seconds, error);
    display->compute->interrupt = NULL;
    return ok;
}

// Whether a network that waits has its turn, in a frame that no input asked for.
static bool network_has_turn(const Viewer *viewer) {
    const Viewport *viewport = &viewer->viewport;
    return !viewport->level && viewport->shown_samples && seconds_until_rest(viewport) <= 0 &&
           !viewer->display->events.buttons;
}

static DenoiserChoice denoiser_choose(const Viewer *viewer, bool requested) {
    if (!denoising(viewer))
        return DENOISER_OFF;
    bool turn = !network_waits(viewer) || (!requested && network_has_turn(viewer));
    return network_wanted(viewer) && turn ? DENOISER_NEURAL : DENOISER_FAST;
}

static void frame_time_record(Viewport *viewport, double seconds) {
    float *times = viewport->frame_milliseconds;
    memmove(times, times + 1, (VIEWPORT_TIMED_FRAMES - 1) * sizeof *times);
    times[VIEWPORT_TIMED_FRAMES - 1] = (float)(1e3 * seconds);
}

static bool film_show(Viewer *viewer, bool requested, bool *drawn, Error *error) {
    Viewport *viewport = &viewer->viewport;
    const Options *options = &viewer->setup.options;
    DenoiserChoice denoiser = denoiser_choose(viewer, requested);
    bool waits = network_waits(viewer), slow_network = waits && denoiser == DENOISER_NEURAL;
    Interruption interruption = {&viewer->display->events, false};
    bool yields =
        slow_network || (!requested && !viewport->scheduler.is_gpu && !viewer->display->canvas.shared);
    if (yields && user_is_waiting(&interruption))
        return true;
    uint32_t samples = film_samples(viewport);
    bool last = viewport->level == 0 && !samples_left(viewer);
    if (!options->exposure.given && !exposure_adapt(viewer, last, error))
        return false;
    Look look = {.exposure = options->exposure.given ? options->exposure.value : viewport->exposure,
                 .tonemap = options->tonemap,
                 .view = viewport->view,
                 .denoised = denoiser};
    // A slider over a slow device's picture leaves the new samples for later.
    bool keeps_network = denoiser == DENOISER_FAST && viewport->denoised == DENOISER_NEURAL;
    bool new_samples = samples > viewport->shown_samples && !keeps_network &&
                       (!requested || last || !viewport->denoised || viewport->scheduler.is_gpu);
    bool runs = !keeps_network && (new_samples || viewport->denoised != denoiser);
    if (new_samples && !denoiser)
        viewport->denoised = DENOISER_OFF;
    double start = clock_seconds();
    if (!film_resolve(viewer, &look, runs ? denoiser : DENOISER_OFF, yields ? &interruption : NULL, error))
        return interruption.happened;
    double seconds = clock_seconds() - start;
    *drawn = true;
    if (new_samples) {
        if (viewport->shown_samples < FILTERED_SAMPLES && !slow_network)
            scheduler_shown(&viewport->scheduler, film_pixels(viewport), seconds);
        frame_time_record(viewport, viewport->unshown_seconds + seconds);
        viewport->shown_samples = samples;
        viewport->unshown_seconds = 0;
    }
    viewport->finished =
        last && samples == viewport->shown_samples && (!waits || viewport->denoised == DENOISER_NEURAL);
    return true;
}

static bool show_due(const Viewer *viewer) {
    const Viewport *viewport = &viewer->viewport;
    bool last = !viewport->level && !samples_left(viewer),
         unshown = film_samples(viewport) > viewport->shown_samples;
    if (network_waits(viewer) && !viewport->level && viewport->shown_samples)
        return network_has_turn(viewer) && !viewport->finished &&
               (last || viewport->denoised != DENOISER_NEURAL ||
                (unshown && scheduler_network_due(&viewport->scheduler, film_pixels(viewport),
                                                  viewport->unshown_seconds)));
    if (last)
        return !viewport->finished;
    if (!unshown)
        return false;
    if (!viewport->shown_samples || !samples_left(viewer))
        return true;
    bool dragging = viewer->display->events.buttons && !viewport->scheduler.is_gpu;
    return !dragging &&
           scheduler_show_due(&viewport->scheduler, film_pixels(viewport), viewport->unshown_seconds);
}

bool viewport_advance(Viewer *viewer, bool *drawn, Error *error) {
    Viewport *viewport = &viewer->viewport;
    if (!viewer->stage.device_scene || viewport_idle_seconds(viewer) > 0)
        return true;
    unsigned changes = viewport->changes;
    viewport->changes = 0;
    if (changes && (!viewport->shown_samples || film_lacks_passes(viewer)))
        changes |= CHANGE_VIEW;
    if (changes & (CHANGE_SCENE | CHANGE_POSE))
        resolver_forget(viewer->stage.resolver, DENOISER_FAST);
    if (changes & CHANGE_SCENE)
        resolver_forget(viewer->stage.resolver, DENOISER_NEURAL);

    bool moving = changes & ~CHANGE_LOOK, ok = true;
    bool resting = seconds_until_rest(viewport) <= 0;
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
    if (!viewer->stage.device_scene || !viewport->visible)
        return INFINITY;
    if (viewport->changes || samples_left(viewer) || show_due(viewer))
        return 0;
    if (viewport->level || (!viewport->finished && !viewer->display->events.buttons))
        return fmax(seconds_until_rest(viewport), 0);
    return INFINITY;
}

bool viewport_is_sharp(const Viewport *viewport) {
    return !viewport->changes && viewport->level == 0 && viewport->shown_samples > 0;
}

float viewport_frame_milliseconds(const Viewport *viewport) {
    return viewport->frame_milliseconds[VIEWPORT_TIMED_FRAMES - 1];
}
