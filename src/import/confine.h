// Assimp and Draco crash, spin or exhaust memory on some broken files. They therefore run in a child process
// with limits, and what they hand back is checked like any other input.
#pragma once

#include "import/importer.h"

// Runs in the child, on a copy of everything, and need not free. An empty message means that memory ran out.
typedef bool ConfinedTask(void *context, FILE *reply, Error *error);

// The limits on memory and time grow with `work_bytes`. `reply` gets what the task wrote, in memory that
// lasts until the import ends. `library` is for messages.
bool confined_run(Importer *importer, const char *library, uint64_t work_bytes, ConfinedTask *task,
                  void *context, Source *reply);
