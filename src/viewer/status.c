#include "viewer/status.h"

#include "base/log.h"
#include "platform/clock.h"
#include "viewer/state.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const double NOTICE_SECONDS = 4, TITLE_INTERVAL = 0.25, BRIEF_JOB_SECONDS = 0.3;

void status_note(Status *status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status->notice, sizeof status->notice, format, arguments);
    va_end(arguments);
    text_make_printable(status->notice);
    log_line(LOG_NOTE, "%s", status->notice);
    status->is_error = false;
    status->notice_expires = clock_seconds() + NOTICE_SECONDS;
}

void status_error(Status *status, const Error *error) {
    snprintf(status->notice, sizeof status->notice, "%s", error->message);
    text_make_printable(status->notice);
    log_line(LOG_ERROR, "%s", status->notice);
    status->is_error = true;
}

void status_clear(Status *status) {
    status->notice[0] = 0;
    status->is_error = false;
}

float status_activity(const Viewer *viewer, char *text, size_t size) {
    const LoadJob *job = &viewer->content.job;
    if (!job->kind || (job->kind == JOB_POSE && clock_seconds() - job->began < BRIEF_JOB_SECONDS))
        return -1;
    float progress = load_job_describe(job, text, size);
    text_make_printable(text);
    return progress;
}

static void state_describe(const Viewer *viewer, char *text, size_t size) {
    if (status_activity(viewer, text, size) >= 0)
        return;
    if (viewer->status.is_error)
        snprintf(text, size, "error: %.300s", viewer->status.notice);
    else
        snprintf(text, size, "%s", viewer->viewport.finished && !viewer->content.job.kind ? "done" : "");
}

bool status_update(Viewer *viewer) {
    Status *status = &viewer->status;
    double now = clock_seconds();
    bool expired = *status->notice && !status->is_error && now > status->notice_expires;
    if (expired)
        status_clear(status);

    char state[sizeof status->state] = "", title[sizeof status->title];
    state_describe(viewer, state, sizeof state);
    bool new_state = strcmp(state, status->state) != 0;
    if (!new_state && !viewer->viewport.finished && now - status->titled_at < TITLE_INTERVAL)
        return expired;
    snprintf(title, sizeof title, "%.150s - pinhole - %s - %s - %u spp - %.1f ms%s%s",
             setup_scene_name(&viewer->setup), viewer->display->compute->device.name,
             display_interop(viewer->display), viewer->viewport.shown_samples,
             viewport_frame_milliseconds(&viewer->viewport), *state ? " - " : "", state);
    text_make_printable(title);
    if (strcmp(title, status->title) != 0)
        glfwSetWindowTitle(viewer->display->window, title);
    memcpy(status->title, title, sizeof title);
    memcpy(status->state, state, sizeof state);
    bool tick = now - status->titled_at >= TITLE_INTERVAL;
    if (tick)
        status->titled_at = now;
    return expired || new_state || (tick && viewer->content.job.kind);
}
