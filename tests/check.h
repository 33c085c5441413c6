// cmocka, with the headers that it needs first, and the assertions that it lacks.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

// fail_msg never returns; the abort tells the static analyser so.
#define require(condition, ...)                                                                              \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            fail_msg(__VA_ARGS__);                                                                           \
            abort();                                                                                         \
        }                                                                                                    \
    } while (0)

// For calls that report through a local `Error error`.
#define require_ok(call) require(call, "%s", error.message)

#define require_near(actual, expected, tolerance)                                                            \
    require(fabs((double)(actual) - (double)(expected)) <= (tolerance), "%s is %.9g, not %.9g within %g",    \
            #actual, (double)(actual), (double)(expected), (double)(tolerance))
