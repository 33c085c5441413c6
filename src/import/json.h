// Jansson's parser and printer, made safe against failed allocations.
#pragma once

#include "base/error.h"

#include <jansson.h>

// json_loads, with an error that gives the line and the column, or says that memory ran out.
json_t *json_parse(const char *text, size_t flags, Error *error);

// One line; release with free(). NULL, as from a failed json_pack, gives an error.
char *json_print(const json_t *json, Error *error);
