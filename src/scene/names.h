// Lists of names, and choosing from them by name or index.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct NameList {
    char **names;
    uint32_t count;
} NameList;

// Appends a copy.
bool name_list_add(NameList *list, const char *name, Error *error);

bool name_list_has(const NameList *list, const char *name);

void name_list_free(NameList *list);

// Finds `wanted`, a name or failing that an index, among items that each begin with a `char *` name, which
// may be NULL. The error lists the choices, calling them `kind` ("camera").
bool name_find(const void *items, uint32_t count, size_t item_size, const char *kind, const char *wanted,
               uint32_t *index, Error *error);
