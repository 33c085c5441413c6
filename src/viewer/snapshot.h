// Takes the present view out of the window. Both report through the status.
#pragma once

typedef struct Viewer Viewer;

// Saves the canvas, without the panel, as the first pinhole-NNNN.png that the working folder lacks.
void snapshot_picture(Viewer *viewer);

// Prints the command that renders this view on standard output, and copies it to the clipboard.
void snapshot_command(Viewer *viewer);
