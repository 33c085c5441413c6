#include "scene/track.h"

#include <math.h>

// The last key at or before that time, or the first.
static size_t key_before(const AnimationTrack *track, float seconds) {
    size_t low = 0, high = track->key_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (track->times[middle] <= seconds)
            low = middle;
        else
            high = middle;
    }
    return low;
}

// Turns linear weights into spherical ones, the short way round.
static void slerp_weights(const float *from, const float *to, float *from_weight, float *to_weight) {
    float cosine = from[0] * to[0] + from[1] * to[1] + from[2] * to[2] + from[3] * to[3];
    if (fabsf(cosine) < 0.9999f) {
        float angle = acosf(fabsf(cosine));
        *from_weight = sinf(*from_weight * angle) / sinf(angle);
        *to_weight = sinf(*to_weight * angle) / sinf(angle);
    }
    *to_weight = copysignf(*to_weight, cosine);
}

void track_sample(const AnimationTrack *track, float seconds, float *result) {
    bool cubic = track->interpolation == INTERPOLATION_CUBIC;
    size_t key = key_before(track, seconds), width = track->width, stride = cubic ? 3 * width : width;
    const float *from = track->keys + key * stride + (cubic ? width : 0);
    float span = key + 1 < track->key_count ? track->times[key + 1] - track->times[key] : 0;
    if (track->interpolation == INTERPOLATION_STEP || !(span > 0 && seconds > track->times[key])) {
        for (size_t i = 0; i < width; i++)
            result[i] = from[i];
        return;
    }
    const float *to = from + stride;
    float t = (seconds - track->times[key]) / span;
    float to_weight = cubic ? t * t * (3 - 2 * t) : t, from_weight = 1 - to_weight;
    if (track->is_rotation && !cubic)
        slerp_weights(from, to, &from_weight, &to_weight);
    for (size_t i = 0; i < width; i++) {
        result[i] = from_weight * from[i] + to_weight * to[i];
        if (cubic)
            result[i] += span * t * (1 - t) * ((1 - t) * from[width + i] - t * from[2 * width + i]);
    }
}
