#include "import/textures.h"

#include "base/memory.h"
#include "image/reduce.h"
#include "platform/input_limits.h"
#include "platform/parallel.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER_BYTES = 1 << 16 }; // enough for all but JPEGs with much metadata

// The scene, the upload and a device that uses the host's memory each hold the texels.
enum { TEXEL_COPIES = 3 };

typedef struct Outcome {
    Image image; // empty on failure
    uint32_t index;
    Error error;
} Outcome;

typedef struct Batch {
    const PendingImage *pending;
    Outcome *outcomes;
    uint32_t side;
} Batch;

typedef bool Decoder(const uint8_t *data, size_t size, Image *image, Error *error);

static bool source_decode(const Source *source, Decoder *decode, Image *image, Error *error) {
    Bytes bytes;
    *image = (Image){0};
    bool ok = source_load(source, &bytes, error) && decode(bytes.data, bytes.size, image, error);
    free(bytes.data);
    return ok;
}

static bool source_measure(const Source *source, Image *image) {
    Source head = *source;
    Error unused; // decoding will meet it again
    return (source_narrow(&head, 0, HEADER_BYTES) && source_decode(&head, image_measure, image, &unused)) ||
           source_decode(source, image_measure, image, &unused);
}

// The larger of a picture and its fallback, as either may be the one that decodes.
static void measure_task(void *context, size_t index) {
    const Importer *importer = context;
    Image *size = &importer->image_sizes[index], fallback;
    source_measure(&importer->images[index].source, size);
    if (source_measure(&importer->images[index].fallback, &fallback) &&
        image_bytes(&fallback) > image_bytes(size))
        *size = fallback;
}

bool textures_measure(Importer *importer) {
    uint64_t stored = 0, pixels = 0;
    for (uint32_t i = 0; i < importer->image_count; i++)
        stored += importer->images[i].source.size + importer->images[i].fallback.size;
    if (!limit_check(stored, LIMIT_FILE_BYTES, "bytes of texture files", importer->error) ||
        !(importer->image_sizes = importer_scratch(importer, importer->image_count, sizeof(Image))))
        return false;
    parallel_for(importer->image_count, measure_task, importer);
    for (uint32_t i = 0; i < importer->image_count; i++) {
        Image *size = &importer->image_sizes[i];
        if (!size->width || !size->height)
            *size = (Image){0};
        else if (!limit_check_image(size->width, size->height, importer->error))
            return FAIL(importer->error, "texture %s: %s", importer->images[i].label,
                        importer->error->message);
        pixels += (uint64_t)size->width * size->height;
    }
    return limit_check(pixels, LIMIT_TEXTURE_PIXELS, "pixels in all textures", importer->error);
}

static void decode_task(void *context, size_t index) {
    const Batch *batch = context;
    const PendingImage *pending = &batch->pending[index];
    Image *image = &batch->outcomes[index].image;
    Error *error = &batch->outcomes[index].error;
    bool ok = source_decode(&pending->source, image_decode, image, error);
    if (!ok && pending->fallback.size && !error->out_of_memory)
        ok = source_decode(&pending->fallback, image_decode, image, error);
    if (ok && !image_reduce(image, batch->side, error))
        image_free(image);
}

// Each picture is whole before it is reduced, so then only as many are decoded at once as there is room for.
static void pending_decode(Importer *importer, Outcome *outcomes) {
    const Image *sizes = importer->image_sizes;
    size_t count = importer->image_count, at_once = count;
    uint64_t budget = (limit_memory_bytes() - (uint64_t)importer->planned_bytes) / TEXEL_COPIES;
    uint64_t full = images_reduced_bytes(sizes, count, IMAGE_ANY_SIDE);
    uint32_t side = images_fitting_side(sizes, count, budget);
    if (full > budget) {
        importer_warn(importer,
                      "the textures need %.0f MiB and the memory has room for %.0f MiB; reducing them to %u "
                      "pixels a side",
                      (double)full / (1 << 20), (double)budget / (1 << 20), side);
        size_t largest = 1;
        for (size_t i = 0; i < count; i++)
            largest = MAX(largest, image_bytes(&sizes[i]));
        at_once = budget / largest >= parallel_thread_count() ? count : MAX(budget / largest, 1);
    }
    for (size_t first = 0; first < count; first += at_once)
        parallel_for(MIN(at_once, count - first), decode_task,
                     &(Batch){importer->images + first, outcomes + first, side});
}

void texture_make_neutral(Material *material, enum TextureSlot slot) {
    MaterialFactors *factors = &material->factors;
    material->textures[slot].image = NONE;
    for (int i = 0; i < 3; i++) {
        if (slot == SLOT_BASE_COLOR)
            factors->base_color[i] = MIN(factors->base_color[i], 0.8f);
        if (slot == SLOT_EMISSIVE)
            factors->emissive[i] = 0;
        if (slot == SLOT_METALLIC_ROUGHNESS && factors->flags & MATERIAL_SPECULAR_GLOSSINESS)
            factors->specular_color[i] = 0.04f;
    }
    if (slot == SLOT_METALLIC_ROUGHNESS)
        factors->metallic = 0;
}

// Judges by a few hundred pixels.
static bool image_is_grey(const Image *image) {
    size_t count = (size_t)image->width * image->height, size = image_pixel_size(image->format);
    for (size_t i = 0; i < count; i += count / 257 + 1) {
        const uint8_t *pixel = (const uint8_t *)image->pixels + i * size;
        if (memcmp(pixel, pixel + size / 4, size / 2) != 0) // red and green against green and blue
            return false;
    }
    return true;
}

bool textures_decode(Importer *importer) {
    Scene *scene = importer->scene;
    Outcome *outcomes = importer_scratch(importer, importer->image_count, sizeof *outcomes);
    if (!outcomes || !(scene->images = memory_new(importer->image_count, sizeof(Image), importer->error)))
        return false;
    pending_decode(importer, outcomes);
    bool ok = true;
    for (uint32_t i = 0; i < importer->image_count; i++) {
        Outcome *outcome = &outcomes[i];
        outcome->index = outcome->image.pixels ? scene->image_count++ : NONE;
        if (outcome->index != NONE) {
            scene->images[outcome->index] = outcome->image;
        } else {
            error_prefix(&outcome->error, "%s", importer->images[i].label);
            ok = ok && importer_tolerate(importer, "texture", &outcome->error);
        }
    }
    for (uint32_t m = 0; m < scene->material_count; m++)
        for (int slot = 0; slot < SLOT_COUNT; slot++) {
            uint32_t *image = &scene->materials[m].textures[slot].image;
            if (*image != NONE && (*image = outcomes[*image].index) == NONE)
                texture_make_neutral(&scene->materials[m], slot);
            if (*image != NONE && slot == SLOT_NORMAL && importer->normal_maps_may_be_heights &&
                image_is_grey(&scene->images[*image]))
                *image = NONE;
        }
    return ok;
}
