#pragma once

#include <stddef.h>

// Pearson's test. Cells that expect few samples are pooled. Fails the test if a deviation this large would
// come by chance less than once in 30,000 runs.
void require_chi_square(const char *what, const double *observed, const double *expected, size_t cells);
