#include "import/textures.h"

#include "base/input_limits.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

typedef struct Outcome {
    Image image; // empty on failure
    uint32_t index;
    Error error;
} Outcome;

typedef struct Batch {
    PendingImage *pending;
    Outcome *outcomes;
} Batch;

typedef bool Decoder(const uint8_t *data, size_t size, Image *image, Error *error);

static bool source_decode(const Source *source, Decoder *decode, Image *image, Error *error) {
    Bytes bytes;
    *image = (Image){0};
    bool ok = source_load(source, &bytes, error) && decode(bytes.data, bytes.size, image, error);
    free(bytes.data);
    return ok;
}

static void pending_decode(const Batch *batch, size_t index, Decoder *decode) {
    const PendingImage *pending = &batch->pending[index];
    Outcome *outcome = &batch->outcomes[index];
    if (!source_decode(&pending->source, decode, &outcome->image, &outcome->error) && pending->fallback.size)
        source_decode(&pending->fallback, decode, &outcome->image, &outcome->error);
}

static void measure_task(void *batch, size_t index) {
    pending_decode(batch, index, image_measure);
}

static void decode_task(void *batch, size_t index) {
    pending_decode(batch, index, image_decode);
}

static bool sizes_check(Importer *importer, Batch *batch) {
    uint64_t stored = 0;
    for (uint32_t i = 0; i < importer->image_count; i++)
        stored += batch->pending[i].source.size + batch->pending[i].fallback.size;
    if (!limit_check(stored, LIMIT_FILE_BYTES, "bytes of texture files", importer->error))
        return false;
    parallel_for(importer->image_count, measure_task, batch);
    double bytes = 0;
    for (uint32_t i = 0; i < importer->image_count; i++) {
        const Image *image = &batch->outcomes[i].image;
        if (image->width && !limit_check_image(image->width, image->height, importer->error)) {
            error_prefix(importer->error, "texture %s", batch->pending[i].label);
            return false;
        }
        bytes += (double)image->width * image->height * (double)image_pixel_size(image->format);
    }
    return importer_plan(importer, bytes, "geometry and textures");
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
    Batch batch = {importer->images, importer_scratch(importer, importer->image_count, sizeof(Outcome))};
    if (!batch.outcomes || !sizes_check(importer, &batch) ||
        !(scene->images = memory_new(importer->image_count, sizeof(Image), importer->error)))
        return false;
    parallel_for(importer->image_count, decode_task, &batch);
    for (uint32_t i = 0; i < importer->image_count; i++) {
        Outcome *outcome = &batch.outcomes[i];
        outcome->index = outcome->image.pixels ? scene->image_count++ : NONE;
        if (outcome->index != NONE)
            scene->images[outcome->index] = outcome->image;
        else
            importer_warn(importer, "texture %s: %s", batch.pending[i].label, outcome->error.message);
    }
    for (uint32_t m = 0; m < scene->material_count; m++)
        for (int slot = 0; slot < SLOT_COUNT; slot++) {
            uint32_t *image = &scene->materials[m].textures[slot].image;
            if (*image != NONE && (*image = batch.outcomes[*image].index) == NONE)
                texture_make_neutral(&scene->materials[m], slot);
            if (*image != NONE && slot == SLOT_NORMAL && importer->normal_maps_may_be_heights &&
                image_is_grey(&scene->images[*image]))
                *image = NONE;
        }
    return true;
}
