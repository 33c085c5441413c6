// PoCL holds up every launch in a process while it generates code there, for seconds on end. A program that
// must keep drawing therefore has a child process compile for it. Other drivers never use that child.
#pragma once

#include "compute/device.h"
#include "platform/file.h"

// Forks the child, so it must precede all threads and OpenCL calls. If that fails, programs are compiled in
// this process, as they are without this call.
void compiler_process_start(void);

// Ends the child. A build that another thread is waiting for fails at once, and so do later ones.
void compiler_process_stop(void);

typedef enum CompilerAnswer { COMPILER_BUILT, COMPILER_FAILED, COMPILER_ABSENT } CompilerAnswer;

// For program_build; safe from any thread.
CompilerAnswer compiler_process_build(const Device *device, const char *text, const char *options,
                                      Bytes *binary, Error *error);
