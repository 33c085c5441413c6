// The panel's two boxes of widgets. Both need a scene.
#pragma once

typedef struct Viewer Viewer;

void panel_settings_build(Viewer *viewer);

// Of the selected material.
void panel_material_build(Viewer *viewer);
