// Sizes launches by the time that earlier ones took. Display drivers reset a GPU whose launches run long.
#pragma once

#include <stddef.h>

#define LAUNCH_SECONDS 0.08

// For one kind of work, in units of the caller's choice. Zeroed, it has measured nothing.
typedef struct LaunchPace {
    size_t units; // that take about LAUNCH_SECONDS
} LaunchPace;

// The most units for the next launch: `first` until one has been measured, and never 0 after that.
size_t launch_pace_limit(LaunchPace pace, size_t first);

void launch_pace_record(LaunchPace *pace, size_t units, double seconds);
