// The one table of flags. It drives parsing, --help, the man page and, through --help, completion.
#pragma once

#include "app/options.h"

#include <stdio.h>

// Each kind names the type of the member of Options that it fills.
typedef enum FlagKind {
    FLAG_HEADING,  // no flag: `help` titles those that follow
    FLAG_MODE,     // Mode, set to `least`
    FLAG_SWITCH,   // bool
    FLAG_TEXT,     // const char *
    FLAG_LIST,     // TextList, one item each time
    FLAG_COUNT,    // uint32_t
    FLAG_NUMBER,   // float
    FLAG_OPTIONAL, // OptionalNumber
    FLAG_EXPOSURE, // OptionalNumber, or "auto"
    FLAG_VECTOR,   // OptionalVector
    FLAG_SIZE,     // uint32_t[2]
    FLAG_RANGE,    // FrameRange
    FLAG_WORD,     // an enum that indexes `words`
    FLAG_WORD_SET, // uint32_t, with a bit for each of `words` in a list with commas
} FlagKind;

typedef struct Flag {
    const char *name;
    const char *value; // what --help calls the value; NULL where there is none, or `words` says it
    const char *help;
    FlagKind kind;
    size_t offset;
    double least, most;       // of each number
    const char *const *words; // ended by NULL; empty ones cannot be chosen
} Flag;

// Ended by a flag with no help.
extern const Flag FLAGS[];

// What --aov calls each pass; empty for those that are no passes.
extern const char *const PASS_NAMES[];

// Such as "--size WxH" or "--interop auto|shared|copy".
void flag_synopsis(const Flag *flag, char *text, size_t size);

// Parses `text` into the flag's member.
bool flag_value_store(const Flag *flag, const char *text, Options *options, Error *error);

void flags_print_help(FILE *stream);
