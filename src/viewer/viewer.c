#include "viewer/viewer.h"

#include "base/memory.h"
#include "compute/compiler_process.h"
#include "viewer/open.h"
#include "viewer/state.h"

#include <math.h>
#include <stdlib.h>

static const double TICK_SECONDS = 0.1; // between looks at progress, notices and watched files

static void events_await(Viewer *viewer) {
    double idle = viewport_idle_seconds(viewer);
    bool owes_frame =
        viewer->panel.frames_owed || viewer->display->events.count || controls_busy(&viewer->controls);
    if (viewer->viewport.visible &&
        (owes_frame || (viewer->controls.screenshot && viewer->viewport.finished)))
        idle = 0;
    const Status *status = &viewer->status;
    if (viewer->content.job.kind || viewer->setup.options.watch || (*status->notice && !status->is_error))
        idle = fmin(idle, TICK_SECONDS);
    if (idle <= 0)
        glfwPollEvents();
    else if (isinf(idle))
        glfwWaitEvents();
    else
        glfwWaitEventsTimeout(idle);
}

static void size_follow(Viewer *viewer) {
    uint32_t *size = viewer->setup.options.size, width = size[0], height = size[1];
    viewer->viewport.visible = window_size(viewer->display->window, size);
    if (size[0] != width || size[1] != height) {
        viewer->viewport.changes |= CHANGE_VIEW;
        panel_refresh(&viewer->panel);
    }
}

static bool frame_run(Viewer *viewer, Error *error) {
    Display *display = viewer->display;
    size_follow(viewer);
    if (!controls_update(viewer, error))
        return false;
    // Input to the panel comes before the picture, which then shows its effect in this same frame.
    bool built = viewer->panel.frames_owed, drawn = false;
    if (built)
        panel_build(viewer);
    if (!content_update(viewer, error) || !viewport_advance(viewer, &drawn, error))
        return false;
    if (status_update(viewer))
        panel_refresh(&viewer->panel);
    if (!viewer->viewport.visible || !(built || drawn || display->events.damaged))
        return true;
    if (!built)
        panel_build(viewer);
    display->events.damaged = false;
    display_draw(display, viewer->setup.options.size);
    panel_draw();
    glfwSwapBuffers(display->window);
    if (drawn)
        startup_first_frame_done(&viewer->stage.startup);
    return true;
}

// The scene is read while the window opens. A bad file is reported before a missing display.
static bool viewer_open(Viewer *viewer, Error *error) {
    content_start(viewer);
    viewer->display = viewer_display_open(&viewer->setup.options, true, error);
    compute_gate_open(&viewer->content.gate, viewer->display ? viewer->display->compute : NULL, error);
    if (!viewer->display) {
        load_job_finish(&viewer->content.job, error);
        return false;
    }
    viewer->controls = controls_start(viewer);
    if (!viewport_create(viewer, error) || !panel_create(viewer, error) || !content_update(viewer, error))
        return false;
    glfwShowWindow(viewer->display->window);
    return true;
}

static void viewer_close(Viewer *viewer) {
    if (viewer->display) { // a job may take a while to end
        glfwHideWindow(viewer->display->window);
        glfwPollEvents();
    }
    compiler_process_stop();
    content_free(&viewer->content);
    if (viewer->display && !viewer->display->canvas.stuck)
        panel_destroy(&viewer->panel);
    renderer_destroy(&viewer->viewport.renderer);
    stage_free(&viewer->stage);
    display_close(&viewer->display);
}

bool viewer_run(const Options *options, Error *error) {
    Viewer *viewer = memory_new(1, sizeof *viewer, error);
    if (!viewer)
        return false;
    viewer->setup = setup_from(options);
    compiler_process_start();
    bool ok = viewer_open(viewer, error);
    while (ok && !glfwWindowShouldClose(viewer->display->window)) {
        if ((ok = frame_run(viewer, error)) && !glfwWindowShouldClose(viewer->display->window))
            events_await(viewer);
    }
    viewer_close(viewer);
    free(viewer);
    return ok;
}
