#include "render/statistics.h"

#include "check.h"

void require_chi_square(const char *what, const double *observed, const double *expected, size_t cells) {
    double statistic = 0, terms = 0, pooled_observed = 0, pooled_expected = 0;
    for (size_t i = 0; i < cells; i++) {
        if (expected[i] >= 10) {
            statistic += pow(observed[i] - expected[i], 2) / expected[i];
            terms++;
        } else {
            pooled_observed += observed[i];
            pooled_expected += expected[i];
        }
    }
    statistic += pow(pooled_observed - pooled_expected, 2) / fmax(pooled_expected, 1);
    require(terms >= 4, "%s: only %g cells have enough samples", what, terms);
    // Wilson and Hilferty: the cube root of the reduced statistic is nearly normal.
    double variance = 2 / (9 * terms), deviations = (cbrt(statistic / terms) - 1 + variance) / sqrt(variance);
    require(deviations < 4, "%s: chi-square %.1f over %g cells, %.1f deviations", what, statistic, terms,
            deviations);
}
