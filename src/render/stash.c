// A stash holds the blocks' sample counts, and then each of the film's buffers.
#include "render/stash.h"

#include "render/renderer_internal.h"

#include <string.h>

enum { PART_COUNT = PASS_COUNT + 1 };

static const Buffer *part_buffer(const Film *film, int part) {
    return part < PASS_COUNT ? &film->passes[part] : &film->direct_sums;
}

static size_t part_bytes(const Film *film, int part) {
    size_t pixels = (size_t)film->width * film->height;
    if (part == PASS_COUNT)
        return film->gathered & PASSES_GUIDES ? pixels * sizeof(Sum) : 0;
    return film->gathered >> part & 1 ? pixels * pass_stored_bytes(part) : 0;
}

static size_t part_offset(const Film *film, int part) {
    size_t offset = film->block_count * sizeof *film->block_samples;
    while (part--)
        offset += part_bytes(film, part);
    return offset;
}

size_t renderer_stash_bytes(const Renderer *renderer) {
    return part_offset(&renderer->film, PART_COUNT);
}

bool renderer_stash(Renderer *renderer, void *stash, Error *error) {
    Film *film = &renderer->film;
    film_count_blocks(film);
    memcpy(stash, film->block_samples, part_offset(film, 0));
    for (int part = 0; part < PART_COUNT; part++)
        if (part_bytes(film, part) && !buffer_read(part_buffer(film, part), 0, part_bytes(film, part),
                                                   (char *)stash + part_offset(film, part), error))
            return false;
    return true;
}

bool renderer_unstash(Renderer *renderer, const void *stash, Error *error) {
    Film *film = &renderer->film;
    memcpy(film->block_samples, stash, part_offset(film, 0));
    for (int part = 0; part < PART_COUNT; part++)
        if (part_bytes(film, part) && !buffer_write(part_buffer(film, part), 0, part_bytes(film, part),
                                                    (const char *)stash + part_offset(film, part), error))
            return false;
    return film_take_block_counts(film, error);
}
