#define _DEFAULT_SOURCE // madvise
#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

static void *checked(void *items, size_t count, size_t item_size, Error *error) {
    if (!items)
        error_set(error, OUT_OF_MEMORY ": %.0f MiB more were needed",
                  ceil((double)count * (double)item_size / (1 << 20)));
    return items;
}

// Touching small pages for the first time can take longer than the work that fills them. It is only advice,
// so its failure changes nothing.
static void huge_pages_ask(char *bytes, size_t size) {
#ifdef __linux__
    size_t skipped = -(uintptr_t)bytes % HUGE_PAGE_BYTES;
    if (size >= skipped + HUGE_PAGE_BYTES)
        madvise(bytes + skipped, (size - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#else
    (void)bytes, (void)size;
#endif
}

// From 32 MiB on, glibc maps memory anew, so the advice reaches no one else's.
void *memory_new(size_t count, size_t item_size, Error *error) {
    void *items = calloc(MAX(count, 1), item_size);
    if (items && count * item_size >= 32 << 20)
        huge_pages_ask(items, count * item_size);
    return checked(items, count, item_size, error);
}

void *memory_resize(void *items, size_t count, size_t item_size, Error *error) {
    bool fits = count <= SIZE_MAX / item_size;
    return checked(fits ? realloc(items, MAX(count * item_size, 1)) : NULL, count, item_size, error);
}

bool array_resize(void *array, size_t count, size_t item_size, Error *error) {
    void *items;
    memcpy(&items, array, sizeof items);
    if (!(items = memory_resize(items, count, item_size, error)))
        return false;
    memcpy(array, &items, sizeof items);
    return true;
}

void *memory_copy(const void *items, size_t count, size_t item_size, Error *error) {
    void *copy = memory_resize(NULL, count, item_size, error);
    if (copy && count)
        memcpy(copy, items, count * item_size);
    return copy;
}

void *array_push(void *array, uint32_t *count, size_t item_size, Error *error) {
    char *items;
    memcpy(&items, array, sizeof items);
    size_t length = *count;
    if ((length & (length - 1)) == 0) { // the capacity is the next power of two
        if (!(items = memory_resize(items, MAX(2 * length, 1), item_size, error)))
            return NULL;
        memcpy(array, &items, sizeof items);
    }
    ++*count;
    return memset(items + length * item_size, 0, item_size);
}

char *text_format(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    size_t size = (size_t)MAX(length, 0) + 1;
    char *text = memory_new(size, 1, error);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}
