// Filters level 0, puts the signals together, and blends history in.
#ifndef DENOISE_NEURAL_COMPOSE_CL
#define DENOISE_NEURAL_COMPOSE_CL

#include "denoise/neural_filter.cl"

// What the extra logits ask for.
typedef struct Factors {
    float direct, indirect; // gains
    float trust;            // scales the samples that history is worth
    float renewal;          // scales those that the innovation is worth
} Factors;

// Light may be all but put out, as where it has leaked into a shadow, but at most tripled.
INLINE float log_gain(float logit) {
    return softly_limited(0.25f * logit, logit < 0.0f ? 4.0f : 1.0f);
}

INLINE Factors factors_of(local const float4 *memory, const Signals *filtered, float3 normal) {
    float2 direct = own_logits(memory, SIGNAL_DIRECT).sef, indirect = own_logits(memory, SIGNAL_INDIRECT).sef;
    float light = luminance(filtered->indirect.xyz);
    float shade = dot(normal, filtered->lean.xyz) * light / (light + 1e-4f) - dot(normal, normal);
    float16 logarithms = 0.0f;
    logarithms.s0 = log_gain(direct.x);
    logarithms.s1 = log_gain(indirect.x) + softly_limited(indirect.y * shade, 2.0f);
    logarithms.s23 = own_logits(memory, SIGNAL_ALBEDO).sef;
    float16 factors = quick_exp(LESSER(logarithms, (float16)(20.0f)));
    return (Factors){factors.s0, factors.s1, factors.s2, factors.s3};
}

// The share of its filtered light that a pixel keeps if it caught none of its own. The network lets a little
// leak into what is truly black, which would show. `light` is over the film's brightness.
INLINE float unlit_share(float light, float samples) {
    return square(light) / (square(light) + 0x1p-20f * LESSER(samples, 16.0f));
}

// History is first scaled by part of the innovation, as in a Kalman filter. That keeps its detail, which a
// blend with this frame's smoother estimate would wear away.
INLINE float4 history_blended(float4 color, float4 old, float frames, float innovation, Factors factors) {
    old.xyz *= 1.0f + LESSER(innovation * factors.renewal / (frames + factors.renewal), 1.0f);
    float odds = factors.trust * frames;
    return color + (old - color) * (odds / (1.0f + odds));
}

// `picture` is laid out like a film's sums of one sample.
kernel WHOLE_GROUPS void neural_compose(DECLARE(NEURAL_COMPOSE_PARAMETERS)) {
    local float4 memory[GROUP_SIZE * HEAD_PITCH];
    NeuralFilm source = NEURAL_FROM_PARAMETERS;
    int2 own;
    bool inside = own_pixel(level_size(level), &own);
    int2 at = own + (int2)(tile.x, tile.y);
    inside = inside && at.x >= (int)tile.first_x && at.y >= (int)tile.first_y && at.x < (int)tile.end_x &&
             at.y < (int)tile.end_y;
    int index = inside ? pixel_index(film_size(&source.film), at) : 0;
    float depth =
        inside ? first_hits[followed_pixel(first_hits, film_size(&source.film), at)].seen_depth : 0.0f;
    PREFETCH(normal_sums + index);
    if (tile.has_history) {
        PREFETCH(carried_colors + index);
        PREFETCH(carried_states + index);
    }
    head_run(memory, signals, tensor, parameters, level);
    if (!inside)
        return;
    float samples = film_samples(&source.film, at), worth = samples;
    float3 normal = unit_normal(&source, index, samples);
    Carried carried = carried_read(&source, carried_states, index, samples);
    Signals unfiltered = signals_load(signals, level, UNFILTERED, own);
    float strength = unfiltered.direct.w, room = unfiltered.lean.w;
    Signals filtered = signals_filtered(memory, own, signals, level, coarse_signals, coarse, false);
    Factors factors = factors_of(memory, &filtered, normal);
    float3 lighting = filtered.direct.xyz * factors.direct + filtered.indirect.xyz * factors.indirect;
    float3 light = lighting * filtered.albedo.xyz;
    if (luminance(unfiltered.direct.xyz + unfiltered.indirect.xyz) == 0.0f)
        light *= unlit_share(luminance(light), samples);
    float4 color = (float4)(light * source.brightness, filtered.albedo.w);
    if (carried.samples > 0.0f) {
        color = history_blended(color, carried_colors[index], carried.samples / samples, filtered.indirect.w,
                                factors);
        worth += carried.samples * LESSER(factors.trust, MOST_KEPT_HISTORY);
    }
    if (strength < 1.0f) {
        float4 raw = sums[index] / samples;
        color = strength * color + (1.0f - strength) * (float4)(radiance_checked(raw.xyz), saturate(raw.w));
    }
    // What is opaque, or empty, must be so exactly.
    color = color.w < 0.004f                                   ? (float4)(color.xyz, 0.0f)
            : color.w > 0.996f && !any(sums[index].xyz > 0.0f) ? (float4)(0.0f, 0.0f, 0.0f, 1.0f)
                                                               : color;
    picture[index] = color;
    worth = room < 0.0f ? 0.0f : LESSER(worth, (float)MOST_CARRIED_SAMPLES);
    trail[index] = (Trail){depth, (ushort)(256.0f * worth + 0.5f), (ushort)(65535.0f * saturate(room))};
}

#endif
