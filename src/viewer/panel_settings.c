#include "base/log.h"
#include "base/memory.h"
#include "platform/file.h"
#include "viewer/navigation.h"
#include "viewer/panel_parts.h"
#include "viewer/state.h"
#include "viewer/widgets.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void line_build(Tone tone, const char *format, ...) __attribute__((format(printf, 2, 3)));

static void line_build(Tone tone, const char *format, ...) {
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    widget_line(tone, line);
}

// Items that each begin with a `char *` name, which may be NULL.
typedef struct Choices {
    const void *items;
    uint32_t count;
    size_t item_size;
    const char *none; // NULL, or the name of NONE
} Choices;

static void choice_name(const Choices *choices, uint32_t index, char *text, size_t size) {
    const char *name =
        index == NONE ? choices->none
                      : *(const char *const *)((const char *)choices->items + index * choices->item_size);
    if (name && *name)
        snprintf(text, size, "%s", name);
    else
        snprintf(text, size, "number %u", index);
    text_make_printable(text);
}

static bool choice_build(const char *label, uint32_t *index, Choices choices) {
    char name[128];
    choice_name(&choices, *index, name, sizeof name);
    if (!widget_menu_begin(label, name))
        return false;
    bool chosen = false;
    for (uint32_t i = choices.none ? NONE : 0; i != choices.count; i++) { // NONE wraps round to 0
        choice_name(&choices, i, name, sizeof name);
        if (widget_menu_item(i, name, i == *index)) {
            *index = i;
            chosen = true;
        }
    }
    widget_menu_end();
    return chosen;
}

static void statistics_build(const Viewer *viewer) {
    const Viewport *viewport = &viewer->viewport;
    const Compute *compute = viewer->display->compute;
    line_build(TONE_PLAIN, "%s", compute->device.name);
    char caption[64];
    snprintf(caption, sizeof caption, "%.1f ms", viewport_frame_milliseconds(viewport));
    widget_graph(viewport->frame_milliseconds, VIEWPORT_TIMED_FRAMES, caption);
    const Canvas *canvas = &viewer->display->canvas;
    if (viewport->shown_samples)
        line_build(TONE_PLAIN, "%u spp at %ux%u%s", viewport->shown_samples, canvas->width, canvas->height,
                   viewport->finished ? ", done" : "");
    else
        line_build(TONE_PLAIN, "sharpening to %ux%u", viewport->settings.width, viewport->settings.height);
    double rays = (double)renderer_progress(viewport->renderer).rays;
    line_build(TONE_FAINT, "%.1f Mrays/s, %s",
               viewport->traced_seconds ? 1e-6 * rays / viewport->traced_seconds : 0,
               viewer->display->canvas.shared ? "shared texture" : "copied frames");
    line_build(TONE_FAINT, "%llu triangles, %.0f MiB", (unsigned long long)viewer->content.triangles,
               (double)compute->allocated_bytes / (1 << 20));
}

static void picture_build(Viewer *viewer) {
    static const char *const views[] = {"colour", "albedo", "normal", "depth", "traversal cost"};
    Options *options = &viewer->setup.options;
    Viewport *viewport = &viewer->viewport;
    if (!options->exposure.given)
        options->exposure.value = viewport->exposure;
    bool look = widget_slider("exposure", &options->exposure.value, -10, 10, "%+.1f EV", SCALE_LINEAR);
    bool automatic = !options->exposure.given && !look, denoise = options->denoiser != DENOISER_OFF;
    look |= widget_checkbox("auto exposure", &automatic);
    options->exposure.given = !automatic;
    viewport->exposure_known &= automatic;
    widget_same_line();
    look |= widget_checkbox("denoise", &denoise);
    options->denoiser = denoise ? viewport->switched_denoiser : DENOISER_OFF;

    uint32_t tonemap = options->tonemap, view = viewport->view;
    look |= choice_build("tone mapper", &tonemap,
                         (Choices){TONEMAP_NAMES, TONEMAP_NONE + 1, sizeof(char *), NULL});
    look |= choice_build("view", &view, (Choices){views, COUNT_OF(views), sizeof *views, NULL});
    options->tonemap = tonemap;
    viewport->view = view;
    if (look)
        viewport->changes |= CHANGE_LOOK;

    float bounces = (float)options->bounces;
    if (widget_slider("bounces", &bounces, 0, 32, "%.0f", SCALE_LINEAR)) {
        options->bounces = (uint32_t)bounces;
        viewport->changes |= CHANGE_SCENE;
    }
}

