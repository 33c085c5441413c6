// Linear Rec. 709, and the sRGB curve.
#pragma once

#include <math.h>

static inline float color_luminance(const float color[3]) {
    return 0.2126f * color[0] + 0.7152f * color[1] + 0.0722f * color[2];
}

static inline float color_from_srgb(float encoded) {
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
}

static inline float color_to_srgb(float linear) {
    return linear <= 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}
