// One picture of a job: its limits, each rank's share, the saves along the way and the finish.
#include "app/job.h"

#include "base/log.h"
#include "base/memory.h"

#include <math.h>

bool limits_are_default(const Options *options) {
    return !options->spp && !options->time && !options->noise;
}

static Limits limits_choose(const Options *options, const HostFilm *film) {
    bool usual = limits_are_default(options);
    uint32_t samples = options->spp ? options->spp : usual ? DEFAULT_SAMPLES : RENDER_MAX_SAMPLES;
    return (Limits){.samples = MIN(samples, RENDER_MAX_SAMPLES - film->samples.base),
                    .seconds = options->time ? options->time
                               : usual       ? DEFAULT_SECONDS
                                             : INFINITY,
                    .noise = options->noise};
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
static void film_autosave(Job *job, const HostFilm *film, json_t *recipe) {
    Destination destination = job->destination;
    destination.partial = destination.only_exr = true;
    Error error;
    if (!destination_write(&destination, &(Picture){.film = *film, .recipe = recipe}, &error)) {
        progress_clear(&job->progress);
        log_line(LOG_WARNING, "%s; rendering goes on", error.message);
    }
}

static bool autosave(Job *job, const Cluster *sharers, json_t *recipe, Error *error) {
    HostFilm *film = &job->gatherer.film, merged = {0};
    bool ok = gatherer_read(&job->gatherer, error);
    if (ok && sharers->size > 1 && sharers->rank == 0) {
        ok = host_film_copy(film, &merged, error);
        film = &merged;
    }
    ok = ok && cluster_merge(sharers, film, error);
    if (ok && sharers->rank == 0)
        film_autosave(job, film, recipe);
    host_film_free(&merged);
    return ok;
}

// Traces until every sharer has stopped, or one has had a signal.
static bool samples_gather(Job *job, const Cluster *sharers, json_t *recipe, Error *error) {
    bool saves = job->options->autosave && destination_has_format(&job->destination, OUTPUT_EXR);
    for (;;) {
        if (!gatherer_run(&job->gatherer, saves ? job->options->autosave : INFINITY, error))
            return false;
        double ranks[STOP_SIGNAL + 1] = {0};
        ranks[job->gatherer.stop] = 1;
        cluster_sum(sharers, ranks, COUNT_OF(ranks));
        job->stop = ranks[STOP_SIGNAL] ? STOP_SIGNAL : ranks[STOP_TIME] ? STOP_TIME : job->gatherer.stop;
        if (ranks[STOP_SIGNAL] || !ranks[STOP_NOT_YET])
            return true;
        if (!autosave(job, sharers, recipe, error))
            return false;
    }
}

static bool needs_only_device(const Job *job) {
    const Options *options = job->options;
    const Device *device = &job->compute->device;
    return job->developer.film_on_device && !options->aovs && options->denoiser != DENOISER_OIDN &&
           !destination_has_format(&job->destination, OUTPUT_EXR) &&
           !destination_has_format(&job->destination, OUTPUT_PFM) &&
           options->size[0] <= device->max_image_width && options->size[1] <= device->max_image_height;
}

static bool picture_finish(Job *job, const Cluster *sharers, json_t *recipe, Error *error) {
    Gatherer *gatherer = &job->gatherer;
    job->developer.film_on_device =
        sharers->size == 1 && tiler_count(&gatherer->tiler) == 1 &&
        (job->options->denoiser != DENOISER_NEURAL || gatherer->tiler.settings.neural);
    bool on_device = needs_only_device(job);
    if (!on_device && !(gatherer_read(gatherer, error) && cluster_merge(sharers, &gatherer->film, error)))
        return false;
    if (sharers->rank)
        return true;
    Picture picture = {.film = gatherer->film, .recipe = json_incref(recipe)};
    gatherer->film = (HostFilm){0};
    job->pictures++;
    job->least_samples = picture.film.samples.least;
    job->most_samples = picture.film.samples.most;
    job->destination.partial = job->stop == STOP_SIGNAL;
    bool ok = on_device ? develop_on_device(&job->developer, &picture, error)
                        : develop_film(&job->developer, &picture, error);
    if (!ok && !on_device) // the samples can still be saved
        film_autosave(job, &picture.film, recipe);
    ok = ok && encoder_submit(&job->encoder, &picture, &job->destination, error);
    picture_free(&picture);
    return ok;
}

bool job_rehearse_picture(Job *job, HostFilm *film, Error *error) {
    return gatherer_start(&job->gatherer, film, limits_choose(job->options, film), error) &&
           gatherer_run(&job->gatherer, INFINITY, error) && develop_denoise(&job->developer, error);
}

bool job_render_picture(Job *job, HostFilm *film, json_t *recipe, Error *error) {
    Cluster sharers = job->destination.numbered ? (Cluster){.size = 1} : job->cluster;
    Limits limits = limits_choose(job->options, film);
    if (sharers.size > 1)
        share_take(&sharers, film, &limits);
    return gatherer_start(&job->gatherer, film, limits, error) &&
           samples_gather(job, &sharers, recipe, error) && picture_finish(job, &sharers, recipe, error);
}
