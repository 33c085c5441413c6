#include "app/viewer/controls.h"

#include "app/viewer/navigation.h"
#include "app/viewer/snapshot.h"
#include "app/viewer/state.h"
#include "base/clock.h"
#include "base/memory.h"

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

// Pairs of opposites: right, up and forward.
static const int FLYING_KEYS[6] = {GLFW_KEY_D, GLFW_KEY_A, GLFW_KEY_E, GLFW_KEY_Q, GLFW_KEY_W, GLFW_KEY_S};

static const float CLICK_PIXELS = 4, ORBIT_RADIANS = 3.5f,
                   ZOOM_PER_NOTCH = 0.87f; // radians a window's height
static const float RADII_A_SECOND = 0.25f, HURRY = 4;
static const double DOUBLE_CLICK_SECONDS = 0.4, GLIDE_SECONDS = 0.25;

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
    viewer->picture.changes |= CHANGE_VIEW;
}

static bool near_each_other(const Viewer *viewer, const Event *a, const Event *b) {
    return hypotf(a->x - b->x, a->y - b->y) <= CLICK_PIXELS * window_scale(viewer->display->window);
}

static void drag_follow(Viewer *viewer, const Event *event) {
    Controls *controls = &viewer->controls;
    controls->dragged |= !near_each_other(viewer, event, &controls->press);
    if (!controls->dragged)
        return;
    float height = (float)viewer->setup.options.size[1];
    float right = (event->x - controls->x) / height, down = (event->y - controls->y) / height;
    controls->x = event->x;
    controls->y = event->y;
    Camera camera = viewer->stage.camera;
    float look = 1.5f * glm_rad(camera.ortho_height > 0 ? 45 : camera.fov); // finer through a long lens
    if (controls->drag == DRAG_ORBIT)
        navigation_orbit(&camera, controls->vertical, right * ORBIT_RADIANS, down * ORBIT_RADIANS);
    else if (controls->drag == DRAG_LOOK)
        navigation_look(&camera, controls->vertical, right * look, down * look);
    else
        navigation_pan(&camera, right, down);
    controls_view_set(viewer, &camera, false);
}

static bool click_handle(Viewer *viewer, const Event *event, Error *error) {
    Controls *controls = &viewer->controls;
    bool twice = event->time - controls->click.time <= DOUBLE_CLICK_SECONDS &&
                 near_each_other(viewer, event, &controls->click);
    controls->click = *event;
    const uint32_t *size = viewer->setup.options.size;
    Pick pick;
    if (!renderer_pick(viewer->picture.renderer, (event->x + 0.5f) / (float)size[0],
                       (event->y + 0.5f) / (float)size[1], &pick, error))
        return false;
    viewer->content.selected = pick.hit && !twice ? pick.material : NONE;
    if (twice && pick.hit) {
        Camera camera = viewer->stage.camera;
        glm_vec3_copy(pick.position, camera.target);
        camera.focus = 0; // at the target
        controls_view_set(viewer, &camera, true);
    }
    return true;
}

static Drag drag_choose(const Viewer *viewer, const Event *press) {
    if (panel_covers(viewer, press->x, press->y) || !viewer->stage.world)
        return DRAG_PANEL;
    if (press->code == GLFW_MOUSE_BUTTON_RIGHT)
        return DRAG_LOOK;
    return press->code == GLFW_MOUSE_BUTTON_MIDDLE || (press->modifiers & GLFW_MOD_SHIFT) ? DRAG_PAN
                                                                                          : DRAG_ORBIT;
}

static bool button_handle(Viewer *viewer, const Event *event, Error *error) {
    Controls *controls = &viewer->controls;
    if (event->down && !controls->drag && event->code <= GLFW_MOUSE_BUTTON_MIDDLE) {
        controls->drag = drag_choose(viewer, event);
        controls->press = *event;
        controls->dragged = false;
        controls->x = event->x;
        controls->y = event->y;
    }
    Drag drag = controls->drag;
    if (drag == DRAG_PANEL && event->code == controls->press.code)
        panel_feed(viewer, event);
    if (event->down || event->code != controls->press.code)
        return true;
    controls->drag = DRAG_NONE;
    if (drag != DRAG_ORBIT || controls->dragged)
        return true;
    panel_refresh(&viewer->panel);
    return click_handle(viewer, event, error);
}

