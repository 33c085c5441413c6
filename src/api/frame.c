#include "api/frame.h"

#include "base/memory.h"
#include "engine/destination.h"
#include "engine/pass_file.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct Recycler {
    _Atomic(pinhole_frame *) spare;
    atomic_size_t users; // the renderer and its living frames
    atomic_bool closed;
};

struct pinhole_frame {
    Picture picture;
    PassSet aovs;
    const char *pass_names[PASS_COUNT + 1];
    pinhole_frame_info info;
    pinhole_camera camera;
    Recycler *recycler;
};

static void frame_free(pinhole_frame *frame) {
    if (frame)
        picture_free(&frame->picture);
    free(frame);
}

Recycler *recycler_create(Error *error) {
    Recycler *recycler = memory_new(1, sizeof *recycler, error);
    if (recycler)
        recycler->users = 1;
    return recycler;
}

static void recycler_leave(Recycler *recycler) {
    if (--recycler->users)
        return;
    frame_free(recycler->spare);
    free(recycler);
}

void recycler_close(Recycler **recycler) {
    if (!*recycler)
        return;
    (*recycler)->closed = true;
    frame_free(atomic_exchange(&(*recycler)->spare, NULL));
    recycler_leave(*recycler);
    *recycler = NULL;
}

void pinhole_frame_destroy(pinhole_frame **frame) {
    if (!frame || !*frame)
        return;
    Recycler *recycler = (*frame)->recycler;
    frame_free(recycler->closed ? *frame : atomic_exchange(&recycler->spare, *frame));
    recycler_leave(recycler);
    *frame = NULL;
}

static bool frame_offers(const pinhole_frame *frame, Pass pass) {
    return pass == PASS_COLOR || frame->aovs >> pass & 1;
}

static void frame_label(pinhole_frame *frame, const Render *render) {
    static const char *const STOP_NAMES[] = {
        [STOP_SAMPLES] = "spp", [STOP_TIME] = "time", [STOP_NOISE] = "noise", [STOP_ASKED] = "progress"};
    const Engine *engine = render->engine;
    const HostFilm *film = &frame->picture.film;
    frame->aovs = engine->settings.aovs;
    for (Pass pass = 0, count = 0; pass < PASS_COUNT; pass++)
        if (frame_offers(frame, pass))
            frame->pass_names[count++] = PASSES[pass].name;
    frame->camera = camera_describe(&engine->assets.camera, engine->settings.size);
    frame->info = (pinhole_frame_info){.width = film->width,
                                       .height = film->height,
                                       .samples = film->samples.least,
                                       .most_samples = film->samples.most,
                                       .trace_seconds = render->seconds,
                                       .exposure = frame->picture.look.exposure,
                                       .stopped_by = STOP_NAMES[render->stop],
                                       .passes = frame->pass_names};
}

pinhole_frame *frame_develop(Developer *developer, Render *render, Recycler *recycler, Error *error) {
    pinhole_frame *spare = atomic_exchange(&recycler->spare, NULL);
    pinhole_frame *frame = memory_new(1, sizeof *frame, error);
    bool read = frame && render_read(render, spare ? &spare->picture.film : NULL, error);
    frame_free(spare);
    if (!read || !develop_render(developer, render, false, &frame->picture, error)) {
        frame_free(frame);
        return NULL;
    }
    frame_label(frame, render);
    frame->recycler = recycler;
    recycler->users++;
    return frame;
}

pinhole_status pinhole_frame_get_info(const pinhole_frame *frame, pinhole_frame_info *info) {
    Call call;
    call_begin(&call, NULL, NULL);
    return call_end(&call, GIVEN(&call, frame) && GIVEN(&call, info) &&
                               struct_give(&call, &frame->info, sizeof frame->info, info,
                                           FIRST_SIZE(pinhole_frame_info, passes)));
}

pinhole_status pinhole_frame_get_camera(const pinhole_frame *frame, pinhole_camera *camera) {
    Call call;
    call_begin(&call, NULL, NULL);
    return call_end(&call, GIVEN(&call, frame) && GIVEN(&call, camera) &&
                               camera_give(&call, &frame->camera, camera));
}

static bool pass_find(Call *call, const pinhole_frame *frame, const char *name, Pass *found) {
    for (*found = 0; *found < PASS_COUNT; ++*found)
        if (frame_offers(frame, *found) && strcmp(PASSES[*found].name, name) == 0)
            return true;
    Error *error = &call->error;
    error_set(error, "the frame has no pass \"%.100s\", only %s", name, frame->pass_names[0]);
    for (const char *const *other = frame->pass_names + 1; *other; other++)
        error_set(error, "%s, %s", error->message, *other);
    return REFUSE(call, NOT_FOUND, "%s; the setting aov names those to render", error->message);
}

pinhole_status pinhole_frame_get_pass(const pinhole_frame *frame, const char *name, const float **pixels,
                                      uint32_t *channels) {
    Call call;
    call_begin(&call, NULL, NULL);
    Pass pass;
    bool ok = GIVEN_EMPTY(&call, pixels) && GIVEN(&call, frame) && GIVEN(&call, name) &&
              GIVEN(&call, channels) && pass_find(&call, frame, name, &pass) &&
              delivery_wait(frame->picture.film.delivery, &call.error);
    if (ok) {
        *pixels = pass == PASS_COLOR ? picture_color(&frame->picture) : frame->picture.film.passes[pass];
        *channels = pass_channels(pass);
    }
    return call_end(&call, ok);
}

pinhole_status pinhole_frame_get_srgb(const pinhole_frame *frame, const uint8_t **pixels) {
    Call call;
    call_begin(&call, NULL, NULL);
    bool ok = GIVEN_EMPTY(&call, pixels) && GIVEN(&call, frame);
    if (ok)
        *pixels = frame->picture.rgba;
    return call_end(&call, ok);
}

// `only` is NULL, or the name of the one pass to write.
static bool frame_save(Call *call, const pinhole_frame *frame, const char *path, const char *only) {
    Error *error = &call->error;
    Pass pass = PASS_COLOR;
    if (output_format(path) == OUTPUT_UNKNOWN)
        return REFUSE(call, INVALID, "%s: the name must end in " OUTPUT_EXTENSIONS, path);
    if (only && output_format(path) == OUTPUT_EXR)
        return REFUSE(call, INVALID, "%s: an EXR holds all passes; write a single one to a PNG or PFM", path);
    if (only && !pass_find(call, frame, only, &pass))
        return false;
    if (pass != PASS_COLOR && output_format(path) != OUTPUT_PNG && output_format(path) != OUTPUT_PFM)
        return REFUSE(call, INVALID, "%s: lossy compression would spoil the pass; write it to a PNG or PFM",
                      path);
    if (pass == PASS_COLOR) {
        Destination destination = {.outputs = &(TextList){&path, 1}, .aovs = only ? 0 : frame->aovs};
        return destination_write(&destination, &frame->picture, error);
    }
    Notes notes = {0};
    bool ok = delivery_wait(frame->picture.film.delivery, error) &&
              notes_create(&notes, &frame->picture, error) &&
              pass_write(path, &frame->picture, pass, &notes, error);
    notes_free(&notes);
    return ok;
}

pinhole_status pinhole_frame_save(const pinhole_frame *frame, const char *path, const char *pass,
                                  pinhole_log_callback log, void *log_context) {
    Call call;
    call_begin(&call, log, log_context);
    return call_end(&call, GIVEN(&call, frame) && GIVEN(&call, path) && frame_save(&call, frame, path, pass));
}
