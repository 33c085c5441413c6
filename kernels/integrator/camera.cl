// From the paths of a batch to pixels, and from pixels to rays.
#ifndef INTEGRATOR_CAMERA_CL
#define INTEGRATOR_CAMERA_CL

#include "geometry/scene.cl"
#include "integrator/sampler.cl"

typedef struct FilmSample {
    uint2 pixel; // in the film; edge blocks reach outside it
    uint sample; // how many came before it in this pixel
} FilmSample;

INLINE uint batch_slot_count(Batch batch) {
    return batch.count * batch.samples * BLOCK_PIXELS;
}

// A batch numbers its paths by block, then sample, then pixel, so that neighbouring work-items start alike.
INLINE uint batch_slot(Batch batch, uint block_ordinal, uint sample_ordinal, uint pixel_ordinal) {
    return (block_ordinal * batch.samples + sample_ordinal) * BLOCK_PIXELS + pixel_ordinal;
}

INLINE FilmSample batch_sample(Batch batch, global const BlockTask *tasks, uint film_width, uint slot) {
    uint ordinal = slot / BLOCK_PIXELS / batch.samples, inside = slot % BLOCK_PIXELS;
    BlockTask task =
        batch.listed ? tasks[batch.first + ordinal] : (BlockTask){batch.first + ordinal, batch.first_sample};
    uint across = (film_width + BLOCK_SIDE - 1) / BLOCK_SIDE, row = task.block / across;
    return (FilmSample){(uint2)(task.block - row * across, row) * BLOCK_SIDE +
                            (uint2)(inside % BLOCK_SIDE, inside / BLOCK_SIDE),
                        task.first_sample + slot / BLOCK_PIXELS - ordinal * batch.samples};
}

INLINE bool film_holds(const Frame *frame, uint2 pixel) {
    return pixel.x < frame->film_width && pixel.y < frame->film_height;
}

INLINE uint2 picture_pixel(const Frame *frame, uint2 film_pixel) {
    return film_pixel + (uint2)(frame->film_x, frame->film_y);
}

INLINE Sampler film_sampler(const Frame *frame, FilmSample at) {
    return sampler_create(picture_pixel(frame, at.pixel), frame->sample_offset + at.sample, frame->seed);
}

// `place` runs from 0 to 1 from the top left; `on_lens` lies in the unit disc.
INLINE Ray lens_ray(const Lens *lens, float2 place, float2 on_lens) {
    Basis view = {VECTOR(lens->right), VECTOR(lens->up), VECTOR(lens->forward)};
    float2 plane = 2.0f * (place - VECTOR2(lens->principal)) * (float2)(lens->half_width, -lens->half_height);
    float2 shift = on_lens * lens->aperture;
    float3 origin = (float3)(lens->orthographic ? plane + shift : shift, 0.0f);
    float3 direction = (float3)((lens->orthographic ? (float2)(0.0f) : plane) - shift / lens->focus, 1.0f);
    return (Ray){VECTOR(lens->eye) + to_world(view, origin + lens->near * direction),
                 unit(to_world(view, direction))};
}

// The pixel filter is a box.
INLINE Ray camera_ray(const Frame *frame, FilmSample at) {
    Sampler sampler = film_sampler(frame, at);
    float2 place = convert_float2(picture_pixel(frame, at.pixel)) + sampler_pair(sampler, PAIR_PIXEL);
    float2 on_lens =
        frame->lens.aperture > 0.0f ? sample_disc(sampler_pair(sampler, PAIR_LENS)) : (float2)(0.0f);
    return lens_ray(&frame->lens, place / (float2)(frame->width, frame->height), on_lens);
}

#endif
