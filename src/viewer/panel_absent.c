// The window of a build without Dear ImGui. Progress and errors still reach the title and standard error.
#include "viewer/state.h"

#include <stdio.h>

bool panel_create(Viewer *viewer, Error *error) {
    (void)viewer, (void)error;
    return true;
}

void panel_destroy(Panel *panel) {
    (void)panel;
}

void panel_toggle(Viewer *viewer) {
    status_error(&viewer->status,
                 &(Error){.message = "the panel needs Dear ImGui: install libimgui-dev and build again"});
}

void panel_help_toggle(Viewer *viewer) {
    (void)viewer;
    for (const ControlHelp *help = CONTROL_HELP; help->input; help++)
        fprintf(stderr, "  %-22s %s\n", help->input, help->effect);
}

bool panel_covers(const Viewer *viewer, float x, float y) {
    (void)viewer, (void)x, (void)y;
    return false;
}

bool panel_feed(Viewer *viewer, const Event *event) {
    (void)viewer, (void)event;
    return false;
}

void panel_build(Viewer *viewer) {
    (void)viewer;
}

void panel_draw(void) {
}
