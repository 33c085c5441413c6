// This is a file of its own so that the shared library, which leaves Jansson's allocator to its host, does
// not link it.
#include "import/json.h"

#include <stdlib.h>

static void *allocate_or_escape(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        json_parse_abandon();
    return memory;
}

void json_guard_install(void) {
    json_set_alloc_funcs(allocate_or_escape, free);
}
