// Materials and textures on the device.
#ifndef SHARED_SHADING_H
#define SHARED_SHADING_H

#include "shared/material.h"

// Bits that the upload adds to MaterialFactors.flags.
enum {
    MATERIAL_PANE = 1 << 16,      // thin, and perhaps smooth and transmissive: shadow rays may pass
    MATERIAL_MEDIUM = 1 << 17,    // solid, and light can get in
    MATERIAL_ON_PIECES = 1 << 18, // some of its parts are pieces; the others' words need not be read
    MATERIAL_CASTS = 1 << 19,     // it may have a narrow lobe, and so cast caustics
    MATERIAL_MATTE = 1 << 20,     // Lambertian, so its other layers need not be read
};

// A piece is a part that bounds a solid together with other parts, or that has a medium and is open. Each
// part has a word with these bits, which is 0 unless it is a piece.
enum {
    PIECE_FILLING = 0xffff, // the material that the solid has most of, among its media, plus 1
    PIECE_OPEN = 1 << 16,   // the solid has gaps, so it may have faces that were not found
};

typedef struct ALIGNED_16 DeviceMaterial {
    MaterialFactors factors;
    u32 textures[SLOT_COUNT]; // indices of TextureBindings, or NONE
    u32 family;               // the same for media that are on pieces of one solid
    u32 old_paint;            // what `repaint` replaces, as three sRGB bytes from the lowest; or 0
} DeviceMaterial;
ASSERT_SIZE(DeviceMaterial, 256);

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

// TEXTURE_NO_ALPHA: its texels are three numbers of 16 bits, not four.
enum { TEXTURE_NEAREST = 1, TEXTURE_16_BIT = 2, TEXTURE_NO_ALPHA = 4 };

#endif
