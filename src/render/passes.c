#include "render/passes.h"

// clang-format off
const PassInfo PASSES[PASS_COUNT] = {
    [PASS_COLOR] = {"color", {"R", "G", "B", "A"}, .group = PASS_GROUP_COLOR, .storage = PASS_STORAGE_COLOR},
    [PASS_ALBEDO] = {"albedo", {"albedo.R", "albedo.G", "albedo.B"},
                     .group = PASS_GROUP_GUIDES, .encoding = PASS_ENCODING_SRGB},
    [PASS_NORMAL] = {"normal", {"normal.X", "normal.Y", "normal.Z"},
                     .group = PASS_GROUP_GUIDES, .encoding = PASS_ENCODING_DIRECTION},
    [PASS_DEPTH] = {"depth", {"depth.Z"}, .group = PASS_GROUP_CENTRE, .merge = PASS_MERGE_FIRST,
                    .encoding = PASS_ENCODING_DISTANCE, .storage = PASS_STORAGE_VALUE},
    [PASS_ID] = {"id", {"id.X"}, .group = PASS_GROUP_CENTRE, .merge = PASS_MERGE_FIRST,
                 .encoding = PASS_ENCODING_ID, .storage = PASS_STORAGE_VALUE},
    [PASS_MATERIAL] = {"material", {"material.X"}, .group = PASS_GROUP_CENTRE, .merge = PASS_MERGE_FIRST,
                       .encoding = PASS_ENCODING_ID, .storage = PASS_STORAGE_VALUE},
    [PASS_FIRST_HIT] = {"first_hit", {"first_hit.depth", "first_hit.id"},
                        .group = PASS_GROUP_GUIDES, .merge = PASS_MERGE_FIRST, .storage = PASS_STORAGE_FIRST_HIT},
    [PASS_STATISTICS] = {"statistics", {"statistics.X", "statistics.Y"},
                         .group = PASS_GROUP_STATISTICS, .storage = PASS_STORAGE_SQUARES},
    [PASS_INDIRECT] = {"indirect", {"indirect.R", "indirect.G", "indirect.B", "indirect.squared"},
                       .group = PASS_GROUP_NEURAL},
    [PASS_SURFACE] = {"surface", {"surface.roughness", "surface.facing", "surface.specular", "surface.glow"},
                      .group = PASS_GROUP_NEURAL},
    [PASS_BOUNCE] = {"bounce", {"bounce.X", "bounce.Y", "bounce.Z", "bounce.closeness"},
                     .group = PASS_GROUP_NEURAL},
};
// clang-format on

unsigned pass_channels(Pass pass) {
    unsigned count = 1;
    while (count < PASS_MAX_CHANNELS && PASSES[pass].channels[count])
        count++;
    return count;
}

PassSet passes_in(PassGroup group) {
    PassSet passes = 0;
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        passes |= PASSES[pass].group == group ? 1u << pass : 0;
    return passes;
}

size_t passes_pixel_bytes(PassSet passes) {
    size_t bytes = 0;
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        bytes += passes >> pass & 1 ? pass_channels(pass) * sizeof(float) : 0;
    return bytes;
}
