// OpenCL's status codes as messages.
#pragma once

#include "compute/device.h"

// True for CL_SUCCESS. Otherwise says what failed, the status by name and, where there is one, the remedy.
bool compute_check(cl_int status, const char *action, Error *error);
