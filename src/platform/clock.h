#pragma once

// Monotonic wall-clock seconds from an arbitrary start.
double clock_seconds(void);
