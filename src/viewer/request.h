// All that the user asks of the render thread. Change any member at will: the render thread compares the
// request with the one before, and redoes the least that it must. It puts back what it could not grant.
#pragma once

#include "settings/settings.h"
#include "viewer/outline.h"

// Questions that need the scene itself. The render thread answers one that is asked, unless it has been asked
// anew in the meantime; whoever takes the answer clears the state.
typedef enum QueryState { QUERY_NONE, QUERY_ASKED, QUERY_ANSWERED } QueryState;

typedef struct PickQuery {
    QueryState state;
    float x, y; // as for renderer_pick
    Pick answer;
} PickQuery;

typedef struct FramingQuery {
    QueryState state;
    Camera answer; // the request's camera, moved so that the scene just fills the view
} FramingQuery;

typedef struct Request {
    Settings settings; // the size is the window's; those of the view count only for the first scene
    Camera camera;
    uint32_t followed; // the scene's camera that `camera` follows through an animation, or NONE
    enum View view;
    bool visible;  // the window is
    bool dragging; // a mouse button is down, so more changes are likely
    bool playing;
    double played_at; // clock_seconds

    // The render thread takes these away.
    unsigned redo; // Stale bits of what to load again; STALE_VIEW treats the scene as one never seen before
    EditList edits;
    PickQuery pick;
    FramingQuery framing;
} Request;

// The Stale bits of what the later request changes in the picture.
unsigned request_stale(const Request *before, const Request *after);

// Copies the request over the one that was taken before, and moves its loads, edits and questions along.
// Returns request_stale of the two.
unsigned request_take(Request *taken, Request *request);

// Drops all that referred to the former scene, now that another has been loaded with these settings. `camera`
// is the view that they chose, or NULL to keep the present one.
void request_adopt_scene(Request *request, const Settings *settings, const Scene *scene,
                         const Camera *camera);

// Opens a scene or an environment map, told apart by its extension.
bool request_open(Request *request, const char *path, Error *error);

// Sends an edit to the scene. The outline shows it at once.
bool request_edit(Request *request, Outline *outline, const Edit *edit, Error *error);

// Takes the view of one of the scene's cameras, but keeps the aperture.
void request_follow(Request *request, const Outline *outline, uint32_t camera);

// The settings hold names; these read and set them as indices into the outline, or NONE.
uint32_t request_variant(const Request *request, const Outline *outline);
uint32_t request_animation(const Request *request, const Outline *outline);
void request_set_variant(Request *request, const Outline *outline, uint32_t variant);
void request_set_animation(Request *request, const Outline *outline, uint32_t animation);

// Plays or pauses. It starts with the first animation, if none is chosen. Times are from clock_seconds.
void request_play_toggle(Request *request, const Outline *outline, double now);

// Moves an animation that is playing on to the present, in a loop.
void request_play_advance(Request *request, const Outline *outline, double now);
