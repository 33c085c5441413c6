// A path's first diffuse or glossy bounce, from its first rough surface to the next hit. The neural denoiser
// learns from it where indirect light comes from, and where surfaces shade each other.
#ifndef LIB_BOUNCE_CL
#define LIB_BOUNCE_CL

#include "lib/scene.cl"

// The direction and the closeness, in a byte each. Closeness falls from 1 to 0 as the bounce's length grows
// from none to 1,023 pixels. The result is never 0.
INLINE uint bounce_pack(const Frame *frame, Ray ray, float3 end) {
    float pixel = 2.0f * frame->lens.half_height / frame->height;
    if (!frame->lens.orthographic)
        pixel *= magnitude(ray.origin - VECTOR(frame->lens.eye));
    float closeness = saturate(1.0f - 0.1f * native_log2(1.0f + magnitude(end - ray.origin) / pixel));
    return as_uint(convert_uchar4((float4)(127.0f * ray.direction + 128.0f, 255.0f * closeness) + 0.5f));
}

INLINE float4 bounce_unpack(uint bits) {
    float4 bytes = convert_float4(as_uchar4(bits));
    return (float4)((bytes.xyz - 128.0f) * (1.0f / 127.0f), bytes.w * (1.0f / 255.0f));
}

#endif
