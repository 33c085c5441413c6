#include "base/sort.h"

#include <stdlib.h>

static int float_compare(const void *first, const void *second) {
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

static int double_compare(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

void floats_sort(float *values, size_t count) {
    qsort(values, count, sizeof *values, float_compare);
}

void doubles_sort(double *values, size_t count) {
    qsort(values, count, sizeof *values, double_compare);
}
