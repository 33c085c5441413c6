#include "viewer/panel.h"

#include "platform/clock.h"
#include "viewer/panel_parts.h"
#include "viewer/state.h"
#include "viewer/widgets.h"

#include <stdio.h>

enum { ROOMY_WIDTH = 640 }; // points; in a narrower window the panel starts hidden

bool panel_create(Viewer *viewer, Error *error) {
    Panel *panel = &viewer->panel;
    panel->shown = viewer->setup.options.size[0] >= ROOMY_WIDTH * window_scale(viewer->display->window);
    panel->exists = widgets_create();
    return panel->exists || FAIL(error, "cannot start Dear ImGui");
}

void panel_destroy(Panel *panel) {
    if (panel->exists)
        widgets_destroy();
    *panel = (Panel){0};
}

void panel_toggle(Viewer *viewer) {
    viewer->panel.shown = !viewer->panel.shown;
}

void panel_help_toggle(Viewer *viewer) {
    viewer->panel.help = !viewer->panel.help;
}

bool panel_covers(const Viewer *viewer, float x, float y) {
    return viewer->panel.shown && widgets_cover(x, y);
}

bool panel_feed(Viewer *viewer, const Event *event) {
    Panel *panel = &viewer->panel;
    bool typing = widgets_typing(), was_hovered = panel->hovered;
    widgets_feed(event);
    panel->hovered = viewer->controls.drag == DRAG_PANEL || panel_covers(viewer, event->x, event->y);
    if (typing || panel->hovered || was_hovered) {
        panel_refresh(panel);
        panel->saturated = true;
    }
    return typing;
}

static void help_build(void) {
    widgets_box_begin("keys", PLACE_CENTRE, 490);
    for (const ControlHelp *help = CONTROL_HELP; help->input; help++)
        widget_pair(help->input, help->effect, 160);
    widgets_box_end();
}

static void status_build(const Viewer *viewer) {
    const Status *status = &viewer->status;
    char activity[256], line[512];
    float progress = status_activity(viewer, activity, sizeof activity);
    if (progress < 0 && !*status->notice)
        return;
    widgets_box_begin("status", viewer->stage.device_scene ? PLACE_BOTTOM : PLACE_CENTRE, 440);
    if (*status->notice)
        widget_text(status->is_error ? TONE_ALARM : TONE_PLAIN, status->notice);
    if (progress >= 0) {
        snprintf(line, sizeof line, "%s, %.0f s", activity, clock_seconds() - viewer->content.job.began);
        widget_text(TONE_PLAIN, line);
        widget_progress(progress);
        if (viewer->content.job.step == STAGE_COMPILING)
            widget_text(TONE_FAINT, "Kernels are cached, so this is quick next time.");
    }
    widgets_box_end();
}

void panel_build(Viewer *viewer) {
    Panel *panel = &viewer->panel;
    widgets_frame_begin(viewer->setup.options.size, window_scale(viewer->display->window), clock_seconds());
    if (panel->shown && viewer->stage.device_scene) {
        panel_settings_build(viewer);
        if (viewer->content.selected != NONE)
            panel_material_build(viewer);
    }
    if (panel->help)
        help_build();
    status_build(viewer);
    panel->frames_owed -= panel->frames_owed > 0;
    panel->saturated = !widgets_frame_end();
    if (panel->saturated)
        panel_refresh(panel);
}

void panel_draw(void) {
    widgets_draw();
}
