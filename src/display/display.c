#include "display/display.h"

#include "base/log.h"
#include "base/memory.h"
#include "display/sharing.h"

#include <stdlib.h>

static bool abandoned;

// Tries the chosen device and, if the choice was left to us, every other GPU. The reason is the first one's.
static void sharing_search(Canvas *canvas, const DeviceList *list, const Device *chosen, bool any_gpu,
                           Error *reason) {
    sharing_connect(canvas, chosen, reason);
    for (size_t i = 0; i < list->count && any_gpu && !canvas->compute; i++) {
        Error other;
        const Device *device = &list->devices[i];
        if (device != chosen && device->is_gpu && !sharing_connect(canvas, device, &other))
            log_line(LOG_DETAIL, "%s", other.message);
    }
}

static bool device_connect(Display *display, const DisplayRequest *request, Error *error) {
    DeviceList list;
    if (!device_list_create(&list, error))
        return false;
    const Device *chosen = device_list_choose(&list, request->device, error);
    Canvas *canvas = &display->back;
    Error reason = {0};
    if (chosen && request->may_share)
        sharing_search(canvas, &list, chosen, !request->device, &reason);
    if (canvas->stuck || (chosen && !canvas->compute && !request->may_copy)) {
        error_set(error, "%s%s; --interop copy works everywhere",
                  request->may_copy ? "" : "--interop shared: ", reason.message);
    } else if (chosen && !canvas->compute) {
        display->copy_reason = reason;
        canvas->compute = compute_create(chosen, NULL, error);
    }
    device_list_free(&list);
    display->compute = canvas->compute;
    display->front = (Canvas){.compute = canvas->compute, .shared = canvas->shared};
    return display->compute && !canvas->stuck;
}

Display *display_open(const DisplayRequest *request, Error *error) {
    Display *display = memory_new(1, sizeof *display, error);
    if (!display)
        return NULL;
    if (!(display->window = window_open(request->width, request->height, error)) ||
        !device_connect(display, request, error) || !quad_create(&display->quad, error)) {
        display_close(&display);
        return NULL;
    }
    events_attach(&display->events, display->window);
    glfwSwapInterval(request->vsync);
    log_line(LOG_DETAIL, "OpenGL %s on %s; interop: %s", (const char *)glGetString(GL_VERSION),
             (const char *)glGetString(GL_RENDERER), display_interop(display));
    return display;
}

void display_close(Display **display) {
    if (!*display)
        return;
    for (Event event; events_take(&(*display)->events, &event);)
        free(event.path);
    abandoned |= (*display)->back.stuck;
    if (!(*display)->back.stuck) {
        canvas_free(&(*display)->front);
        canvas_free(&(*display)->back);
        compute_destroy(&(*display)->compute); // before the OpenGL context that it shares
        quad_free(&(*display)->quad);
        window_close(&(*display)->window);
    }
    free(*display);
    *display = NULL;
}

bool display_was_abandoned(void) {
    return abandoned;
}

const char *display_interop(const Display *display) {
    return display->front.shared ? "shared" : "copy";
}

void display_report_fallback(const Display *display) {
    if (*display->copy_reason.message)
        log_line(LOG_NOTE, "copying each frame to the window, because %s", display->copy_reason.message);
}

bool display_flip(Display *display, Error *error) {
    glFinish();
    Canvas drawn = display->back;
    display->back = display->front;
    display->front = drawn;
    return canvas_upload(&display->front, error);
}

void display_draw(const Display *display, const uint32_t size[2]) {
    quad_draw(&display->quad, &display->front, size, window_scale(display->window));
}
