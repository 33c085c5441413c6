#include "viewer/viewer.h"

#include "display/display.h"

Display *viewer_display_open(const Settings *settings, const ViewerOptions *options, bool vsync,
                             Error *error) {
    DisplayRequest request = {.width = settings->size[0],
                              .height = settings->size[1],
                              .device = text_or_null(settings->device),
                              .may_share = options->interop != INTEROP_CHOICE_COPY,
                              .may_copy = options->interop != INTEROP_CHOICE_SHARED,
                              .vsync = vsync};
    return display_open(&request, error);
}

SharingOutcome viewer_probe_sharing(const Settings *settings, Error *detail) {
    Settings probing = *settings;
    probing.size[0] = probing.size[1] = 64;
    Display *display =
        viewer_display_open(&probing, &(ViewerOptions){.interop = INTEROP_CHOICE_AUTO}, false, detail);
    if (!display)
        return SHARING_NO_WINDOW;
    bool shared = display->canvas.shared;
    if (shared)
        error_set(detail, "%s shares textures with %s", display->compute->device.name,
                  (const char *)glGetString(GL_RENDERER));
    else
        *detail = display->copy_reason;
    display_close(&display);
    return shared ? SHARING_WORKS : SHARING_COPIES;
}
