// The benchmark's loop, which the windowed and the headless benchmark share: each supplies only the way in
// which a frame is shown.
#pragma once

#include "cli/options.h"
#include "engine/engine.h"

// Draws the film at its full size and waits until that is done. Sets *present_seconds to the part of its time
// that was not the resolver's: acquiring, copying, the quad and the swap.
typedef bool BenchmarkShow(void *context, Resolver *resolver, const Renderer *renderer, const Look *look,
                           double *present_seconds, Error *error);

typedef struct BenchmarkTarget {
    const char *interop; // "shared", "copy" or "none"
    BenchmarkShow *show;
    void *context;
    const double *swap_seconds; // NULL, or where `show` leaves the buffer swap's part of *present_seconds
} BenchmarkTarget;

// Warms up, times the frames and returns the JSON object of the results, for the caller to release. The
// engine must be up to date, with TOOL_RESOLVER.
json_t *benchmark_measure(const Options *options, Engine *engine, const BenchmarkTarget *target,
                          Error *error);

// The same in a window, which it opens.
json_t *benchmark_in_window(const Options *options, Error *error);
