#include "viewer/snapshot.h"

#include "base/memory.h"
#include "image/write.h"
#include "viewer/command.h"
#include "viewer/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { NAME_SIZE = 32 };

static void name_choose(char name[NAME_SIZE]) {
    struct stat status;
    unsigned number = 1;
    do
        snprintf(name, NAME_SIZE, "pinhole-%04u.png", number++);
    while (lstat(name, &status) == 0);
}

void snapshot_picture(Viewer *viewer) {
    const Canvas *canvas = &viewer->display->canvas;
    Options options = setup_options(&viewer->setup);
    options.spp = viewer->viewport.shown_samples;
    options.time = 0;
    char name[NAME_SIZE];
    name_choose(name);
    Error error;
    char *command = command_format(&options, &viewer->stage.camera, name, &error);
    uint8_t *rgba = command ? memory_new((size_t)canvas->width * canvas->height, 4, &error) : NULL;
    PngPicture png = {.width = canvas->width,
                      .height = canvas->height,
                      .rgba = rgba,
                      .alpha = options.transparent,
                      .notes = &(ImageNote){"Command", command},
                      .note_count = 1};
    if (rgba && canvas_read(canvas, rgba, &error) && image_write_png(name, &png, &error))
        status_note(&viewer->status, "saved %s (%ux%u, %u spp)", name, png.width, png.height, options.spp);
    else
        status_error(&viewer->status, &error);
    free(rgba);
    free(command);
}

void snapshot_command(Viewer *viewer) {
    if (!viewer->stage.device_scene)
        return;
    Options options = setup_options(&viewer->setup);
    char name[NAME_SIZE];
    name_choose(name);
    Error error;
    char *command = command_format(&options, &viewer->stage.camera, name, &error);
    if (!command) {
        status_error(&viewer->status, &error);
        return;
    }
    puts(command);
    fflush(stdout);
    glfwSetClipboardString(viewer->display->window, command);
    status_note(&viewer->status, "printed and copied the command for this view%s",
                viewer->content.edited ? "; it cannot carry the material edits" : "");
    free(command);
}
