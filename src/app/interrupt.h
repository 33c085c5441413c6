// SIGINT and SIGTERM as a request to stop and save.
#pragma once

#include <stdbool.h>

// Call it once kernels are built, as compilers install handlers of their own. From then on the first signal
// is only noted; another SIGINT, more than a second later, ends the program at once.
void interrupt_catch(void);

bool interrupt_requested(void);
