#include "display/display.h"

#include "base/log.h"
#include "base/memory.h"
#include "display/sharing.h"

#include <stdlib.h>

// Tries the chosen device and, if the choice was left to us, every other GPU. The reason is the first one's.
static Compute *sharing_search(const DeviceList *list, const Device *chosen, bool any_gpu, Error *reason) {
    Compute *compute = sharing_connect(chosen, reason);
    for (size_t i = 0; i < list->count && any_gpu && !compute; i++) {
        Error other;
        const Device *device = &list->devices[i];
        if (device != chosen && device->is_gpu && !(compute = sharing_connect(device, &other)))
            log_line(LOG_DETAIL, "%s", other.message);
    }
    return compute;
}

static bool device_connect(Display *display, const DisplayRequest *request, Error *error) {
    DeviceList list;
    if (!device_list_create(&list, error))
        return false;
    const Device *chosen = device_list_choose(&list, request->device, error);
    Error reason = {""};
    if (chosen && request->may_share)
        display->compute = sharing_search(&list, chosen, !request->device, &reason);
    display->canvas.shared = display->compute != NULL;
    if (chosen && !display->compute) {
        display->copy_reason = reason;
        if (request->may_copy)
            display->compute = compute_create(chosen, NULL, error);
        else
            error_set(error, "--interop shared: %s; --interop copy works everywhere", reason.message);
    }
    device_list_free(&list);
    display->canvas.compute = display->compute;
    return display->compute != NULL;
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
    canvas_free(&(*display)->canvas);
    compute_destroy(&(*display)->compute); // before the OpenGL context that it shares
    quad_free(&(*display)->quad);
    window_close(&(*display)->window);
    free(*display);
    *display = NULL;
}

const char *display_interop(const Display *display) {
    return display->canvas.shared ? "shared" : "copy";
}

void display_report_fallback(const Display *display) {
    if (*display->copy_reason.message)
        log_line(LOG_NOTE, "copying each frame to the window, because %s", display->copy_reason.message);
}

void display_draw(const Display *display, const uint32_t size[2]) {
    quad_draw(&display->quad, display->canvas.texture, size, window_scale(display->window));
}
