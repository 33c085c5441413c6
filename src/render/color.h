#pragma once

// Of linear Rec. 709.
static inline float color_luminance(const float color[3]) {
    return 0.2126f * color[0] + 0.7152f * color[1] + 0.0722f * color[2];
}
