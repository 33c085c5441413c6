#include "import/json.h"

#include "base/memory.h"

#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>

static _Thread_local jmp_buf *escape;

// Jumping out loses only the memory of the unfinished tree.
void json_parse_abandon(void) {
    if (escape)
        longjmp(*escape, 1);
}

json_t *json_parse(const char *text, size_t flags, Error *error) {
    jmp_buf here;
    if (setjmp(here)) {
        escape = NULL;
        error_set(error, OUT_OF_MEMORY " for its JSON");
        return NULL;
    }
    escape = &here;
    json_error_t failure;
    errno = 0;
    json_t *root = json_loads(text, flags, &failure);
    escape = NULL;
    if (errno == ENOMEM && !root)
        error_set(error, OUT_OF_MEMORY " for its JSON");
    else if (!root)
        error_set(error, "JSON line %d, column %d: %s", failure.line, failure.column, failure.text);
    return root;
}

// json_dumps would drop part of a key where its buffer cannot grow.
char *json_print(const json_t *json, Error *error) {
    size_t size = json_dumpb(json, NULL, 0, 0);
    char *text = size ? memory_new(size + 1, 1, error) : NULL;
    if (text && json_dumpb(json, text, size, 0) == size)
        return text;
    free(text);
    error_set(error, OUT_OF_MEMORY);
    return NULL;
}
