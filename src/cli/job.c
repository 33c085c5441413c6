#include "cli/job.h"

#include "base/log.h"
#include "base/memory.h"
#include "engine/signature.h"

#include <math.h>

bool job_is_interrupted(const Job *job) {
    const RenderOrder *order = job->options->order;
    return order ? *order->cancelled : interrupt_requested();
}

static bool progress_watch(void *context, double fraction, uint32_t samples) {
    Job *job = context;
    engine_note_frame(job->engine);
    progress_show(&job->progress, fraction, samples);
    const RenderOrder *order = job->options->order;
    if (order)
        order->watch(order->watch_context, progress_done(&job->progress, fraction), samples);
    return !job_is_interrupted(job);
}

bool job_update(Job *job, const Settings *settings, Error *error) {
    bool develops = job->cluster.rank == 0 || job->destination.numbered;
    unsigned tools = passes_tools(job->passes) | (develops && job->developer.shows ? TOOL_RESOLVER : 0);
    job->render.engine = job->developer.engine = job->engine;
    job->render.watch = progress_watch;
    job->render.watch_context = job;
    if (!engine_update(job->engine, settings, &job->options->setup, tools, error))
        return false;
    if (!job->options->order)
        interrupt_catch();
    render_prepare(&job->render, job->passes);
    return true;
}

// Deals the missing samples out in consecutive runs. Rank 0 keeps what the film holds; the others start
// empty.
static void share_take(const Cluster *cluster, HostFilm *film, Limits *limits) {
    uint32_t held = film->samples.least, end = sample_set_end(&film->samples);
    uint64_t missing = MIN(limits->samples - MIN(held, limits->samples), RENDER_MAX_SAMPLES - end);
    uint32_t from = (uint32_t)((missing * cluster->rank + cluster->size - 1) / cluster->size);
    uint32_t to = (uint32_t)((missing * (cluster->rank + 1) + cluster->size - 1) / cluster->size);
    if (cluster->rank) {
        host_film_keep(film, 0);
        film->samples = (SampleSet){.base = end + from};
    }
    limits->samples = film->samples.least + to - from;
    limits->noise *= sqrtf((float)cluster->size); // independent errors average out
}

// A failure here costs nothing yet, so rendering goes on.
static void film_autosave(Job *job, const HostFilm *film) {
    Destination destination = job->destination;
    destination.partial = destination.only_exr = true;
    Error error;
    json_t *signature =
        signature_create(&job->engine->settings, &job->engine->setup, &job->engine->assets, &error);
    Picture picture = {
        .film = *film, .signature = signature, .exr_compression = job->engine->settings.exr_compression};
    if (!signature || !destination_write(&destination, &picture, &error)) {
        progress_clear(&job->progress);
        log_line(LOG_WARNING, "%s; rendering goes on", error.message);
    }
    json_decref(signature);
}

static bool autosave(Job *job, const Cluster *sharers, Error *error) {
    HostFilm *film = &job->render.film, merged = {0};
    bool ok = render_read(&job->render, NULL, error) && delivery_wait(film->delivery, error);
    if (ok && sharers->size > 1 && sharers->rank == 0) {
        ok = host_film_copy(film, &merged, error);
        film = &merged;
    }
    ok = ok && cluster_merge(sharers, film, error);
    if (ok && sharers->rank == 0)
        film_autosave(job, film);
    host_film_free(&merged);
    return ok;
}

// Traces until every sharer has stopped, or one has had a signal.
static bool samples_gather(Job *job, const Cluster *sharers, Error *error) {
    bool saves = job->options->autosave && destination_has_format(&job->destination, OUTPUT_EXR);
    for (;;) {
        if (!render_run(&job->render, saves ? job->options->autosave : INFINITY, error))
            return false;
        double ranks[STOP_ASKED + 1] = {0};
        ranks[job->render.stop] = 1;
        cluster_sum(sharers, ranks, COUNT_OF(ranks));
        job->stop = ranks[STOP_ASKED] ? STOP_ASKED : ranks[STOP_TIME] ? STOP_TIME : job->render.stop;
        if (ranks[STOP_ASKED] || !ranks[STOP_NOT_YET])
            return true;
        if (!autosave(job, sharers, error))
            return false;
    }
}

static bool writes_only_shown(const Job *job) {
    return !job->destination.aovs && !destination_has_format(&job->destination, OUTPUT_EXR) &&
           !destination_has_format(&job->destination, OUTPUT_PFM);
}

static bool picture_finish(Job *job, const Cluster *sharers, Error *error) {
    Render *render = &job->render;
    bool merged = sharers->size > 1,
         reads = merged || !writes_only_shown(job) || !develop_needs_only_device(render);
    HostFilm *spare = encoder_spare(&job->encoder, host_film_pixel_count(&render->film));
    Picture picture = {0};
    if ((reads && !render_read(render, spare, error)) ||
        (merged &&
         !(delivery_wait(render->film.delivery, error) && cluster_merge(sharers, &render->film, error))))
        return false;
    if (sharers->rank)
        return true;
    job->pictures++;
    job->pixels += (double)host_film_pixel_count(&render->film);
    job->least_samples = render->film.samples.least;
    job->most_samples = render->film.samples.most;
    job->destination.partial = job->stop == STOP_ASKED;
    bool ok = develop_render(&job->developer, render, merged, &picture, error);
    if (!ok && reads) // the samples can still be saved
        film_autosave(job, &picture.film);
    ok = ok && encoder_submit(&job->encoder, &picture, &job->destination, error);
    picture_free(&picture);
    return ok;
}

bool job_render_picture(Job *job, HostFilm *film, Error *error) {
    Cluster sharers = job->destination.numbered ? (Cluster){.size = 1} : job->cluster;
    Limits limits = limits_choose(&job->engine->settings, film);
    if (sharers.size > 1)
        share_take(&sharers, film, &limits);
    return render_start(&job->render, film, limits, error) && samples_gather(job, &sharers, error) &&
           ((job->options->order && job->stop == STOP_ASKED) || picture_finish(job, &sharers, error));
}
