#include "app/viewer/picture.h"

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

bool picture_create(Viewer *viewer, Error *error) {
    Compute *compute = viewer->display->compute;
    viewer->picture.scheduler = scheduler_start(viewer->setup.options.fps, compute->device.is_gpu);
    return (viewer->picture.renderer = renderer_create(compute, error));
}

static uint64_t film_pixels(const Picture *picture) {
    return (uint64_t)picture->settings.width * picture->settings.height;
}

static uint32_t film_samples(const Picture *picture) {
    return renderer_progress(picture->renderer).samples;
}

static bool denoising(const Viewer *viewer) {
    return viewer->setup.options.denoiser != DENOISER_OFF && viewer->picture.view == VIEW_COLOR;
}

static bool guides_needed(const Viewer *viewer) {
    return denoising(viewer) || viewer->picture.view != VIEW_COLOR;
}

static uint32_t samples_left(const Viewer *viewer) {
    const Options *options = &viewer->setup.options;
    const Picture *picture = &viewer->picture;
    uint32_t samples = film_samples(picture);
    if (samples && options->time > 0 && picture->traced_seconds >= options->time)
        return 0;
    uint32_t limit = options->spp ? options->spp : options->time > 0 ? UINT32_MAX : PICTURE_CONVERGED_SAMPLES;
    return MIN(limit, RENDER_MAX_SAMPLES - picture->settings.sample_offset) - samples;
}

static bool film_restart(Viewer *viewer, unsigned level, Error *error) {
    enum { OFFSET_PERIOD = 1 << 16 }; // far longer than any history
    Picture *picture = &viewer->picture;
    const Options *options = &viewer->setup.options;
    RenderSettings settings = stage_settings(options, &viewer->stage.camera);
    uint32_t size[2];
    scheduler_film_size(options->size, level, size);
    settings.width = size[0];
    settings.height = size[1];
    settings.guides = guides_needed(viewer);
    // Without the denoiser, the samples are those of a headless render.
    picture->spent_samples = (picture->spent_samples + picture->shown_samples) % OFFSET_PERIOD;
    if (denoising(viewer) && options->sample_offset + options->spp < RENDER_MAX_SAMPLES - OFFSET_PERIOD)
        settings.sample_offset += picture->spent_samples;

    picture->settings = settings;
    picture->level = level;
    picture->shown_samples = 0;
    picture->traced_seconds = picture->unshown_seconds = 0;
    picture->denoised = picture->mid_sample = picture->finished = false;
    RenderInputs inputs = stage_inputs(&viewer->stage);
    return renderer_restart(picture->renderer, &inputs, &settings, error);
}

bool picture_inputs_changed(Viewer *viewer, Error *error) {
    viewer->picture.changes |= CHANGE_SCENE;
    return film_restart(viewer, viewer->picture.scheduler.level, error);
}

static bool film_trace(Viewer *viewer, bool moving, Error *error) {
    Picture *picture = &viewer->picture;
    uint64_t pixels = film_pixels(picture);
    uint32_t before = film_samples(picture);
    Work work = scheduler_work(&picture->scheduler, pixels, moving);
    work.samples = MIN(work.samples, samples_left(viewer));
    if (picture->mid_sample && work.samples)
        work = (Work){.paths = pixels};
    double start = clock_seconds();
    if (work.samples ? !renderer_trace(picture->renderer, work.samples, error)
                     : !renderer_trace_part(picture->renderer, work.paths, error))
        return false;
    double seconds = clock_seconds() - start;
    picture->mid_sample = film_samples(picture) == before;
    if (work.samples || picture->mid_sample) // the last part of a sample is of unknown size
        scheduler_traced(&picture->scheduler, work, pixels, seconds);
    picture->traced_seconds += seconds;
    picture->unshown_seconds += seconds;
    return true;
}

// The automatic exposure eases like an eye's, but the last frame gets exactly that of a headless render.
static bool exposure_adapt(Viewer *viewer, bool last, Error *error) {
    Picture *picture = &viewer->picture;
    double now = clock_seconds();
    bool exact = last || !picture->exposure_known;
    bool reliable = renderer_progress(picture->renderer).paths >= METERED_PATHS;
    if (exact || (reliable && now - picture->metered_at >= METER_INTERVAL)) {
        if (!resolver_meter(viewer->stage.resolver, picture->renderer, &picture->metered_exposure, error))
            return false;
        picture->metered_at = now;
    }
    float remaining = exact ? 0 : (float)exp((picture->exposed_at - now) / ADAPTATION_SECONDS);
    picture->exposure =
        picture->metered_exposure + remaining * (picture->exposure - picture->metered_exposure);
    picture->exposure_known = true;
    picture->exposed_at = now;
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
    Picture *picture = &viewer->picture;
    Display *display = viewer->display;
    Resolver *resolver = viewer->stage.resolver;
    display->compute->interrupt = interruption ? user_is_waiting : NULL;
    display->compute->interrupt_context = interruption;
    bool ok = true;
    if (look->denoised && (new_samples || !picture->denoised)) {
        ok = picture->denoised = resolver_denoise(resolver, picture->renderer, error);
        if (!ok)
            resolver_forget(resolver);
    }
    picture->denoised &= look->denoised || !new_samples;
    double resolve_seconds;
    const uint32_t size[2] = {picture->settings.width, picture->settings.height};
    ok =
        ok && canvas_draw(&display->canvas, resolver, picture->renderer, look, size, &resolve_seconds, error);
    display->compute->interrupt = NULL;
    return ok;
}

