// The OpenCL compiler's steps, with no cache.
#pragma once

#include "compute/compute.h"
#include "platform/file.h"

// Logs what the compiler says: as errors if the build fails, and otherwise as details.
cl_program compile_source(Compute *compute, const char *text, const char *options, Error *error);

// Asking for the binary also makes PoCL generate machine code, which it would put off until the first launch.
bool compile_export(cl_program program, Bytes *binary, Error *error);

// NULL if the driver refuses the binary.
cl_program compile_import(Compute *compute, const Bytes *binary, const char *options);