static void environment_build(Viewer *viewer) {
    enum { BUILT_IN = COUNT_OF(BUILT_IN_ENVIRONMENTS) };
    Content *content = &viewer->content;
    Options *options = &viewer->setup.options;
    const char *names[BUILT_IN + 1] = {[BUILT_IN] = path_file_name(content->map)};
    memcpy(names, BUILT_IN_ENVIRONMENTS, sizeof BUILT_IN_ENVIRONMENTS);
    uint32_t index = 0;
    while (index < BUILT_IN && strcmp(names[index], viewer->setup.environment) != 0)
        index++;
    if (choice_build("light", &index, (Choices){names, BUILT_IN + (*content->map != 0), sizeof *names, NULL}))
        SETUP_SET(content->wishes.environment, index < BUILT_IN ? names[index] : content->map);
    bool changed =
        widget_slider("rotation", &options->environment_rotation, -180, 180, "%.0f°", SCALE_LINEAR);
    changed |= widget_slider("strength", &options->environment_strength, 0, 100, "%.2f", SCALE_LOGARITHMIC);
    if (changed)
        viewer->viewport.changes |= CHANGE_SCENE;
}

static void camera_build(Viewer *viewer) {
    Content *content = &viewer->content;
    const Scene *scene = &viewer->stage.scene;
    Camera *camera = &viewer->stage.camera;
    float radius = content->radius, focus = camera->focus > 0 ? camera->focus : navigation_distance(camera);
    const char *length = radius < 1 ? "%.4f" : "%.3f";
    bool changed = camera->ortho_height > 0
                       ? widget_slider("height", &camera->ortho_height, radius / 100, radius * 10, length,
                                       SCALE_LOGARITHMIC)
                       : widget_slider("field of view", &camera->fov, 5, 120, "%.0f°", SCALE_LINEAR);
    changed |= widget_slider("aperture", &camera->aperture, 0, radius / 5, length, SCALE_LOGARITHMIC);
    if (widget_slider("focus", &focus, radius / 100, radius * 20, length, SCALE_LOGARITHMIC)) {
        camera->focus = focus;
        changed = true;
    }
    if (changed)
        viewer->viewport.changes |= CHANGE_VIEW;
    if (scene->camera_count)
        content->wishes.camera |=
            choice_build("camera", &content->camera,
                         (Choices){scene->cameras, scene->camera_count, sizeof(SceneCamera), "free"});
}

static void scene_build(Viewer *viewer) {
    Content *content = &viewer->content;
    const Scene *scene = &viewer->stage.scene;
    bool *pose = &content->wishes.pose;
    if (scene->variants.count)
        *pose |=
            choice_build("variant", &content->variant,
                         (Choices){scene->variants.names, scene->variants.count, sizeof(char *), "default"});
    if (!scene->animation_count)
        return;
    *pose |=
        choice_build("animation", &content->animation,
                     (Choices){scene->animations, scene->animation_count, sizeof(Animation), "rest pose"});
    content->playing &= content->animation != NONE;
    uint32_t timed = content->animation == NONE ? 0 : content->animation;
    if (widget_slider("time", &content->moment, 0, scene->animations[timed].duration, "%.2f s",
                      SCALE_LINEAR)) {
        content->animation = timed;
        content->playing = false;
        *pose = true;
    }
    if (widget_button(content->playing ? "pause###play" : "play###play"))
        content_play_toggle(viewer);
}

void panel_settings_build(Viewer *viewer) {
    const Scene *scene = &viewer->stage.scene;
    widgets_box_begin("settings", PLACE_LEFT, 270);
    statistics_build(viewer);
    if (widget_section("Picture", true))
        picture_build(viewer);
    if (widget_section("Environment", true))
        environment_build(viewer);
    if (widget_section("Camera", true))
        camera_build(viewer);
    if ((scene->variants.count || scene->animation_count) && widget_section("Scene", true))
        scene_build(viewer);
    widget_line(TONE_FAINT, "H lists the keys. Tab hides this.");
    widgets_box_end();
}
