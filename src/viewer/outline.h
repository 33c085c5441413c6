// A copy of a scene's names and values, which the main thread reads while the render thread has the scene
// itself, and the edits that travel the other way.
#pragma once

#include "scene/edit.h"

typedef enum ItemKind { ITEM_OBJECT, ITEM_MATERIAL, ITEM_LIGHT, ITEM_KIND_COUNT } ItemKind;

// One property of one object, material or light, and a value for it.
typedef struct Edit {
    ItemKind kind;
    uint32_t item;            // its index in the scene
    const Property *property; // a row of the kind's table in scene/edit.h
    float values[PROPERTY_MAX_WIDTH];
} Edit;

// To empty it, set the count to 0; free `edits` at the end.
typedef struct EditList {
    Edit *edits;
    uint32_t count;
} EditList;

bool edit_list_add(EditList *list, const Edit *edit, Error *error);

// `inverse` may be NULL, or gets the edit that undoes this one.
bool edit_apply(const Edit *edit, Scene *scene, Edit *inverse, Error *error);

typedef struct Items {
    NameList names;
    float (*values)[PROPERTY_MAX_WIDTH]; // see outline_values
    uint32_t property_count;
} Items;

typedef struct Outline {
    uint32_t serial; // tells one loaded scene from the next; 0 while there is none
    Items items[ITEM_KIND_COUNT];
    uint32_t *parents; // of each object; NONE for a root
    bool *glossy;      // of each material: it is of the specular-glossiness kind, and so has no metal

    NameList cameras, variants, animations; // a name that the file lacks is empty
    Camera *views;                          // of each camera
    float *durations;                       // of each animation, in seconds

    float radius; // this and the next are as loaded
    uint64_t triangles;
    bool edited;
} Outline;

// Fills a zeroed outline, all but its serial. It reads every triangle. Call outline_free whatever the result.
bool outline_create(Outline *outline, const Scene *scene, Error *error);

// Leaves it zeroed.
void outline_free(Outline *outline);

// All that a new pose brings up to date: the objects' values are too many to copy in every frame.
void outline_update_views(Outline *outline, const Scene *scene);

// Copies the values of this kind again, from the scene that the outline was made of. Objects bring the
// cameras' views along.
void outline_update(Outline *outline, const Scene *scene, ItemKind kind);

// `property` is a row of the kind's table.
const float *outline_values(const Outline *outline, ItemKind kind, uint32_t item, const Property *property);

// Shows an edit that has yet to reach the scene.
void outline_edit(Outline *outline, const Edit *edit);
