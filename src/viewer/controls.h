// The mouse and the keyboard.
#pragma once

#include "display/events.h"
#include "scene/camera.h"

typedef struct Viewer Viewer;

typedef enum Drag { DRAG_NONE, DRAG_PANEL, DRAG_ORBIT, DRAG_PAN, DRAG_LOOK } Drag;

typedef struct Controls {
    float vertical[3]; // the device scene's up
    Drag drag;
    Event press, click; // the one that began the drag, and the latest that moved no further
    bool dragged;       // far enough not to be a click
    float x, y;         // where the drag has been followed to

    unsigned held, tapped; // a bit for each key that flies: down now, and down since the last frame
    bool hurried;
    float speed; // relative to the one that suits the scene
    double flown_at;

    Camera glide_from, glide_to;
    double glide_began; // 0 unless the view is gliding

    bool screenshot; // is wanted, once the picture is sharp
} Controls;

typedef struct ControlHelp {
    const char *input, *effect;
} ControlHelp;

// Ended by NULLs.
extern const ControlHelp CONTROL_HELP[];

Controls controls_start(const Viewer *viewer);

// Acts on queued events, and on keys that are held. Call it in every turn of the event loop.
bool controls_update(Viewer *viewer, Error *error);

// Whether the view keeps moving without further events.
bool controls_busy(const Controls *controls);

// Leaves the scene's camera for this view, at once or in a short glide.
void controls_view_set(Viewer *viewer, const Camera *camera, bool glide);
