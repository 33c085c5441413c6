// PoCL holds up every launch in a process while it generates code there, for seconds on end. A program that
// must keep drawing therefore has the worker (platform/worker.h) compile for it. Other drivers never do.
#pragma once

#include "base/wire.h"
#include "compute/device.h"
#include "platform/file.h"

// From now on the worker compiles for this whole process. Where it fails to, programs are compiled here, as
// they are without this call. It calls drivers_configure, so it should precede all threads.
void compiler_process_start(void);

// A build that another thread is waiting for fails at once, and so do later ones.
void compiler_process_stop(void);

typedef enum CompilerAnswer { COMPILER_BUILT, COMPILER_FAILED, COMPILER_ABSENT } CompilerAnswer;

// For program_build; safe from any thread.
CompilerAnswer compiler_process_build(const Device *device, const char *text, const char *options,
                                      Bytes *binary, Error *error);

// The worker's end of that.
bool compiler_process_serve(Wire *request, FILE *reply, Error *error);
