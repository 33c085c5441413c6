// The panel's box of statistics and settings.
#pragma once

#include "viewer/status.h"

// The choices that it offers beyond the present settings.
typedef struct SettingsBox {
    DenoiserChoice denoiser; // the one that the checkbox turns on
    Text map;                // the latest environment that is not built in
} SettingsBox;

// There must be a scene.
void panel_settings_build(SettingsBox *box, Request *request, const Outline *outline, const Status *status);
