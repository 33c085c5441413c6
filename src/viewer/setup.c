#include "viewer/setup.h"

#include "platform/file.h"

#include <stdio.h>
#include <string.h>

void setup_text_set(char *member, size_t size, const char *text) {
    snprintf(member, size, "%s", text ? text : "");
}

Setup setup_from(const Options *options) {
    Setup setup = {.options = *options};
    SETUP_SET(setup.scene, options->scene_path);
    SETUP_SET(setup.environment, options->environment);
    SETUP_SET(setup.variant, options->variant);
    SETUP_SET(setup.animation, options->animation);
    return setup;
}

Options setup_options(const Setup *setup) {
    Options options = setup->options;
    options.scene_path = *setup->scene ? setup->scene : NULL;
    options.environment = setup->environment;
    options.variant = *setup->variant ? setup->variant : NULL;
    options.animation = *setup->animation ? setup->animation : NULL;
    return options;
}

void setup_forget_view(Setup *setup) {
    Options *options = &setup->options;
    options->camera = NULL;
    options->eye = options->target = options->up = (OptionalVector){0};
    options->fov = options->ortho_height = options->near = (OptionalNumber){0};
    options->aperture = options->focus = (OptionalNumber){0};
}

const char *setup_scene_name(const Setup *setup) {
    return *setup->scene ? path_file_name(setup->scene) : "showcase";
}
