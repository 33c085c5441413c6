// Renders the training set's films, any number of scenes and views in one process. training/renderer.py
// drives it. Each line of input is a JSON object:
//   "flags"    pinhole's flags for a view. The scene and the environment stay loaded while their names do.
//   "films"    [seed, samples, parts] for each; one with the last one's seed continues it
// The output for a film is its parts, as floats, in the order of `enum FilmPart`.
#include "base/log.h"
#include "base/memory.h"
#include "cli/options.h"
#include "engine/engine.h"
#include "import/json.h"
#include "render/renderer_internal.h"
#include "scene/pose.h"
#include "shared/features.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FLAGS = 64 };

// The colour always comes first. Only a film that begins with FILM_LAYERS can have any other part.
enum FilmPart {
    FILM_LAYERS = 1,   // the other passes, the lens, the first hits and their motions
    FILM_DENOISED = 2, // by the neural denoiser
    FILM_HISTORY = 4,  // no part of its own: the denoiser may use its last result
};

static bool bytes_write(const void *bytes, size_t size, Error *error) {
    return fwrite(bytes, 1, size, stdout) == size || FAIL(error, "the output is closed");
}

static bool layers_write(Renderer *renderer, float *pixels, Error *error) {
    const Film *film = &renderer->film;
    size_t count = (size_t)film->width * film->height, motion_bytes = 3 * sizeof(float) * count;
    for (Pass pass = PASS_COLOR + 1; pass < PASS_COUNT; pass++)
        if (film->gathered >> pass & 1 &&
            (!renderer_read(renderer, pass, pixels, error) ||
             !bytes_write(pixels, count * pass_channels(pass) * sizeof(float), error)))
            return false;
    if (!bytes_write(&renderer->frame.lens, sizeof(Lens), error) ||
        !buffer_read(&film->passes[PASS_FIRST_HIT], 0, count * sizeof(FirstHit), pixels, error) ||
        !bytes_write(pixels, count * sizeof(FirstHit), error))
        return false;
    memset(pixels, 0, motion_bytes);
    bool moves = renderer->frame.scene.last_transforms != NONE;
    return (!moves || buffer_read(&film->motions, 0, motion_bytes, pixels, error)) &&
           bytes_write(pixels, motion_bytes, error);
}

// `pixels` has room for any one of the outputs.
static bool film_write(Engine *engine, unsigned parts, float *pixels, Error *error) {
    Renderer *renderer = engine->renderer;
    Resolver *resolver = engine->assets.resolver;
    size_t bytes = (size_t)renderer->film.width * renderer->film.height * sizeof(Sum);
    if (!(parts & FILM_HISTORY))
        resolver_forget(resolver, DENOISER_NEURAL);
    return renderer_read(renderer, PASS_COLOR, pixels, error) && bytes_write(pixels, bytes, error) &&
           (!(parts & FILM_LAYERS) || layers_write(renderer, pixels, error)) &&
           (!(parts & FILM_DENOISED) ||
            (resolver_denoise(resolver, renderer, DENOISER_NEURAL, error) &&
             resolver_read_denoised(resolver, pixels, error) && bytes_write(pixels, bytes, error)));
}

// Renderers share the GPU, so each would time it as slow and choose small batches, which waste it.
static bool film_trace(Engine *engine, uint32_t samples, Error *error) {
    Renderer *renderer = engine->renderer;
    uint64_t most = integrator_most_paths(engine->compute);
    uint64_t fitting = MAX(most / renderer->film.block_count / BLOCK_PIXELS, 1);
    while (renderer->film.samples < samples) {
        renderer->batch_paths = most;
        if (!renderer_trace(renderer, (uint32_t)MIN(samples - renderer->film.samples, fitting), error))
            return false;
    }
    return true;
}

static bool films_render(Engine *engine, const json_t *films, Error *error) {
    RenderSettings settings = engine_film_settings(engine, PASSES_COLOR);
    float *pixels = memory_new((size_t)settings.width * settings.height, sizeof(Sum), error);
    bool ok = pixels;
    for (size_t i = 0; ok && i < json_array_size(films); i++) {
        int seed = 0, samples = 0, parts = 0;
        ok = json_unpack(json_array_get(films, i), "[iii]", &seed, &samples, &parts) == 0 ||
             FAIL(error, "a film is not [seed, samples, parts]");
        bool continues = i && (uint32_t)seed == settings.seed;
        settings.seed = (uint32_t)seed;
        settings.guides = settings.neural = parts & FILM_LAYERS;
        ok = ok && (continues || engine_restart(engine, &settings, error)) &&
             film_trace(engine, (uint32_t)samples, error) &&
             film_write(engine, (unsigned)parts, pixels, error);
    }
    free(pixels);
    return ok && (fflush(stdout) == 0 || FAIL(error, "the output is closed"));
}

static bool request_serve(Engine *engine, const json_t *request, Error *error) {
    const json_t *flags = json_object_get(request, "flags");
    char *argv[MOST_FLAGS + 2] = {"render_films"};
    int argc = 1;
    while (argc <= MOST_FLAGS && (argv[argc] = (char *)json_string_value(json_array_get(flags, argc - 1))))
        argc++;
    Options options;
    bool ok = options_parse(argc, argv, &options, error) && options_read_setup(&options, error);
    Settings *settings = &options.settings;
    settings->denoiser = DENOISER_NEURAL;
    if (ok && engine->has_scene && settings->at.given) { // each request is a pose, even at the same moment
        engine_invalidate(engine, STALE_POSE);
        ok = scene_track_motion(engine_edit(engine), error);
    }
    ok = ok && engine_update(engine, settings, &options.setup, TOOL_GUIDES, error) &&
         films_render(engine, json_object_get(request, "films"), error);
    options_free(&options);
    return ok;
}

int main(void) {
    LogSink sink = log_sink_stderr(LOG_NOTE);
    log_sink_use(&sink);
    Error error;
    // With all the features that they may have, few scenes compile kernels of their own.
    uint32_t unused = FEATURE_VERTEX_COLORS | FEATURE_PLAIN | FEATURE_AREA_LIGHTS | FEATURE_SECTIONS |
                      FEATURE_SUN | FEATURE_REPAINT | FEATURE_BRUSHING;
    EngineConfig config = {.keeps_kernels = true, .features = FEATURES_ALL & ~(unused | FEATURE_INSTANCES)};
    Engine *engine = engine_create(&config, &error);
    char *line = NULL;
    size_t size = 0;
    bool ok = engine;
    while (ok && getline(&line, &size, stdin) > 0) {
        json_t *request = json_parse(line, 0, &error);
        ok = request && request_serve(engine, request, &error);
        json_decref(request);
    }
    if (!ok)
        fprintf(stderr, "render_films: %s\n", error.message);
    free(line);
    engine_destroy(&engine);
    return !ok;
}
