// The panel's editor for a material, with a widget for each row of MATERIAL_PROPERTIES.
#pragma once

#include "viewer/request.h"

// False if an edit could not be sent.
bool panel_material_build(uint32_t material, Request *request, Outline *outline, Error *error);
