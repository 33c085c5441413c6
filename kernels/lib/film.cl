// Adds a batch's paths to the film, and measures its noise. Both integrators' programs hold these kernels.
#ifndef LIB_FILM_CL
#define LIB_FILM_CL

#include "lib/camera.cl"

#define NOISE_FLOOR 0.01f

// One work-item a pixel. Samples are added one by one, so that the sums do not depend on the batches.
kernel void film_accumulate(Frame frame, Batch batch, global const BlockTask *tasks,
                            global const float4 *path_lights, global const float4 *sums_before,
                            global float4 *sums_after, global float *squares, uint gather_squares) {
    uint block = get_global_id(0) / BLOCK_PIXELS, inside = get_global_id(0) % BLOCK_PIXELS;
    if (block >= batch.count)
        return;
    FilmSample at = batch_sample(batch, tasks, frame.film_width, batch_slot(batch, block, 0, inside));
    if (!film_holds(&frame, at.pixel))
        return;
    uint pixel = at.pixel.y * frame.film_width + at.pixel.x;
    float4 sum = at.sample ? sums_before[pixel] : (float4)(0.0f);
    float squared = at.sample && gather_squares ? squares[pixel] : 0.0f;
    for (uint sample = 0; sample < batch.samples; sample++) {
        float4 light = path_lights[batch_slot(batch, block, sample, inside)];
        if (is_finite(light.xyz + light.w)) {
            sum += light;
            squared += square(luminance(light.xyz));
        }
    }
    sums_after[pixel] = sum;
    if (gather_squares)
        squares[pixel] = squared;
}

// One work-item a block: the variance of one sample's luminance, relative to the squared mean and averaged
// over the block. NOISE_FLOOR keeps nearly black pixels from taking all the samples.
kernel void film_block_variances(Frame frame, uint block_count, global const uint *block_samples,
                                 global const float4 *sums, global const float *squares,
                                 global float *variances) {
    uint block = get_global_id(0);
    if (block >= block_count)
        return;
    float samples = block_samples[block], total = 0.0f, pixels = 0.0f;
    for (uint inside = 0; inside < BLOCK_PIXELS; inside++) {
        uint2 at = batch_sample((Batch){.first = block, .samples = 1}, 0, frame.film_width, inside).pixel;
        if (film_holds(&frame, at)) {
            uint pixel = at.y * frame.film_width + at.x;
            float mean = luminance(sums[pixel].xyz) / samples;
            total += fmax(squares[pixel] - samples * mean * mean, 0.0f) /
                     ((samples - 1.0f) * (mean * mean + NOISE_FLOOR));
            pixels += 1.0f;
        }
    }
    variances[block] = total / pixels;
}

#endif
