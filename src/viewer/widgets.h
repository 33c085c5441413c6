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

// What a slider spans, and how it prints its value.
typedef struct Slider {
    float least, most;
    const char *format;
    Scale scale;
} Slider;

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

// A value that is typed may lie outside the slider's span, but is kept from `low` to `high`.
bool widget_slider(const char *label, float *value, Slider slider, float low, float high);

// Edits a linear colour, shown as sRGB.
bool widget_color(const char *label, float rgb[3]);

// Chooses among names, which may be empty or unprintable. `none` is NULL, or the name of the index NONE.
bool widget_menu(const char *label, uint32_t *index, const char *const *names, uint32_t count,
                 const char *none);

// Whether there is room for this label beside a slider, a colour or a menu.
bool widget_label_fits(const char *label);

#ifdef __cplusplus
}
#endif
