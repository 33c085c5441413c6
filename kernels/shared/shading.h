// Materials and textures on the device.
#ifndef SHARED_SHADING_H
#define SHARED_SHADING_H

#include "shared/material.h"

// Bits that the upload adds to MaterialFactors.flags.
enum {
    MATERIAL_PANE = 1 << 16,   // thin, and perhaps smooth and transmissive: shadow rays may pass
    MATERIAL_MEDIUM = 1 << 17, // solid, and light can get in
};

typedef struct ALIGNED_16 DeviceMaterial {
    MaterialFactors factors;
    u32 textures[SLOT_COUNT]; // indices of TextureBindings, or NONE
    u32 padding[2];
} DeviceMaterial;
ASSERT_SIZE(DeviceMaterial, 240);

typedef struct ALIGNED_16 TextureBinding {
    float to_u[3];
    u32 width;
    float to_v[3];
    u32 height;
    u32 first_word; // in the texel buffer
    u32 uv_set;
    u32 wraps; // TextureWrap for u, and for v in the next byte
    u32 flags;
} TextureBinding;
ASSERT_SIZE(TextureBinding, 48);

enum { TEXTURE_NEAREST = 1, TEXTURE_16_BIT = 2 };

#endif
