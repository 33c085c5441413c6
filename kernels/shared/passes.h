// How the device holds a pass. src/render/passes.c says which pass is held in which way.
#ifndef SHARED_PASSES_H
#define SHARED_PASSES_H

typedef enum PassStorage {
    PASS_STORAGE_SUMS,      // four floats, each the sum over the samples of one channel
    PASS_STORAGE_COLOR,     // the same, but the fourth is the sum of transparency where the pass has alpha
    PASS_STORAGE_SQUARES,   // one float, the sum of the squared luminance
    PASS_STORAGE_FIRST_HIT, // a FirstHit
    PASS_STORAGE_VALUE,     // one float, which is the pass's only channel
} PassStorage;

#endif
