#include "viewer/controls_internal.h"

#include "viewer/navigation.h"

#include <cglm/cglm.h>

static const float CLICK_PIXELS = 4, ZOOM_PER_NOTCH = 0.87f;
static const float ORBIT_RADIANS = 3.5f; // for a drag as long as the window is high
static const double DOUBLE_CLICK_SECONDS = 0.4;

static bool near_each_other(const Viewer *viewer, const Event *a, const Event *b) {
    return hypotf(a->x - b->x, a->y - b->y) <= CLICK_PIXELS * window_scale(viewer->display->window);
}

void mouse_drag_follow(Viewer *viewer, const Event *event) {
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
    if (!renderer_pick(viewer->viewport.renderer, (event->x + 0.5f) / (float)size[0],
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
    if (panel_covers(viewer, press->x, press->y) || !viewer->stage.device_scene)
        return DRAG_PANEL;
    if (press->code == GLFW_MOUSE_BUTTON_RIGHT)
        return DRAG_LOOK;
    return press->code == GLFW_MOUSE_BUTTON_MIDDLE || (press->modifiers & GLFW_MOD_SHIFT) ? DRAG_PAN
                                                                                          : DRAG_ORBIT;
}

bool mouse_button_handle(Viewer *viewer, const Event *event, Error *error) {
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

void mouse_wheel_handle(Viewer *viewer, const Event *event) {
    Controls *controls = &viewer->controls;
    if (controls->drag == DRAG_LOOK) {
        controls->speed = glm_clamp(controls->speed * powf(1.25f, event->wheel), 1e-3f, 1e2f);
    } else if (panel_covers(viewer, event->x, event->y)) {
        panel_feed(viewer, event);
    } else if (viewer->stage.device_scene) {
        Camera camera = viewer->stage.camera;
        navigation_zoom(&camera, powf(ZOOM_PER_NOTCH, event->wheel), viewer->content.radius);
        controls_view_set(viewer, &camera, false);
    }
}
