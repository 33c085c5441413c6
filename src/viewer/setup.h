// Options that can change while the window is open, and be copied to another thread.
#pragma once

#include "app/options.h"

#include <limits.h>

typedef struct Setup {
    Options options; // less the texts below, and less the view once a scene is shown
    char scene[PATH_MAX], environment[PATH_MAX], variant[256], animation[256]; // empty for none
} Setup;

Setup setup_from(const Options *options);

// Its texts point into the setup.
Options setup_options(const Setup *setup);

// Copies into one of the texts above; NULL empties it.
#define SETUP_SET(member, text) setup_text_set(member, sizeof(member), text)
void setup_text_set(char *member, size_t size, const char *text);

// Drops --camera, --eye and the like.
void setup_forget_view(Setup *setup);

// The scene's name, for the user.
const char *setup_scene_name(const Setup *setup);
