// The state of the open window, which its parts share. Each part's header describes its own member.
#pragma once

#include "display/display.h"
#include "viewer/content.h"
#include "viewer/controls.h"
#include "viewer/panel.h"
#include "viewer/status.h"
#include "viewer/viewport.h"

struct Viewer {
    Setup setup; // of what is shown; options.size follows the window
    Stage stage; // stage.camera is the view; there is no world until the first job is done
    Display *display;
    Content content;
    Controls controls;
    Viewport viewport;
    Panel panel;
    Status status;
};
