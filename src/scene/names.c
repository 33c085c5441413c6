#include "scene/names.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool name_list_add(NameList *list, const char *name, Error *error) {
    char *copy = text_format(error, "%s", name),
         **added = copy ? ARRAY_PUSH(list->names, list->count, error) : NULL;
    if (added)
        *added = copy;
    else
        free(copy);
    return added != NULL;
}

bool name_list_has(const NameList *list, const char *name) {
    for (uint32_t i = 0; i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return true;
    return false;
}

void name_list_free(NameList *list) {
    for (uint32_t i = 0; i < list->count; i++)
        free(list->names[i]);
    free(list->names);
    *list = (NameList){0};
}

static const char *name_at(const void *items, size_t item_size, uint32_t index) {
    const char *name = *(char *const *)((const char *)items + index * item_size);
    return name ? name : "";
}

bool name_find(const void *items, uint32_t count, size_t item_size, const char *kind, const char *wanted,
               uint32_t *index, Error *error) {
    for (*index = 0; *wanted && *index < count; ++*index)
        if (strcmp(name_at(items, item_size, *index), wanted) == 0)
            return true;
    char *end;
    unsigned long number = strtoul(wanted, &end, 10);
    if (isdigit((unsigned char)*wanted) && !*end && number < count) {
        *index = (uint32_t)number;
        return true;
    }
    if (!count)
        return FAIL(error, "there is no %s \"%s\": the file has no %ss", kind, wanted, kind);
    error_set(error, "there is no %s \"%.100s\"; the choices are", kind, wanted);
    for (uint32_t i = 0; i < count; i++) {
        if (strlen(error->message) > sizeof error->message * 2 / 3)
            return FAIL(error, "%s and %u more", error->message, count - i);
        const char *name = name_at(items, item_size, i);
        error_set(error, *name ? "%s%s %u \"%.60s\"" : "%s%s %u", error->message, i ? "," : "", i, name);
    }
    return false;
}
