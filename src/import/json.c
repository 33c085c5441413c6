#include "import/json.h"

#include "base/memory.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

static _Thread_local jmp_buf *escape;

// Jansson 2.14's lexer goes on after a failed allocation, and then reads past its buffer. Jumping out of it
// loses only the memory of the unfinished tree.
static void *allocate_or_escape(size_t size) {
    void *memory = malloc(size);
    if (!memory && escape)
        longjmp(*escape, 1);
    return memory;
}

static void allocator_install(void) {
    json_set_alloc_funcs(allocate_or_escape, free);
}

json_t *json_parse(const char *text, size_t flags, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allocator_install);
    jmp_buf here;
    if (setjmp(here)) {
        escape = NULL;
        error_set(error, OUT_OF_MEMORY " for its JSON");
        return NULL;
    }
    escape = &here;
    json_error_t failure;
    json_t *root = json_loads(text, flags, &failure);
    escape = NULL;
    if (!root)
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
