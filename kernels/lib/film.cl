// Adds a batch's paths to the film, measures its noise and reads it out. Both integrators' programs hold
// these kernels.
#ifndef LIB_FILM_CL
#define LIB_FILM_CL

#include "lib/bounce.cl"
#include "lib/camera.cl"
#include "lib/film_read.cl"
#include "shared/passes.h"

// With Frame.neural, the lights of a batch's paths are followed by the direct part of each, with the bits of
// its bounce in w. This stands for that part while a path has found no other light.
#define ALL_DIRECT ((float4)(0.0f))

INLINE uint direct_slot(Batch batch, uint slot) {
    return batch_slot_count(batch) + slot;
}

// One work-item a pixel. Samples are added one by one, so that the sums do not depend on the batches.
kernel void film_accumulate(Frame frame, Batch batch, global const BlockTask *tasks,
                            global const float4 *path_lights, global const float4 *sums_before,
                            global float4 *sums_after, global float *squares, uint gather_squares,
                            global float4 *indirect_sums, global float4 *bounce_sums,
                            global Watchdog *watchdog) {
    if (get_global_id(0) == 0)
        watchdog->finished = 1;
    uint block = get_global_id(0) / BLOCK_PIXELS, inside = get_global_id(0) % BLOCK_PIXELS;
    if (block >= batch.count || watchdog->steps > frame.most_steps)
        return;
    FilmSample at = batch_sample(batch, tasks, frame.film_width, batch_slot(batch, block, 0, inside));
    if (!film_holds(&frame, at.pixel))
        return;
    uint pixel = at.pixel.y * frame.film_width + at.pixel.x;
    float4 sum = at.sample ? sums_before[pixel] : (float4)(0.0f);
    float squared = at.sample && gather_squares ? squares[pixel] : 0.0f;
    float4 indirect_sum = at.sample && frame.neural ? indirect_sums[pixel] : (float4)(0.0f);
    float4 bounce_sum = at.sample && frame.neural ? bounce_sums[pixel] : (float4)(0.0f);
    for (uint sample = 0; sample < batch.samples; sample++) {
        uint slot = batch_slot(batch, block, sample, inside);
        float4 light = path_lights[slot];
        if (!is_finite(light.xyz + light.w)) {
            atomic_inc(&watchdog->dropped_samples);
            continue;
        }
        sum += light;
        squared += square(luminance(light.xyz));
        float4 direct = frame.neural ? path_lights[direct_slot(batch, slot)] : ALL_DIRECT;
        if (!as_uint(direct.w))
            continue;
        float indirect = luminance(light.xyz - direct.xyz);
        indirect_sum += (float4)(light.xyz - direct.xyz, square(indirect));
        bounce_sum += bounce_unpack(as_uint(direct.w)) * (float4)((float3)(indirect), 1.0f);
    }
    if (frame.neural) {
        indirect_sums[pixel] = indirect_sum;
        bounce_sums[pixel] = bounce_sum;
    }
    sums_after[pixel] = sum;
    if (gather_squares)
        squares[pixel] = squared;
}

// One work-item a block. Gives the variance of one sample's luminance relative to the squared brightness, and
// the brightness, each averaged over the block. `dark` keeps nearly black pixels from taking all the samples.
kernel void film_block_variances(Frame frame, uint block_count, global const uint *block_samples,
                                 global const float4 *sums, global const float *squares, float dark,
                                 global float2 *results) {
    uint block = get_global_id(0);
    if (block >= block_count)
        return;
    uint2 first = batch_sample((Batch){.first = block, .samples = 1}, 0, frame.film_width, 0).pixel;
    uint2 size = min((uint2)(frame.film_width, frame.film_height) - first, (uint2)(BLOCK_SIDE));
    float samples = block_samples[block], pixels = size.x * size.y, log_sum = 0.0f;
    float2 total = 0.0f;
    for (int pass = 0; pass < 2; pass++) {
        // A firefly brightens its own pixel, and would hide its error if that were the only yardstick.
        float most = 4.0f * exp2(log_sum / pixels);
        for (uint i = 0; i < size.x * size.y; i++) {
            uint pixel = (first.y + i / size.x) * frame.film_width + first.x + i % size.x;
            float mean = luminance(sums[pixel].xyz) / samples, yardstick = mean * mean + dark * dark;
            if (pass == 0)
                log_sum += log2(yardstick);
            else
                total += (float2)(fmax(squares[pixel] - samples * mean * mean, 0.0f) /
                                      ((samples - 1.0f) * fmin(yardstick, most)),
                                  mean);
        }
    }
    results[block] = total / pixels;
}

// Rounded as IEEE 754 says, which NVIDIA's `/` is not. So a mean of equal samples is exactly their value.
INLINE float mean_of(float sum, float samples) {
#ifdef DEVICE_NVIDIA
    float mean;
    __asm__("div.rn.f32 %0, %1, %2;" : "=f"(mean) : "f"(sum), "f"(samples));
    return mean;
#else
    return sum / samples;
#endif
}

// Turns `count` pixels of a pass, from pixel `first` on, into the floats that renderer_read returns.
// `storage` is a PassStorage.
kernel void film_export(FilmInfo info, global const uint *block_samples, global const float *stored,
                        uint storage, uint channels, uint first, uint count, global float *pixels,
                        global Watchdog *watchdog) {
    if (get_global_id(0) == 0)
        watchdog->finished = 1;
    if (get_global_id(0) >= count)
        return;
    Film film = {info, block_samples};
    uint index = first + get_global_id(0);
    float samples = film_samples(&film, (int2)(index % info.width, index / info.width));
    global float *pixel = pixels + get_global_id(0) * channels;
    if (storage == PASS_STORAGE_FIRST_HIT) {
        FirstHit hit = ((global const FirstHit *)stored)[index];
        vstore2((float2)(hit.depth, (float)hit.instance), 0, pixel);
    } else if (storage == PASS_STORAGE_SQUARES) {
        vstore2((float2)(samples, mean_of(stored[index], samples)), 0, pixel);
    } else {
        for (uint channel = 0; channel < channels; channel++) {
            float mean = mean_of(stored[(size_t)4 * index + channel], samples);
            pixel[channel] =
                storage == PASS_STORAGE_COLOR && channel == 3 ? GREATER(1.0f - mean, 0.0f) : mean;
        }
    }
}

#endif