static bool film_show(Viewer *viewer, bool requested, bool *drawn, Error *error) {
    Picture *picture = &viewer->picture;
    const Options *options = &viewer->setup.options;
    Interruption interruption = {&viewer->display->events, false};
    bool yields = !requested && !picture->scheduler.is_gpu && !viewer->display->canvas.shared;
    if (yields && user_is_waiting(&interruption))
        return true;
    uint32_t samples = film_samples(picture);
    bool last = picture->level == 0 && !samples_left(viewer);
    if (!options->exposure.given && !exposure_adapt(viewer, last, error))
        return false;
    Look look = {.exposure = options->exposure.given ? options->exposure.value : picture->exposure,
                 .tonemap = options->tonemap,
                 .view = picture->view,
                 .denoised = denoising(viewer)};
    // A slider over a slow device's picture leaves the new samples for later.
    bool new_samples = samples > picture->shown_samples &&
                       (!requested || last || !picture->denoised || picture->scheduler.is_gpu);
    double start = clock_seconds();
    if (!film_resolve(viewer, &look, new_samples, yields ? &interruption : NULL, error))
        return interruption.happened;
    double seconds = clock_seconds() - start;
    *drawn = true;
    picture->finished = last;
    if (!new_samples)
        return true;
    if (picture->shown_samples < FILTERED_SAMPLES)
        scheduler_shown(&picture->scheduler, film_pixels(picture), seconds);
    float *times = picture->frame_milliseconds;
    memmove(times, times + 1, (PICTURE_TIMED_FRAMES - 1) * sizeof *times);
    times[PICTURE_TIMED_FRAMES - 1] = (float)(1e3 * (picture->unshown_seconds + seconds));
    picture->shown_samples = samples;
    picture->unshown_seconds = 0;
    return true;
}

static bool show_due(const Viewer *viewer) {
    const Picture *picture = &viewer->picture;
    if (!picture->level && !samples_left(viewer))
        return !picture->finished;
    if (film_samples(picture) == picture->shown_samples)
        return false;
    if (!picture->shown_samples || !samples_left(viewer))
        return true;
    bool dragging = viewer->display->events.buttons && !picture->scheduler.is_gpu;
    return !dragging &&
           scheduler_show_due(&picture->scheduler, film_pixels(picture), picture->unshown_seconds);
}

bool picture_advance(Viewer *viewer, bool *drawn, Error *error) {
    Picture *picture = &viewer->picture;
    if (!viewer->stage.world || picture_idle_seconds(viewer) > 0)
        return true;
    unsigned changes = picture->changes;
    picture->changes = 0;
    if (changes && (!picture->shown_samples || (guides_needed(viewer) && !picture->settings.guides)))
        changes |= CHANGE_VIEW;
    if (changes & CHANGE_SCENE)
        resolver_forget(viewer->stage.resolver);

    bool moving = changes & (CHANGE_VIEW | CHANGE_SCENE), ok = true;
    bool resting = clock_seconds() - picture->changed_at >= SETTLE_SECONDS;
    const uint32_t *size = viewer->setup.options.size;
    if (moving)
        ok = film_restart(viewer, scheduler_moving_level(&picture->scheduler, size, resting), error);
    else if (!changes && resting && picture->level && picture->shown_samples)
        ok = film_restart(viewer, scheduler_finer_level(picture->level), error);
    // A film's first picture comes before its second sample, even if input keeps putting it off.
    bool awaited = film_samples(picture) && !picture->shown_samples;
    if (ok && samples_left(viewer) && !awaited)
        ok = film_trace(viewer, moving, error);
    if (ok && (changes || show_due(viewer)))
        ok = film_show(viewer, changes != 0, drawn, error);
    if (moving)
        picture->changed_at = clock_seconds();
    return ok;
}

double picture_idle_seconds(const Viewer *viewer) {
    const Picture *picture = &viewer->picture;
    if (!viewer->stage.world || !picture->visible)
        return INFINITY;
    if (picture->changes || samples_left(viewer) || show_due(viewer))
        return 0;
    if (picture->level)
        return fmax(picture->changed_at + SETTLE_SECONDS - clock_seconds(), 0);
    return INFINITY;
}

bool picture_is_sharp(const Picture *picture) {
    return !picture->changes && picture->level == 0 && picture->shown_samples > 0;
}

float picture_frame_milliseconds(const Picture *picture) {
    return picture->frame_milliseconds[PICTURE_TIMED_FRAMES - 1];
}
