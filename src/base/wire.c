#include "base/wire.h"

#include "base/memory.h"

#include <string.h>

bool wire_require(Wire *wire, bool condition) {
    if (!condition && !wire->failed) {
        error_set(wire->error, "a message between pinhole's processes is damaged");
        wire->failed = true;
    }
    return !wire->failed;
}

// Moves past the next items, and returns them. NULL if there are not that many.
static const uint8_t *items_take(Wire *wire, uint64_t count, size_t item_size) {
    if (!wire_require(wire, count <= wire->size / item_size))
        return NULL;
    const uint8_t *items = wire->data;
    wire->data += count * item_size;
    wire->size -= count * item_size;
    return items;
}

void wire_bytes(Wire *wire, void *bytes, size_t size) {
    const uint8_t *taken;
    if (size && wire->output)
        fwrite(bytes, 1, size, wire->output);
    else if (size && (taken = items_take(wire, size, 1)))
        memcpy(bytes, taken, size);
}

bool wire_flag(Wire *wire, bool flag) {
    uint8_t byte = flag;
    WIRE(wire, byte);
    return byte && !wire->failed;
}

void wire_view(Wire *wire, const uint8_t **data, uint64_t *size) {
    WIRE(wire, *size);
    if (wire->output)
        wire_bytes(wire, (void *)*data, *size);
    else if (!(*data = items_take(wire, *size, 1)))
        *size = 0;
}

void wire_text(Wire *wire, char **text) {
    const uint8_t *data = (const uint8_t *)*text;
    uint64_t size = *text ? strlen(*text) + 1 : 0;
    wire_view(wire, &data, &size);
    if (!wire->output && size && wire_require(wire, data[size - 1] == 0))
        wire->failed = !(*text = memory_copy(data, size, 1, wire->error));
}

void wire_array(Wire *wire, void *array, uint64_t count, size_t item_size) {
    void *items;
    memcpy(&items, array, sizeof items);
    if (!wire_flag(wire, items != NULL))
        return;
    const uint8_t *taken;
    if (wire->output) {
        wire_bytes(wire, items, count * item_size);
    } else if ((taken = items_take(wire, count, item_size))) {
        wire->failed = !(items = memory_copy(taken, count, item_size, wire->error));
        memcpy(array, &items, sizeof items);
    }
}

void *wire_item(Wire *wire, void *array, uint32_t *count, uint32_t index, size_t item_size) {
    if (!wire_flag(wire, index < *count))
        return NULL;
    char *items;
    memcpy(&items, array, sizeof items);
    if (wire->output)
        return items + index * item_size;
    void *item =
        wire_require(wire, *count < INT32_MAX) ? array_push(array, count, item_size, wire->error) : NULL;
    wire->failed = !item;
    return item;
}
