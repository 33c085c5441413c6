// What the program can do besides the window. `main` calls one of these.
#pragma once

#include "app/options.h"

bool render_run(const Options *options, Error *error);
bool merge_run(const Options *options, Error *error);
bool benchmark_run(const Options *options, Error *error);
bool self_test_run(const Options *options, Error *error);
