// Joins a program's files into one text.
#pragma once

#include "compute/program.h"

// Resolves includes as ProgramSource describes. Release with free().
char *source_expand(const ProgramSource *source, Error *error);
