// Names the current OpenGL context to OpenCL, on GLX, EGL, WGL and CGL.
#pragma once

#include "compute/device.h"

enum { GL_CONTEXT_PROPERTY_COUNT = 5 };

// Fills zero-terminated properties for compute_create, and returns the name of the window system's API;
// NULL if no context is current.
const char *gl_context_properties(cl_context_properties properties[GL_CONTEXT_PROPERTY_COUNT]);
