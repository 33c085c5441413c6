// The wavefront's queues. A queue is a few planes, each with a row of 16 bytes for every entry, so that a
// warp's accesses coalesce. integrator/queues.cl reads and writes them.
#ifndef SHARED_QUEUES_H
#define SHARED_QUEUES_H

#include "shared/types.h"

enum { QUEUE_ROW_BYTES = 16 };

// The histories exist only with PATH_HISTORY_FEATURES, and the last plane only with a guide or photons. It
// then takes the first place that is free.
enum PathPlane { PATH_ORIGINS, PATH_DIRECTIONS, PATH_WEIGHTS, PATH_HISTORIES, PATH_LEARNT, PATH_PLANES };

// The paths' hits share the shadow rays' buffer, which then has the size of a denoiser's tensor.
enum ShadowPlane { SHADOW_ORIGINS, SHADOW_DIRECTIONS, SHADOW_LIGHTS, PATH_HITS, SHADOW_PLANES };

// The wavefront's counters for one round of tracing and shading.
typedef struct RoundCounters {
    u32 paths, shadows; // queued for this round; side by side, for counters_take
    u32 paths_taken, shadows_taken;
    u32 pane_shadows; // shadow rays that met only panes
    u32 extra_rays;   // traced outside the queues
    u32 padding[2];
} RoundCounters;
ASSERT_SIZE(RoundCounters, 32);

// The shading kernel needs one work-item for this many paths.
enum { SHADE_PATHS_PER_ITEM = 4 };

#endif
