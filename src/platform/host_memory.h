// How much memory this process may use.
#pragma once

#include <stdint.h>

// The least of the machine's memory, the limits of its control groups (containers, Slurm) and `ulimit -v`.
uint64_t host_memory_bytes(void);

// The tightest limit on the groups that the file `membership` (as /proc/self/cgroup) lists, and on their
// ancestors, in the hierarchies under `mount`. UINT64_MAX if there is none.
uint64_t control_group_memory_bytes(const char *membership, const char *mount);
