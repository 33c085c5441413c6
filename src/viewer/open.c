#include "viewer/open.h"

#include "viewer/viewer.h"

Display *viewer_display_open(const Options *options, bool vsync, Error *error) {
    DisplayRequest request = {.width = options->size[0],
                              .height = options->size[1],
                              .device = options->device,
                              .may_share = options->interop != INTEROP_CHOICE_COPY,
                              .may_copy = options->interop != INTEROP_CHOICE_SHARED,
                              .vsync = vsync};
    return display_open(&request, error);
}

SharingOutcome viewer_probe_sharing(const Options *options, Error *detail) {
    Options probing = {.size = {64, 64}, .device = options->device, .interop = INTEROP_CHOICE_AUTO};
    Display *display = viewer_display_open(&probing, false, detail);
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
