// Dear ImGui's widgets as C functions. Widths are in points, which the frame's scale turns into pixels.
// Widgets that edit a value return whether they changed it.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "display/events.h"

typedef enum Place { PLACE_LEFT, PLACE_RIGHT, PLACE_CENTRE, PLACE_BOTTOM } Place; // the last two ignore input
typedef enum Tone { TONE_PLAIN, TONE_FAINT, TONE_ALARM } Tone;
typedef enum Scale { SCALE_LINEAR, SCALE_LOGARITHMIC } Scale;

// The window's context must be current.
bool widgets_create(void);
void widgets_destroy(void);

// A frame sees only the state after all its events, so feed it one that matters at most.
void widgets_feed(const Event *event);

// Whether a box lies at this pixel, or an open menu is waiting for any click.
bool widgets_cover(float x, float y);
bool widgets_typing(void);

void widgets_frame_begin(const uint32_t size[2], float scale, double now);

// False if a box is still finding its size, and needs another frame.
bool widgets_frame_end(void);

void widgets_draw(void);

void widgets_box_begin(const char *id, Place place, float width);
void widgets_box_end(void);

void widget_line(Tone tone, const char *text); // cut off at the box's edge
void widget_text(Tone tone, const char *text); // wrapped
void widget_pair(const char *left, const char *right, float left_width);
void widget_graph(const float *values, int count, const char *caption);
void widget_progress(float part);
void widget_same_line(void);

// Returns whether it is open.
bool widget_section(const char *title, bool starts_open);

bool widget_button(const char *label);
bool widget_checkbox(const char *label, bool *value);
bool widget_slider(const char *label, float *value, float least, float most, const char *format, Scale scale);

// Edits a linear colour, shown as sRGB.
bool widget_color(const char *label, float rgb[3]);

// Add items, and end the menu, only if it is open.
bool widget_menu_begin(const char *label, const char *current);
bool widget_menu_item(uint32_t id, const char *text, bool selected);
void widget_menu_end(void);

#ifdef __cplusplus
}
#endif
