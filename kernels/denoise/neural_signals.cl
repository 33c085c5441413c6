// What the neural denoiser filters, and how a level of the pyramid holds it.
#ifndef DENOISE_NEURAL_SIGNALS_CL
#define DENOISE_NEURAL_SIGNALS_CL

#include "denoise/neural_film.cl"
#include "denoise/neural_tensor.cl"

// The lean and the innovation go through the indirect light's filter. Only level 0 has the strength and the
// room.
typedef struct Signals {
    float4 direct;   // and the filter's strength
    float4 indirect; // and the innovation
    float4 albedo;   // and transparency
    float4 lean;     // see lean_of; and the room of a Trail, or -1 for an outlier
} Signals;

#define NO_SIGNALS                                                                                           \
    { (float4)(0.0f), (float4)(0.0f), (float4)(0.0f), (float4)(0.0f) }

// The first of a level's planes of signals. The last plane holds the albedo and the lean, as halves.
enum SignalSet { UNFILTERED = 0, FILTERED = SIGNAL_COUNT };

INLINE int2 level_size(PyramidLevel level) {
    return (int2)(level.width, level.height);
}

INLINE uint signal_index(PyramidLevel level, int plane, int2 pixel) {
    return level.signals + plane * level.width * level.height + pixel_index(level_size(level), pixel);
}

INLINE Signals signals_load(global const float4 *planes, PyramidLevel level, enum SignalSet set, int2 pixel) {
    float8 halves =
        halves_unpack(((global const uint4 *)planes)[signal_index(level, set + SIGNAL_ALBEDO, pixel)]);
    return (Signals){planes[signal_index(level, set + SIGNAL_DIRECT, pixel)],
                     planes[signal_index(level, set + SIGNAL_INDIRECT, pixel)], halves.lo, halves.hi};
}

INLINE void signals_store(global float4 *planes, PyramidLevel level, enum SignalSet set, int2 pixel,
                          Signals signals) {
    planes[signal_index(level, set + SIGNAL_DIRECT, pixel)] = signals.direct;
    planes[signal_index(level, set + SIGNAL_INDIRECT, pixel)] = signals.indirect;
    ((global uint4 *)planes)[signal_index(level, set + SIGNAL_ALBEDO, pixel)] =
        halves_pack((float8)(signals.albedo, signals.lean));
}

// Adds a pixel's signals, with a weight for each. A lean counts by its light too.
// It loads them itself, since Mesa 25.0 miscompiles this with Signals as a parameter.
INLINE void signals_add(Signals *sum, float3 weights, global const float4 *planes, PyramidLevel level,
                        enum SignalSet set, int2 pixel) {
    Signals own = signals_load(planes, level, set, pixel);
    sum->direct += weights.x * own.direct;
    sum->indirect += weights.y * own.indirect;
    sum->lean += weights.y * luminance(own.indirect.xyz) * own.lean;
    sum->albedo += weights.z * own.albedo;
}

INLINE Signals signals_mean(Signals sum, float3 total_weights) {
    float3 shares = 1.0f / total_weights;
    return (Signals){sum.direct * shares.x, sum.indirect * shares.y, sum.albedo * shares.z,
                     sum.lean * (1.0f / (luminance(sum.indirect.xyz) + 1e-20f))};
}

// Zero stays zero.
INLINE float3 unit_normal(const NeuralFilm *source, int index, float samples) {
    float3 normal = noisy_normal(source, index, samples);
    return normal * rsqrt(GREATER(dot(normal, normal), 1e-6f));
}

// A surface with the normal m would get m . lean times the indirect light that this one got. So light that is
// gathered from many pixels can still show each one's folds and bumps.
INLINE float3 lean_of(float3 normal, float3 bounce) {
    float cosine = dot(normal, bounce);
    return normal + (bounce - normal * cosine) / GREATER(cosine, 0.3f);
}

// How much of the filtered colour replaces a pixel's own. One whose samples agree is left alone, and ever
// more are as samples gather, so the picture converges to the film. This is Wiener's weight. The network's
// bias counts for more and more in it, because Sobol points converge sooner than their variance says.
INLINE float filter_strength(float noise, float samples) {
    if (noise < 0.0f || samples < 16.0f)
        return LESSER(1024.0f / samples, 1.0f);
    float bias = 0.004f * native_powr(GREATER(samples / 128.0f, 1.0f), 0.875f);
    return square(noise) / (square(noise) + square(bias));
}

// Level 0's signals, from the film.
kernel void neural_signals(DECLARE(NEURAL_SIGNALS_PARAMETERS)) {
    NeuralFilm source = NEURAL_FROM_PARAMETERS;
    int2 own;
    if (!own_pixel(level_size(level), &own))
        return;
    int2 at = tile_source(&source, own);
    int index = pixel_index(film_size(&source.film), at);
    float old = tile.has_history ? luminance(carried_colors[index].xyz) : 0.0f;
    bool carried =
        carried_read(&source, carried_states, index, film_samples(&source.film, at)).samples > 0.0f;
    NoisyPixel pixel = noisy_pixel(&source, at);
    float innovation = carried ? innovation_of(&source, &pixel, old) : 0.0f;
    float strength = pixel.kept ? 0.0f : filter_strength(pixel.noise, pixel.samples);
    float3 lean = lean_of(unit_normal(&source, index, pixel.samples), pixel.bounce);
    signals_store(signals, level, UNFILTERED, own,
                  (Signals){(float4)(pixel.direct, strength), (float4)(pixel.indirect, innovation),
                            (float4)(pixel.albedo, pixel.transparency),
                            (float4)(lean, pixel.outlier ? -1.0f : strength * (1.0f - pixel.surface.w))});
}

#endif
