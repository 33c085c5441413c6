// Assimp, Draco and OpenEXR crash, spin or exhaust memory on some broken files. They therefore read in a
// child process with limits, and what they hand back is checked like any other input.
#pragma once

#include "platform/file.h"

typedef bool ConfinedStep(void *context, FILE *reply, Error *error);

typedef struct Confinement {
    const char *library;     // for messages
    uint64_t bytes, seconds; // that the child may add to its address space, and use of the processors
    ConfinedStep *produce;   // runs in the child, on a copy of everything, and need not free
    void *produce_context;
    ConfinedStep *consume; // runs here meanwhile
    void *consume_context;
} Confinement;

// Where the reply ends early, the child's reason replaces the consumer's.
bool confined_run(const Confinement *confinement, Error *error);

// A consumer that puts the whole reply, and a zero, in the zeroed Bytes at `bytes`. The caller frees them,
// whatever the result.
bool confined_collect(void *bytes, FILE *reply, Error *error);

// For an allocator in the child that has no way to fail.
_Noreturn void confined_run_out_of_memory(void);
