// All that is drawn over the picture: settings, the selected material, progress, notices and the list of
// keys. Without Dear ImGui, panel_absent.c stands in.
#pragma once

#include "display/events.h"

typedef struct Viewer Viewer;

typedef struct Panel {
    bool exists, shown, help;
    bool hovered;
    bool saturated;       // it needs a frame before it can take another event
    unsigned frames_owed; // widgets take a few frames to settle after input
} Panel;

bool panel_create(Viewer *viewer, Error *error);
void panel_destroy(Panel *panel);

void panel_toggle(Viewer *viewer);
void panel_help_toggle(Viewer *viewer);

// Whether a press there belongs to the panel.
bool panel_covers(const Viewer *viewer, float x, float y);

// Returns whether the user is typing into it.
bool panel_feed(Viewer *viewer, const Event *event);

// Lays it out, and makes the changes that the user asked for.
void panel_build(Viewer *viewer);

// Draws the latest layout.
void panel_draw(void);

static inline void panel_refresh(Panel *panel) {
    panel->frames_owed = panel->exists ? 2 : 0;
}
