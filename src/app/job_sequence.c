// The frames of a turntable or an animation, dealt out to the ranks.
//
// The neural denoiser's history keeps frames from flickering, but a frame must not depend on where its run
// began. So frames are counted in spans, and a frame's history begins with the span before its own. Two
// histories are kept: the one in use, and a younger one that takes over with the next span. A run rehearses
// the earlier frames that it needs. All frames have the same seed, so what stands still on screen does not
// change; a seed for each frame flickers more wherever motion is slow.
#include "app/job.h"

#include "app/camera_path.h"
#include "app/interrupt.h"
#include "app/recipe.h"
#include "base/log.h"
#include "base/memory.h"

typedef struct Run {
    uint32_t first, last, step; // this rank's frames
    uint32_t span;              // 0 for no history
    bool begun;
    int64_t next; // the frame that the histories lead up to, once begun
} Run;

static bool is_animated(const Options *options) {
    return options->sequence.given && (!options->turntable || options->animation || options->at.given);
}

// A camera of the scene follows the animation. A view that only frames the scene stays where it is.
static bool scene_advance(Job *job, int64_t frame, Options *moment, Error *error) {
    Stage *stage = &job->stage;
    double seconds = moment->at.value + (double)frame / moment->frame_rate;
    moment->at = (OptionalNumber){true, (float)seconds};
    DeviceScene *device_scene = stage_world_repose(stage, moment, job->compute, error);
    if (!device_scene)
        return false;
    device_scene_destroy(&stage->device_scene);
    stage->device_scene = device_scene;
    uint32_t features = device_scene_features(&stage->scene);
    if (!kernels_support(stage->kernels, features)) { // something that was hidden has appeared
        kernels_destroy(&stage->kernels);
        KernelOptions wanted = stage_kernel_options(moment, features, job->gatherer.tiler.settings.guides);
        if (!(stage->kernels = kernels_create(job->compute, &wanted, error)))
            return false;
        interrupt_catch();
    }
    job->gatherer.tiler.inputs = stage_inputs(stage);
    return !stage->scene.camera_count || stage_camera_choose(&stage->scene, moment, &stage->camera, error);
}

static int64_t span_start(const Run *run, int64_t frame) {
    return frame - (frame % run->span + run->span) % run->span;
}

// A frame before 0 is where the turntable comes from, or the animation's first pose.
static bool frame_render(Job *job, const Run *run, int64_t frame, bool written, Error *error) {
    Options moment = *job->options;
    if (is_animated(&moment) && !scene_advance(job, frame, &moment, error))
        return false;
    RenderSettings *settings = &job->gatherer.tiler.settings;
    settings->camera = job->stage.camera;
    if (moment.turntable)
        settings->camera =
            camera_path_orbit(&settings->camera, moment.up.given ? moment.up.value : (const float[]){0, 1, 0},
                              (double)frame / moment.turntable);
    if (run->span && frame == span_start(run, frame)) {
        resolver_forget(job->developer.resolver, DENOISER_NEURAL);
        resolver_swap_histories(job->developer.resolver);
    }
    HostFilm film = {.width = moment.size[0], .height = moment.size[1], .samples.base = moment.sample_offset};
    if (!written)
        return job_rehearse_picture(job, &film, error);
    json_t *recipe = recipe_complete(job->sources, &moment, &settings->camera, error);
    bool ok = recipe && job_render_picture(job, &film, recipe, error);
    json_decref(recipe);
    return ok;
}

// Brings the histories up to the destination's frame.
static bool frames_rehearse(Job *job, Run *run, Error *error) {
    int64_t frame = job->destination.frame, first = span_start(run, frame) - run->span;
    if (run->begun && run->next > first)
        first = run->next;
    for (; first < frame && !interrupt_requested(); first++)
        if (!frame_render(job, run, first, false, error))
            return false;
    run->begun = true;
    run->next = frame + 1;
    return true;
}

// A span holds about 128 samples a pixel, which bounds what is rehearsed. With over 256 in a frame, the
// denoiser would not use history.
static uint32_t span_choose(const Job *job) {
    const Options *options = job->options;
    uint32_t samples = options->spp ? options->spp : DEFAULT_SAMPLES;
    if (options->denoiser != DENOISER_NEURAL ||
        resolver_denoiser(job->stage.resolver, DENOISER_NEURAL) != DENOISER_NEURAL || samples > 256 ||
        tiler_count(&job->gatherer.tiler) > 1)
        return 0;
    return MIN(MAX(128 / samples, 1), 8);
}

// With history, each rank takes one stretch of frames, so that it rehearses once.
static Run run_plan(const Job *job) {
    const Options *options = job->options;
    uint32_t first = options->sequence.first,
             last = options->sequence.given ? options->sequence.last : options->turntable - 1;
    uint32_t rank = job->cluster.rank, ranks = job->cluster.size, span = span_choose(job);
    if (!span)
        return (Run){.first = first + rank, .last = last, .step = ranks};
    uint64_t count = (uint64_t)last - first + 1;
    return (Run){.first = first + (uint32_t)((count * rank + ranks - 1) / ranks),
                 .last = first + (uint32_t)((count * (rank + 1) + ranks - 1) / ranks) - 1,
                 .step = 1,
                 .span = span};
}

// Moves the destination to this rank's next frame from `frame` on that is to be rendered, if there is one.
static bool frame_seek(Job *job, const Run *run, uint32_t frame) {
    for (job->destination.frame = frame; job->destination.frame <= run->last;
         job->destination.frame += run->step)
        if (!job->options->skip_existing || !destination_exists(&job->destination))
            return true;
    return false;
}

bool job_render_sequence(Job *job, Error *error) {
    Run run = run_plan(job);
    const uint32_t *frame = &job->destination.frame;
    uint32_t count = 0;
    for (bool more = frame_seek(job, &run, run.first); more; more = frame_seek(job, &run, *frame + run.step))
        count++;
    if (count && !develop_fix_exposure(&job->developer, &job->gatherer.tiler, error))
        return false;
    job->developer.keeps_histories = run.span;
    job->progress = progress_start(job->progress.shown, count);
    for (bool more = frame_seek(job, &run, run.first); more;
         more = frame_seek(job, &run, *frame + run.step)) {
        if (run.span && !frames_rehearse(job, &run, error))
            return false;
        if (interrupt_requested()) {
            job->stop = STOP_SIGNAL;
            break;
        }
        if (!frame_render(job, &run, *frame, true, error))
            return false;
        job->progress.frames_done++;
        log_line(LOG_DETAIL, "frame %u: %u samples in %.3f s", *frame, job->most_samples,
                 job->gatherer.seconds);
        if (job->stop == STOP_SIGNAL)
            break;
    }
    return true;
}
