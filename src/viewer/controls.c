#include "viewer/controls_internal.h"

#include "platform/clock.h"
#include "viewer/navigation.h"
#include "viewer/snapshot.h"

#include <cglm/cglm.h>
#include <stdlib.h>

const ControlHelp CONTROL_HELP[] = {
    {"Left drag", "orbit"},
    {"Middle or Shift drag", "pan"},
    {"Wheel", "zoom"},
    {"Right drag", "look around; the wheel then sets the flying speed"},
    {"W A S D, Q E", "fly, sink and rise; faster with Shift"},
    {"Click", "select a material"},
    {"Double click", "set the pivot and the focus"},
    {"F", "frame the scene"},
    {"Space", "play or pause the animation"},
    {"F12", "save a PNG"},
    {"C", "print and copy the command that renders this view"},
    {"R", "reload the scene"},
    {"F5", "compile the kernels of --kernel-dir again"},
    {"Drop a file", "open a scene or an environment map"},
    {"Tab", "hide or show the panel"},
    {"H", "hide or show this list"},
    {"Esc", "close a message, this list or the material"},
    {"Ctrl+Q", "quit"},
    {0},
};

static const float RADII_A_SECOND = 0.25f, HURRY = 4;
static const double GLIDE_SECONDS = 0.25;

Controls controls_start(const Viewer *viewer) {
    Controls controls = {.vertical = {0, 1, 0}, .speed = 1, .click.time = -INFINITY};
    OptionalVector up = viewer->setup.options.up;
    if (up.given)
        glm_vec3_normalize_to(up.value, controls.vertical);
    return controls;
}

void controls_view_set(Viewer *viewer, const Camera *camera, bool glide) {
    Controls *controls = &viewer->controls;
    controls->glide_from = viewer->stage.camera;
    controls->glide_to = *camera;
    controls->glide_began = glide ? clock_seconds() : 0;
    if (!glide)
        viewer->stage.camera = *camera;
    viewer->content.camera = NONE;
    viewer->viewport.changes |= CHANGE_VIEW;
}

static bool event_handle(Viewer *viewer, const Event *event, Error *error) {
    switch (event->kind) {
    case EVENT_MOVE:
        if (viewer->controls.drag > DRAG_PANEL)
            mouse_drag_follow(viewer, event);
        else
            panel_feed(viewer, event);
        break;
    case EVENT_BUTTON:
        return mouse_button_handle(viewer, event, error);
    case EVENT_WHEEL:
        mouse_wheel_handle(viewer, event);
        break;
    case EVENT_KEY:
        key_handle(viewer, event);
        break;
    case EVENT_TEXT:
        panel_feed(viewer, event);
        break;
    case EVENT_DROP:
        content_open(&viewer->content, event->path);
        break;
    }
    return true;
}

static void view_move(Viewer *viewer) {
    Controls *controls = &viewer->controls;
    double now = clock_seconds();
    unsigned keys = controls->held | controls->tapped;
    // The first step of a flight has no earlier frame to be timed from.
    double seconds = controls->flown_at ? fmin(now - controls->flown_at, 0.25) : 1.0 / 60;
    controls->flown_at = controls->held ? now : 0;
    controls->tapped = 0;
    if (keys && viewer->stage.device_scene) {
        float distance = (float)seconds * RADII_A_SECOND * viewer->content.radius * controls->speed *
                         (controls->hurried ? HURRY : 1);
        float step[3];
        for (unsigned i = 0; i < 3; i++)
            step[i] = distance * ((float)(keys >> 2 * i & 1) - (float)(keys >> (2 * i + 1) & 1));
        Camera camera = viewer->stage.camera;
        navigation_fly(&camera, controls->vertical, step);
        controls_view_set(viewer, &camera, false);
    } else if (controls->glide_began) {
        float part = (float)fmin((now - controls->glide_began) / GLIDE_SECONDS, 1);
        viewer->stage.camera =
            navigation_blend(&controls->glide_from, &controls->glide_to, part * (2 - part));
        viewer->viewport.changes |= CHANGE_VIEW;
        if (part == 1)
            controls->glide_began = 0;
    }
}

bool controls_update(Viewer *viewer, Error *error) {
    Event event;
    bool ok = true;
    while (ok && !viewer->panel.saturated && events_take(&viewer->display->events, &event)) {
        ok = event_handle(viewer, &event, error);
        free(event.path);
    }
    view_move(viewer);
    if (viewer->controls.screenshot && viewport_is_sharp(&viewer->viewport)) {
        viewer->controls.screenshot = false;
        snapshot_picture(viewer);
        panel_refresh(&viewer->panel);
    }
    return ok;
}

bool controls_busy(const Controls *controls) {
    return controls->held || controls->glide_began;
}
