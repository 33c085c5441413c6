// The state of the open window, which its parts share. Each part's header describes its own member.
#pragma once

#include "app/viewer/content.h"
#include "app/viewer/controls.h"
#include "app/viewer/panel.h"
#include "app/viewer/status.h"
#include "app/viewer/viewport.h"
#include "display/display.h"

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
