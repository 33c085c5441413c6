// -o: sets a job up, failing as early as it can, and runs it.
#include "app/modes.h"

#include "app/devices.h"
#include "app/film_exr.h"
#include "app/flags.h"
#include "app/interrupt.h"
#include "app/job.h"
#include "app/recipe.h"
#include "app/report.h"
#include "base/log.h"
#include "base/memory.h"
#include "platform/input_limits.h"

#include <stdlib.h>

// The picture to start from: empty, or what --resume names.
typedef struct Start {
    HostFilm film;
    json_t *recipe;
} Start;

// The neural denoiser needs none, but gains from all.
static uint32_t passes_needed(const Options *options) {
    return PASSES_COLOR | options->aovs | (options->noise ? PASSES_STATISTICS : 0) |
           (options->denoiser == DENOISER_FAST ? PASSES_GUIDES | PASSES_STATISTICS : 0) |
           (options->denoiser == DENOISER_OIDN ? 1 << PASS_ALBEDO | 1 << PASS_NORMAL : 0);
}

// Passes that a resumed file has are kept up, asked for or not; the built-in denoisers' own passes cannot
// begin halfway.
static uint32_t passes_to_gather(const Options *options, uint32_t held) {
    bool neural = options->denoiser == DENOISER_NEURAL;
    if (!options->resume)
        return neural ? PASSES_ALL : passes_needed(options);
    uint32_t passes = passes_needed(options) | (neural || held == PASSES_ALL ? held : held & PASSES_GUIDES);
    if (!options->noise)
        passes &= held | ~(uint32_t)PASSES_STATISTICS;
    return passes == PASSES_ALL ? passes : passes & ~(uint32_t)PASSES_NEURAL;
}

static bool outputs_check(const Job *job, Error *error) {
    bool writes = job->cluster.rank == 0 || job->destination.numbered;
    return (!writes || destination_check(&job->destination, error)) &&
           (job->cluster.rank || report_check_writable(job->options->json, error));
}

// Otherwise the system would kill the process, perhaps hours later.
static bool host_memory_check(const Job *job, Error *error) {
    const Options *options = job->options;
    size_t bytes =
        passes_pixel_bytes(options->denoiser == DENOISER_NEURAL ? PASSES_ALL : passes_needed(options)) +
        (options->denoiser != DENOISER_OFF ? passes_pixel_bytes(PASSES_COLOR) : 0) +
        (job->developer.png ? 4 : 0);
    return limit_check_memory((double)bytes * options->size[0] * options->size[1], "the picture", error) ||
           FAIL(error, "--size %ux%u: %s", options->size[0], options->size[1], error->message);
}

static bool gatherer_prepare(Job *job, Error *error) {
    const Options *options = job->options;
    Tiler *tiler = &job->gatherer.tiler;
    if (!(tiler->renderer = renderer_create(job->compute, error)))
        return false;
    tiler->inputs = stage_inputs(&job->stage);
    tiler->settings = stage_settings(options, &job->stage.camera);
    tiler->settings.guides = job->gatherer.passes & PASSES_GUIDES;
    tiler->settings.neural = job->gatherer.passes & PASSES_NEURAL;
    tiler->settings.adaptive = options->noise > 0 || job->gatherer.passes & PASSES_STATISTICS;
    tiler_cut(tiler, options->tile_size,
              tiler_most_pixels(job->compute, &tiler->settings, stage_denoises(options)));
    if (tiler_count(tiler) > 1)
        log_line(LOG_DETAIL, "rendering in %zu tiles of %ux%u", tiler_count(tiler), tiler->tile_width,
                 tiler->tile_height);
    job->developer.renderer = tiler->renderer;
    job->gatherer.progress = &job->progress;
    job->gatherer.startup = &job->stage.startup;
    return true;
}

