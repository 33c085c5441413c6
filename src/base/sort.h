// Sorts numbers, the least first. None may be NaN.
#pragma once

#include <stddef.h>

void floats_sort(float *values, size_t count);
void doubles_sort(double *values, size_t count);
