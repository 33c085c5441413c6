// Packs all images into one buffer, halving the largest until they fit the device.
#include "render/device_scene_internal.h"

#include "base/log.h"
#include "base/memory.h"
#include "image/reduce.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 8 }; // of a 16-bit texel

// Half of the free memory is left for the film and the queues. Offsets are 32-bit counts of words.
static uint64_t texture_budget(const Compute *compute) {
    uint64_t budget = MIN(buffer_bytes_left(compute) / 2, compute->device.max_buffer_bytes);
    return MIN(budget, 4ull * UINT32_MAX);
}

// Copies it to `texels + *offset`, and moves the offset past it.
static bool store_image(const Image *image, uint32_t side, uint8_t *texels, size_t *offset,
                        TextureBinding *layout, Error *error) {
    if (MAX(image->width, image->height) > side) {
        Image half = {0};
        bool ok = image_halve(image, &half, error) && store_image(&half, side, texels, offset, layout, error);
        image_free(&half);
        return ok;
    }
    memcpy(texels + *offset, image->pixels, image_bytes(image));
    layout->first_word = (uint32_t)(*offset / 4);
    *offset += (image_bytes(image) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    layout->width = image->width;
    layout->height = image->height;
    layout->flags = image->format == PIXEL_RGBA16 ? TEXTURE_16_BIT : 0;
    return true;
}

static bool store_fill(TextureStore *store, Compute *compute, const Scene *scene, Error *error) {
    uint64_t padding = (uint64_t)scene->image_count * ALIGNMENT, budget = texture_budget(compute);
    budget -= MIN(padding, budget);
    uint32_t side = images_fitting_side(scene->images, scene->image_count, budget);
    uint64_t full = images_reduced_bytes(scene->images, scene->image_count, IMAGE_ANY_SIDE);
    if (full > budget)
        log_line(LOG_WARNING,
                 "the textures need %.0f MiB and %s has room for %.0f MiB; reducing them to %u pixels a side",
                 (double)full / (1 << 20), compute->device.name, (double)budget / (1 << 20), side);
    size_t size = 0;
    uint8_t *texels =
        memory_new(images_reduced_bytes(scene->images, scene->image_count, side) + padding, 1, error);
    bool ok = texels;
    for (uint32_t i = 0; ok && i < scene->image_count; i++)
        ok = store_image(&scene->images[i], side, texels, &size, &store->layouts[i], error);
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
