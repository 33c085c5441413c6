// Data on its way between two processes of one machine. A single function describes a message for both ends:
// given a wire that writes, it sends its arguments, and given one that reads, it fills them.
// After a failure every call does nothing, so a message is checked once, at its end.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct Wire {
    FILE *output;        // NULL for a wire that reads. Whoever closes the stream checks it for errors.
    const uint8_t *data; // what is left to read, which may be any bytes at all
    size_t size;
    bool failed; // `error` then says why
    Error *error;
} Wire;

// Numbers, and arrays and structs of nothing else.
void wire_bytes(Wire *wire, void *bytes, size_t size);
#define WIRE(wire, value) wire_bytes(wire, &(value), sizeof(value))

// Returns the flag as it was sent.
bool wire_flag(Wire *wire, bool flag);

// The next three read into zeroed pointers. Release what they allocate with free(), even after a failure.

// A string, or NULL.
void wire_text(Wire *wire, char **text);

// `count` items of plain numbers, or NULL. `array` is the address of the pointer.
void wire_array(Wire *wire, void *array, uint64_t count, size_t item_size);

// Steps through a list: returns item `index`, or NULL at the end. Reading appends that item, as array_push
// does, so a false count cannot claim memory.
void *wire_item(Wire *wire, void *array, uint32_t *count, uint32_t index, size_t item_size);
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `item`
#define WIRE_EACH(wire, Type, item, array, count)                                                            \
    for (Type *item = wire_item(wire, &(array), &(count), 0, sizeof(Type)); (item);                          \
         (item) = wire_item(wire, &(array), &(count), (uint32_t)((item) - (array)) + 1, sizeof(Type)))
// NOLINTEND(bugprone-macro-parentheses)

// Bytes that are read in place: *data then points into the wire's own.
void wire_view(Wire *wire, const uint8_t **data, uint64_t *size);

// Fails the wire unless the condition holds. Returns whether the wire is still good.
bool wire_require(Wire *wire, bool condition);
