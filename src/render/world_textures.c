// Packs all images into one buffer, halving the largest until they fit the device.
#include "render/world_internal.h"

#include "base/log.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static size_t image_bytes(const Image *image) {
    return (size_t)image->width * image->height * image_pixel_size(image->format);
}

// The size after halving until no side exceeds `side`, rounded up to whole 16-bit texels.
static uint64_t stored_bytes(const Image *image, uint32_t side) {
    Image reduced = *image;
    while (MAX(reduced.width, reduced.height) > side) {
        reduced.width = (reduced.width + 1) / 2;
        reduced.height = (reduced.height + 1) / 2;
    }
    return (image_bytes(&reduced) + 7) / 8 * 8;
}

static uint64_t total_bytes(const Scene *scene, uint32_t side) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < scene->image_count; i++)
        total += stored_bytes(&scene->images[i], side);
    return total;
}

// Half of the free memory is left for the film and the queues. Offsets are 32-bit counts of words.
static uint64_t texture_budget(const Compute *compute) {
    uint64_t used = compute->allocated_bytes,
             available = compute->device.memory_bytes - MIN(used, compute->device.memory_bytes);
    uint64_t budget = MIN(available / 2, compute->device.max_buffer_bytes);
    return MIN(budget, 4ull * UINT32_MAX);
}

static bool store_image(const Image *image, uint32_t side, uint8_t *texels, TextureBinding *layout,
                        Error *error) {
    if (MAX(image->width, image->height) > side) {
        Image half = {0};
        bool ok = image_halve(image, &half, error) && store_image(&half, side, texels, layout, error);
        image_free(&half);
        return ok;
    }
    memcpy(texels, image->pixels, image_bytes(image));
    layout->width = image->width;
    layout->height = image->height;
    layout->flags = image->format == PIXEL_RGBA16 ? TEXTURE_16_BIT : 0;
    return true;
}

static bool store_fill(TextureStore *store, Compute *compute, const Scene *scene, Error *error) {
    uint32_t side = 1u << 30;
    uint64_t budget = texture_budget(compute), full = total_bytes(scene, side);
    while (side > 1 && total_bytes(scene, side) > budget)
        side /= 2;
    if (full > budget)
        log_line(LOG_WARNING,
                 "the textures need %.0f MiB and %s has room for %.0f MiB; reducing them to %u pixels a side",
                 (double)full / (1 << 20), compute->device.name, (double)budget / (1 << 20), side);
    size_t size = total_bytes(scene, side), offset = 0;
    uint8_t *texels = memory_new(size, 1, error);
    bool ok = texels;
    for (uint32_t i = 0; ok && i < scene->image_count; i++) {
        store->layouts[i].first_word = (uint32_t)(offset / 4);
        ok = store_image(&scene->images[i], side, texels + offset, &store->layouts[i], error);
        offset += stored_bytes(&scene->images[i], side);
    }
    ok = ok && buffer_create(&store->texels, compute, size, texels, "the textures", error);
    free(texels);
    return ok;
}

TextureStore *texture_store_create(Compute *compute, const Scene *scene, Error *error) {
    TextureStore *store = memory_new(1, sizeof *store, error);
    if (!store)
        return NULL;
    store->users = 1;
    if (!(store->layouts = memory_new(scene->image_count, sizeof *store->layouts, error)) ||
        !store_fill(store, compute, scene, error))
        texture_store_release(&store);
    return store;
}

void texture_store_release(TextureStore **store) {
    if (*store && --(*store)->users == 0) {
        buffer_free(&(*store)->texels);
        free((*store)->layouts);
        free(*store);
    }
    *store = NULL;
}
