// Loops spread over the host's cores.
#pragma once

#include <stddef.h>

unsigned parallel_thread_count(void);

// Calls task(context, i) once for each i below `count`, handing out indices in rising order, and returns
// when all have. The caller's thread takes part, so this works even where no thread can be started.
void parallel_for(size_t count, void (*task)(void *context, size_t index), void *context);
