// Renders the training set's films, any number of scenes and views in one process. training/renderer.py
// drives it. Each line of input is a JSON object:
//   "flags"    pinhole's flags for a view. The scene and the environment stay loaded while their names do.
//   "films"    [seed, samples, whether with all passes] for each; one with the last one's seed continues it
//   "denoise"  whether to run the neural denoiser too, with history from the film before
// The output for a film is the passes that it gathers, as floats. With all passes, the lens, the first hits
// and their motions follow, and then the denoised picture.
#include "app/devices.h"
#include "base/log.h"
#include "base/memory.h"
#include "import/json.h"
#include "render/renderer_internal.h"
#include "shared/features.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FLAGS = 64, NAME_SIZE = 4096 };

typedef struct Server {
    Compute *compute;
    Kernels *kernels; // with nearly every feature, so that few scenes compile their own
    Renderer *renderer;
    Resolver *resolver;
    Stage stage;
    char sources[NAME_SIZE]; // of the stage
} Server;

static Compute *compute_get(void *server, Error *error) {
    (void)error;
    return ((Server *)server)->compute;
}

static bool server_open(Server *server, const Options *options, Error *error) {
    KernelOptions wanted = stage_kernel_options(options, FEATURES_ALL & ~FEATURE_INSTANCES, true);
    return (server->compute = device_open(options->device, 0, error)) &&
           (server->kernels = kernels_create(server->compute, &wanted, error)) &&
           (server->renderer = renderer_create(server->compute, error));
}

static bool stage_update(Server *server, const Options *options, Error *error) {
    Stage *stage = &server->stage;
    char sources[NAME_SIZE];
    snprintf(sources, sizeof sources, "%s\n%s", options->scene_path ? options->scene_path : "",
             options->environment);
    if (strcmp(sources, server->sources) != 0) {
        memcpy(server->sources, sources, sizeof sources);
        stage_free(stage);
        StageRequest request = {options, compute_get, server, .guides = true, .kernels = server->kernels};
        return stage_load(stage, &request, error);
    }
    if (options->at.given) {
        DeviceScene *device_scene = stage_world_repose(stage, options, server->compute, error);
        if (!device_scene)
            return false;
        device_scene_destroy(&stage->device_scene);
        stage->device_scene = device_scene;
    }
    return stage_camera_choose(&stage->scene, options, &stage->camera, error);
}

static bool bytes_write(const void *bytes, size_t size, Error *error) {
    return fwrite(bytes, 1, size, stdout) == size || FAIL(error, "the output is closed");
}

// `pixels` has room for any one of the outputs.
static bool film_write(Server *server, bool denoise, float *pixels, Error *error) {
    Renderer *renderer = server->renderer;
    const Film *film = &renderer->film;
    size_t count = (size_t)film->width * film->height, motion_bytes = 3 * sizeof(float) * count;
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (film->gathered >> pass & 1 &&
            (!renderer_read(renderer, pass, pixels, error) ||
             !bytes_write(pixels, count * pass_channels(pass) * sizeof(float), error)))
            return false;
    if (!(film->gathered & PASSES_NEURAL))
        return true;
    if (!bytes_write(&renderer->frame.lens, sizeof(Lens), error) ||
        !buffer_read(&film->passes[PASS_FIRST_HIT], 0, count * sizeof(FirstHit), pixels, error) ||
        !bytes_write(pixels, count * sizeof(FirstHit), error))
        return false;
    memset(pixels, 0, motion_bytes);
    bool moves = renderer->frame.scene.last_transforms != NONE;
    return (!moves || buffer_read(&film->motions, 0, motion_bytes, pixels, error)) &&
           bytes_write(pixels, motion_bytes, error) &&
           (!denoise || (resolver_denoise(server->resolver, renderer, DENOISER_NEURAL, error) &&
                         resolver_read_denoised(server->resolver, pixels, error) &&
                         bytes_write(pixels, count * sizeof(Sum), error)));
}

// Renderers share the GPU, so each would time it as slow and choose small batches, which waste it.
static bool film_trace(Server *server, uint32_t samples, Error *error) {
    Renderer *renderer = server->renderer;
    uint64_t most = integrator_most_paths(server->compute);
    uint64_t fitting = MAX(most / renderer->film.block_count / BLOCK_PIXELS, 1);
    while (renderer->film.samples < samples) {
        renderer->batch_paths = most;
        if (!renderer_trace(renderer, (uint32_t)MIN(samples - renderer->film.samples, fitting), error))
            return false;
    }
    return true;
}

static bool films_render(Server *server, const Options *options, const json_t *films, bool denoise,
                         Error *error) {
    RenderInputs inputs = stage_inputs(&server->stage);
    inputs.kernels = inputs.kernels ? inputs.kernels : server->kernels;
    RenderSettings settings = stage_settings(options, &server->stage.camera);
    float *pixels = memory_new((size_t)settings.width * settings.height, sizeof(Sum), error);
    bool ok = pixels;
    for (size_t i = 0; ok && i < json_array_size(films); i++) {
        int seed = 0, samples = 0, whole = 0;
        ok = json_unpack(json_array_get(films, i), "[iib]", &seed, &samples, &whole) == 0 ||
             FAIL(error, "a film is not [seed, samples, whether with all passes]");
        bool continues = i && (uint32_t)seed == settings.seed;
        settings.seed = (uint32_t)seed;
        settings.guides = settings.neural = whole;
        ok = ok && (continues || renderer_restart(server->renderer, &inputs, &settings, error)) &&
             film_trace(server, (uint32_t)samples, error) && film_write(server, denoise, pixels, error);
    }
    free(pixels);
    return ok && (fflush(stdout) == 0 || FAIL(error, "the output is closed"));
}

static bool request_serve(Server *server, const json_t *request, Error *error) {
    const json_t *flags = json_object_get(request, "flags");
    char *argv[MOST_FLAGS + 2] = {"render_films"};
    int argc = 1;
    while (argc <= MOST_FLAGS && (argv[argc] = (char *)json_string_value(json_array_get(flags, argc - 1))))
        argc++;
    bool denoise = json_is_true(json_object_get(request, "denoise"));
    Options options;
    bool ok = options_parse(argc, argv, &options, error) &&
              (server->compute || server_open(server, &options, error)) &&
              (!denoise || server->resolver ||
               (server->resolver = stage_resolver_create(server->compute, &options, error))) &&
              stage_update(server, &options, error) &&
              films_render(server, &options, json_object_get(request, "films"), denoise, error);
    options_free(&options);
    return ok;
}

int main(void) {
    LogSink sink = log_sink_stderr(LOG_NOTE);
    log_sink_use(&sink);
    Server server = {0};
    Error error;
    char *line = NULL;
    size_t size = 0;
    bool ok = true;
    while (ok && getline(&line, &size, stdin) > 0) {
        json_t *request = json_parse(line, 0, &error);
        ok = request && request_serve(&server, request, &error);
        json_decref(request);
    }
    if (!ok)
        fprintf(stderr, "render_films: %s\n", error.message);
    free(line);
    renderer_destroy(&server.renderer);
    resolver_destroy(&server.resolver);
    stage_free(&server.stage);
    kernels_destroy(&server.kernels);
    compute_destroy(&server.compute);
    return !ok;
}
