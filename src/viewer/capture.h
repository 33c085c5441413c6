// Takes the present view out of the window. Both report through the status.
#pragma once

#include "viewer/status.h"

// Saves a canvas that its picture fills as the first pinhole-NNNN.png that the working folder lacks.
void capture_picture(const Canvas *canvas, const Request *request, Status *status);

// Prints the command that renders this view on standard output, and copies it to the clipboard.
void capture_command(GLFWwindow *window, const Request *request, const Outline *outline, Status *status);
