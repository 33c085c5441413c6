#include "viewer/controls_internal.h"

#include "base/memory.h"
#include "viewer/snapshot.h"

// Pairs of opposites: right, up and forward.
static const int FLYING_KEYS[6] = {GLFW_KEY_D, GLFW_KEY_A, GLFW_KEY_E, GLFW_KEY_Q, GLFW_KEY_W, GLFW_KEY_S};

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

void key_handle(Viewer *viewer, const Event *event) {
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
