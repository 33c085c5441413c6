#include "viewer/outline.h"

#include "base/memory.h"
#include "scene/framing.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const Property *properties;
    bool (*get)(const Scene *, uint32_t, const char *, float *, uint32_t, Error *);
    bool (*set)(Scene *, uint32_t, const char *, const float *, uint32_t, Error *);
} KINDS[ITEM_KIND_COUNT] = {{OBJECT_PROPERTIES, scene_object_get, scene_object_set},
                            {MATERIAL_PROPERTIES, scene_material_get, scene_material_set},
                            {LIGHT_PROPERTIES, scene_light_get, scene_light_set}};

bool edit_list_add(EditList *list, const Edit *edit, Error *error) {
    Edit *added = ARRAY_PUSH(list->edits, list->count, error);
    if (added)
        *added = *edit;
    return added != NULL;
}

bool edit_apply(const Edit *edit, Scene *scene, Edit *inverse, Error *error) {
    const Property *property = edit->property;
    if (inverse) {
        *inverse = *edit;
        if (!KINDS[edit->kind].get(scene, edit->item, property->name, inverse->values, property->width,
                                   error))
            return false;
    }
    return KINDS[edit->kind].set(scene, edit->item, property->name, edit->values, property->width, error);
}

static bool name_add(NameList *list, const char *name, Error *error) {
    return name_list_add(list, name ? name : "", error);
}

static bool names_copy(Outline *outline, const Scene *scene, Error *error) {
    Items *items = outline->items;
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene_object_count(scene); i++)
        ok = name_add(&items[ITEM_OBJECT].names, scene_object_name(scene, i), error);
    for (uint32_t i = 0; ok && i < scene->material_count; i++)
        ok = name_add(&items[ITEM_MATERIAL].names, scene->materials[i].name, error);
    for (uint32_t i = 0; ok && i < scene->light_count; i++)
        ok = name_add(&items[ITEM_LIGHT].names, scene->lights[i].name, error);
    for (uint32_t i = 0; ok && i < scene->camera_count; i++)
        ok = name_add(&outline->cameras, scene->cameras[i].name, error);
    for (uint32_t i = 0; ok && i < scene->variants.count; i++)
        ok = name_add(&outline->variants, scene->variants.names[i], error);
    for (uint32_t i = 0; ok && i < scene->animation_count; i++)
        ok = name_add(&outline->animations, scene->animations[i].name, error);
    return ok;
}

bool outline_create(Outline *outline, const Scene *scene, Error *error) {
    if (!names_copy(outline, scene, error) ||
        !(outline->parents = memory_new(scene_object_count(scene), sizeof *outline->parents, error)) ||
        !(outline->glossy = memory_new(scene->material_count, sizeof *outline->glossy, error)) ||
        !(outline->views = memory_new(scene->camera_count, sizeof *outline->views, error)) ||
        !(outline->durations = memory_new(scene->animation_count, sizeof *outline->durations, error)))
        return false;
    for (ItemKind kind = 0; kind < ITEM_KIND_COUNT; kind++) {
        Items *items = &outline->items[kind];
        while (KINDS[kind].properties[items->property_count].name)
            items->property_count++;
        size_t count = (size_t)items->names.count * items->property_count;
        if (!(items->values = memory_new(count, sizeof *items->values, error)))
            return false;
        outline_update(outline, scene, kind);
    }
    for (uint32_t i = 0; i < scene_object_count(scene); i++)
        outline->parents[i] = scene_object_parent(scene, i);
    for (uint32_t i = 0; i < scene->material_count; i++)
        outline->glossy[i] = scene->materials[i].factors.flags & MATERIAL_SPECULAR_GLOSSINESS;
    for (uint32_t i = 0; i < scene->animation_count; i++)
        outline->durations[i] = scene->animations[i].duration;
    Bounds bounds = scene_bounds(scene);
    outline->radius = bounds_radius(&bounds);
    outline->triangles = scene_triangle_count(scene);
    return true;
}

void outline_free(Outline *outline) {
    for (ItemKind kind = 0; kind < ITEM_KIND_COUNT; kind++) {
        name_list_free(&outline->items[kind].names);
        free(outline->items[kind].values);
    }
    name_list_free(&outline->cameras);
    name_list_free(&outline->variants);
    name_list_free(&outline->animations);
    free(outline->parents);
    free(outline->glossy);
    free(outline->views);
    free(outline->durations);
    *outline = (Outline){0};
}

static float *values_at(const Outline *outline, ItemKind kind, uint32_t item, const Property *property) {
    const Items *items = &outline->items[kind];
    return items->values[(size_t)item * items->property_count + (size_t)(property - KINDS[kind].properties)];
}

void outline_update_views(Outline *outline, const Scene *scene) {
    for (uint32_t i = 0; i < outline->cameras.count; i++)
        outline->views[i] = scene->cameras[i].camera;
}

void outline_update(Outline *outline, const Scene *scene, ItemKind kind) {
    Error impossible; // the items and the properties are the scene's own
    for (uint32_t item = 0; item < outline->items[kind].names.count; item++)
        for (const Property *property = KINDS[kind].properties; property->name; property++)
            KINDS[kind].get(scene, item, property->name, values_at(outline, kind, item, property),
                            property->width, &impossible);
    if (kind == ITEM_OBJECT)
        outline_update_views(outline, scene);
}

const float *outline_values(const Outline *outline, ItemKind kind, uint32_t item, const Property *property) {
    return values_at(outline, kind, item, property);
}

void outline_edit(Outline *outline, const Edit *edit) {
    memcpy(values_at(outline, edit->kind, edit->item, edit->property), edit->values, sizeof edit->values);
    outline->edited = true;
}