static bool job_prepare(Job *job, Start *start, Error *error) {
    const Options *options = job->options;
    bool develops = job->cluster.rank == 0 || job->destination.numbered;
    if (!outputs_check(job, error) || !host_memory_check(job, error) ||
        (options->resume && !film_exr_read(options->resume, &start->film, &start->recipe, error)))
        return false;
    job->gatherer.passes = passes_to_gather(options, host_film_pass_set(&start->film));
    host_film_keep(&start->film, job->gatherer.passes);
    StageRequest request = {.options = options,
                            .guides = job->gatherer.passes & PASSES_GUIDES,
                            .resolver = develops && (job->developer.png || stage_denoises(options))};
    if (!stage_load_headless(&job->stage, request, job->cluster.host_rank, &job->compute, error))
        return false;
    if (job->cluster.size > 1)
        log_line(LOG_DETAIL, "rank %u renders on %s", job->cluster.rank, job->compute->device.name);
    job->developer.resolver = job->stage.resolver;
    job->developer.compute = job->compute;
    return (job->sources = recipe_of_sources(options, &job->stage.scene, error)) &&
           gatherer_prepare(job, error);
}

static bool resumed_check(const Job *job, const Start *start, json_t *recipe, Error *error) {
    const Options *options = job->options;
    const HostFilm *film = &start->film;
    if (!recipe_match(start->recipe, recipe, error))
        return false;
    if (film->width != options->size[0] || film->height != options->size[1])
        return FAIL(error, "it has been resized to %ux%u", film->width, film->height);
    if (sample_set_first(&film->samples) != options->sample_offset)
        return FAIL(error, "it was rendered with --sample-offset %u, not %u",
                    sample_set_first(&film->samples), options->sample_offset);
    if (options->noise && !film->passes[PASS_STATISTICS])
        return FAIL(error, "it has lost its layer of statistics");
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (job->gatherer.passes >> pass & 1 && !film->passes[pass])
            return FAIL(error, "it was rendered without --aov %s, which %s", PASS_NAMES[pass],
                        options->aovs >> pass & 1 ? "cannot be added later" : "--denoise needs");
    return true;
}

static bool still_render(Job *job, Start *start, Error *error) {
    json_t *recipe = recipe_complete(job->sources, job->options, &job->stage.camera, error);
    bool ok = recipe;
    if (ok && job->options->resume && !resumed_check(job, start, recipe, error))
        ok = FAIL(error, "cannot resume %s: %s", job->options->resume, error->message);
    ok = ok && job_render_picture(job, &start->film, recipe, error);
    json_decref(recipe);
    return ok;
}

static bool job_run(Job *job, Error *error) {
    const Options *options = job->options;
    Start start = {.film = {.width = options->size[0],
                            .height = options->size[1],
                            .samples.base = options->sample_offset}};
    bool ok = job_prepare(job, &start, error);
    if (ok) {
        interrupt_catch();
        job->progress = progress_start(!options->quiet && !options->verbose && job->cluster.rank == 0, 1);
        ok = job->destination.numbered ? job_render_sequence(job, error) : still_render(job, &start, error);
        progress_clear(&job->progress);
    }
    host_film_free(&start.film);
    json_decref(start.recipe);
    return encoder_finish(&job->encoder, ok, error) && job_summarize(job, error);
}

bool render_run(const Options *options, Error *error) {
    Job *job = memory_new(1, sizeof *job, error);
    if (!job)
        return false;
    job->options = options;
    job->destination = (Destination){.outputs = &options->outputs,
                                     .aovs = options->aovs,
                                     .numbered = options->turntable || options->sequence.given,
                                     .frame = options->sequence.first};
    bool ok = developer_open(&job->developer, options, &job->destination, error) &&
              cluster_join(&job->cluster, error) && job_run(job, error);
    cluster_leave(&job->cluster, ok ? NULL : error);
    oidn_close(&job->developer.oidn);
    gatherer_free(&job->gatherer);
    json_decref(job->sources);
    stage_free(&job->stage);
    compute_destroy(&job->compute);
    free(job);
    return ok;
}
