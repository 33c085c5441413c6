// The frames of a turntable or an animation, dealt out to the ranks in turn.
#include "app/headless/job.h"

#include "app/camera_path.h"
#include "app/headless/interrupt.h"
#include "app/headless/recipe.h"
#include "base/log.h"

static bool is_animated(const Options *options) {
    return options->sequence.given && (!options->turntable || options->animation || options->at.given);
}

// A camera of the scene follows the animation. A view that only frames the scene stays where it is.
static bool scene_advance(Job *job, Options *moment, Error *error) {
    Stage *stage = &job->stage;
    double seconds = moment->at.value + job->destination.frame / (double)moment->frame_rate;
    moment->at = (OptionalNumber){true, (float)seconds};
    World *world = stage_world_repose(stage, moment, job->compute, error);
    if (!world)
        return false;
    world_destroy(&stage->world);
    stage->world = world;
    uint32_t features = world_features(&stage->scene);
    if (!tracer_supports(stage->tracer, features)) { // something that was hidden has appeared
        tracer_destroy(&stage->tracer);
        TracerOptions wanted = stage_tracer_options(moment, features, job->gatherer.tiler.settings.guides);
        if (!(stage->tracer = tracer_create(job->compute, &wanted, error)))
            return false;
        interrupt_catch();
    }
    job->gatherer.tiler.inputs = stage_inputs(stage);
    return !stage->scene.camera_count || stage_camera_choose(&stage->scene, moment, &stage->camera, error);
}

static bool frame_render(Job *job, Error *error) {
    Options moment = *job->options;
    if (is_animated(&moment) && !scene_advance(job, &moment, error))
        return false;
    Camera *camera = &job->gatherer.tiler.settings.camera;
    *camera = job->stage.camera;
    if (moment.turntable)
        *camera = camera_path_orbit(camera, moment.up.given ? moment.up.value : (const float[]){0, 1, 0},
                                    (double)job->destination.frame / moment.turntable);
    HostFilm film = {.width = moment.size[0], .height = moment.size[1], .samples.base = moment.sample_offset};
    json_t *recipe = recipe_complete(job->sources, &moment, camera, error);
    bool ok = recipe && job_render_picture(job, &film, recipe, error);
    json_decref(recipe);
    return ok;
}

// Moves the destination to this rank's next frame from `frame` on that is to be rendered, if there is one.
static bool frame_seek(Job *job, uint32_t frame) {
    const Options *options = job->options;
    uint32_t last = options->sequence.given ? options->sequence.last : options->turntable - 1;
    for (job->destination.frame = frame; job->destination.frame <= last;
         job->destination.frame += job->cluster.size)
        if (!options->skip_existing || !destination_exists(&job->destination))
            return true;
    return false;
}

bool job_render_sequence(Job *job, Error *error) {
    uint32_t first = job->options->sequence.first + job->cluster.rank, step = job->cluster.size, count = 0;
    for (bool more = frame_seek(job, first); more; more = frame_seek(job, job->destination.frame + step))
        count++;
    if (count && !develop_fix_exposure(&job->developer, error))
        return false;
    job->progress = progress_start(job->progress.shown, count);
    for (bool more = frame_seek(job, first); more; more = frame_seek(job, job->destination.frame + step)) {
        if (interrupt_requested()) {
            job->stop = STOP_SIGNAL;
            break;
        }
        if (!frame_render(job, error))
            return false;
        job->progress.frames_done++;
        log_line(LOG_DETAIL, "frame %u: %u samples in %.3f s", job->destination.frame, job->most_samples,
                 job->gatherer.seconds);
        if (job->stop == STOP_SIGNAL)
            break;
    }
    return true;
}