static void wheel_handle(Viewer *viewer, const Event *event) {
    Controls *controls = &viewer->controls;
    if (controls->drag == DRAG_LOOK) {
        controls->speed = glm_clamp(controls->speed * powf(1.25f, event->wheel), 1e-3f, 1e2f);
    } else if (panel_covers(viewer, event->x, event->y)) {
        panel_feed(viewer, event);
    } else if (viewer->stage.world) {
        Camera camera = viewer->stage.camera;
        navigation_zoom(&camera, powf(ZOOM_PER_NOTCH, event->wheel), viewer->content.radius);
        controls_view_set(viewer, &camera, false);
    }
}

static void escape(Viewer *viewer) {
    if (*viewer->status.notice)
        status_clear(&viewer->status);
    else if (viewer->panel.help)
        viewer->panel.help = false;
    else
        viewer->content.selected = NONE;
}

static void key_act(Viewer *viewer, int key) {
    Wishes *wishes = &viewer->content.wishes;
    switch (key) {
    case GLFW_KEY_F:
        wishes->framing = true;
        break;
    case GLFW_KEY_R:
        wishes->reload = true;
        break;
    case GLFW_KEY_SPACE:
        content_play_toggle(viewer);
        break;
    case GLFW_KEY_F12:
        viewer->controls.screenshot = true;
        break;
    case GLFW_KEY_C:
        snapshot_command(viewer);
        break;
    case GLFW_KEY_F5:
        wishes->kernels = viewer->setup.options.kernel_folder != NULL;
        if (!wishes->kernels)
            status_note(&viewer->status, "F5 needs the kernels' sources: start with --kernel-dir DIR");
        break;
    case GLFW_KEY_TAB:
        panel_toggle(viewer);
        break;
    case GLFW_KEY_H:
    case GLFW_KEY_F1:
        panel_help_toggle(viewer);
        break;
    case GLFW_KEY_ESCAPE:
        escape(viewer);
        break;
    default:
        return;
    }
    panel_refresh(&viewer->panel);
}

// Flying keys go by their place on the keyboard, but commands by the letter on them.
static int key_by_label(int key) {
    const char *label = glfwGetKeyName(key, 0);
    return label && label[0] >= 'a' && label[0] <= 'z' && !label[1] ? GLFW_KEY_A + (label[0] - 'a') : key;
}

static void key_handle(Viewer *viewer, const Event *event) {
    Controls *controls = &viewer->controls;
    if (event->code == GLFW_KEY_LEFT_SHIFT || event->code == GLFW_KEY_RIGHT_SHIFT)
        controls->hurried = event->down;
    bool typing = panel_feed(viewer, event);
    bool plain = !(event->modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_ALT | GLFW_MOD_SUPER));
    bool acts = event->down && !typing;
    for (unsigned i = 0; i < COUNT_OF(FLYING_KEYS); i++) {
        if (event->code == FLYING_KEYS[i] && (!event->down || (acts && plain))) {
            controls->held = event->down ? controls->held | 1u << i : controls->held & ~(1u << i);
            controls->tapped |= controls->held;
            return;
        }
    }
    if (acts && plain)
        key_act(viewer, key_by_label(event->code));
    else if (acts && (event->modifiers & GLFW_MOD_CONTROL) && key_by_label(event->code) == GLFW_KEY_Q)
        glfwSetWindowShouldClose(viewer->display->window, GLFW_TRUE);
}

static bool event_handle(Viewer *viewer, const Event *event, Error *error) {
    switch (event->kind) {
    case EVENT_MOVE:
        if (viewer->controls.drag > DRAG_PANEL)
            drag_follow(viewer, event);
        else
            panel_feed(viewer, event);
        break;
    case EVENT_BUTTON:
        return button_handle(viewer, event, error);
    case EVENT_WHEEL:
        wheel_handle(viewer, event);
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
    if (keys && viewer->stage.world) {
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
        viewer->picture.changes |= CHANGE_VIEW;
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
    if (viewer->controls.screenshot && picture_is_sharp(&viewer->picture)) {
        viewer->controls.screenshot = false;
        snapshot_picture(viewer);
        panel_refresh(&viewer->panel);
    }
    return ok;
}

bool controls_busy(const Controls *controls) {
    return controls->held || controls->glide_began;
}
