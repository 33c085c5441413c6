// Where triangles or instances are heaped in one place, a BVH cannot part them, and a small file could keep
// one launch going for hours. So long walks report every REPORT_STEPS traversal steps, and stop when the
// batch has had too many.
#ifndef SHARED_WATCHDOG_H
#define SHARED_WATCHDOG_H

#include "shared/types.h"

// A step tests one node or one triangle. A ray through Sponza takes about 25.
enum { REPORT_STEPS = 1 << 10, MOST_WALK_STEPS = 1 << 20 };

// Zeroed before each batch.
typedef struct Watchdog {
    // Past Frame.most_reports the batch leaves the film alone, and is traced again in parts.
    u32 reports;
    u32 endless;         // a walk reached MOST_WALK_STEPS, so the scene cannot be rendered
    u32 finished;        // the batch's kernels ran, which a driver that has reset the device may not admit
    u32 dropped_samples; // that were not finite, and so count as black
} Watchdog;
ASSERT_SIZE(Watchdog, 16);

#endif
