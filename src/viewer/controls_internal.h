// What controls_update hands each kind of event to.
#pragma once

#include "viewer/state.h"

void mouse_drag_follow(Viewer *viewer, const Event *event);
bool mouse_button_handle(Viewer *viewer, const Event *event, Error *error);
void mouse_wheel_handle(Viewer *viewer, const Event *event);

void key_handle(Viewer *viewer, const Event *event);
