// Finding a pixel in the picture of an earlier view, for the denoisers' histories.
#ifndef LIB_REPROJECTION_CL
#define LIB_REPROJECTION_CL

#include "lib/math.cl"
#include "shared/frame.h"

// Where a pixel's surface was in the old picture, in its pixels; and in z its depth there.
// `seen_depth` is 0 for the background, and `motion` leads from the surface to where it was.
INLINE float3 place_before(const Lens *now, int2 size, const Lens *before, int2 old_size, int2 pixel,
                           float seen_depth, float3 motion) {
    Basis view = {VECTOR(now->right), VECTOR(now->up), VECTOR(now->forward)};
    Basis old_view = {VECTOR(before->right), VECTOR(before->up), VECTOR(before->forward)};
    float2 plane = 2.0f * ((convert_float2(pixel) + 0.5f) / convert_float2(size) - VECTOR2(now->principal)) *
                   (float2)(now->half_width, -now->half_height);
    float depth = seen_depth != 0.0f ? seen_depth : 1.0f;
    float3 offset = to_world(view, (float3)(now->orthographic ? plane : plane * depth, depth));
    if (seen_depth != 0.0f) // the background does not move with the eye
        offset += VECTOR(now->eye) - VECTOR(before->eye) + motion;
    float3 seen = to_local(old_view, offset);
    plane = (before->orthographic ? seen.xy : seen.xy / seen.z) /
            (float2)(before->half_width, -before->half_height);
    return (float3)((0.5f * plane + VECTOR2(before->principal)) * convert_float2(old_size) - 0.5f, seen.z);
}

INLINE bool place_is_inside(int2 size, float3 place) {
    return size.x > 0 && place.z > 0.0f && all(place.xy >= -0.5f) &&
           all(place.xy <= convert_float2(size) - 0.5f);
}

#endif
