// Refuses flags that contradict each other, or that ask for what the mode cannot do.
#pragma once

#include "app/options.h"

bool options_check(const Options *options, Error *error);
