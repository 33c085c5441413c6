#include "compute/pace.h"

#include "base/memory.h"

enum { MOST_UNITS = 1 << 30 };

size_t launch_pace_limit(LaunchPace pace, size_t first) {
    return pace.units ? pace.units : first;
}

// A small launch leaves most of a GPU idle, so one that ends in time says nothing against a larger one.
void launch_pace_record(LaunchPace *pace, size_t units, double seconds) {
    double fitting = (double)units * LAUNCH_SECONDS / MAX(seconds, 1e-6);
    size_t rounded = (size_t)MIN(MAX(fitting, 1), MOST_UNITS);
    pace->units = seconds > LAUNCH_SECONDS ? rounded : MAX(pace->units, rounded);
}
