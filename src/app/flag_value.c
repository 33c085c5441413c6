// Turns the text after a flag into its member of Options.
#include "app/flags.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(DenoiserChoice) == sizeof(unsigned), "FLAG_WORD stores enums as unsigned");

// Reads exactly `count` numbers within the flag's limits, each parted from the next by one of `separators`.
static bool numbers_parse(const Flag *flag, const char *text, const char *separators, bool whole, int count,
                          double *values) {
    for (int i = 0; i < count; i++) {
        char *end;
        if (whole && !isdigit((unsigned char)*text))
            return false;
        values[i] = whole ? (double)strtoull(text, &end, 10) : strtod(text, &end);
        if (end == text || !(values[i] >= flag->least && values[i] <= flag->most))
            return false;
        if (i + 1 == count ? *end != 0 : !*end || !strchr(separators, *end))
            return false;
        text = end + 1;
    }
    return true;
}

static bool word_find(const Flag *flag, const char *text, size_t length, unsigned *index) {
    for (*index = 0; length && flag->words[*index]; ++*index)
        if (strlen(flag->words[*index]) == length && strncmp(flag->words[*index], text, length) == 0)
            return true;
    return false;
}

static bool word_set_parse(const Flag *flag, const char *text, uint32_t *bits) {
    for (;; text++) {
        size_t length = strcspn(text, ",");
        unsigned index;
        if (!word_find(flag, text, length, &index))
            return false;
        *bits |= 1u << index;
        text += length;
        if (!*text)
            return true;
    }
}

static bool member_fill(const Flag *flag, const char *text, void *member) {
    double values[3] = {0};
    bool ok = true;
    switch (flag->kind) {
    case FLAG_HEADING:
        break;
    case FLAG_MODE:
        *(Mode *)member = (Mode)flag->least;
        break;
    case FLAG_SWITCH:
        *(bool *)member = true;
        break;
    case FLAG_TEXT:
        *(const char **)member = text;
        return *text;
    case FLAG_LIST: {
        TextList *list = member;
        list->items[list->count++] = text;
        return *text;
    }
    case FLAG_COUNT:
        if ((ok = numbers_parse(flag, text, "", true, 1, values)))
            *(uint32_t *)member = (uint32_t)values[0];
        break;
    case FLAG_NUMBER:
        if ((ok = numbers_parse(flag, text, "", false, 1, values)))
            *(float *)member = (float)values[0];
        break;
    case FLAG_EXPOSURE:
    case FLAG_OPTIONAL:
        if (flag->kind == FLAG_EXPOSURE && strcmp(text, "auto") == 0)
            *(OptionalNumber *)member = (OptionalNumber){0};
        else if ((ok = numbers_parse(flag, text, "", false, 1, values)))
            *(OptionalNumber *)member = (OptionalNumber){true, (float)values[0]};
        break;
    case FLAG_VECTOR:
        if ((ok = numbers_parse(flag, text, ",", false, 3, values)))
            *(OptionalVector *)member = (OptionalVector){true, {values[0], values[1], values[2]}};
        break;
    case FLAG_SIZE:
        if ((ok = numbers_parse(flag, text, "xX", true, 2, values)))
            memcpy(member, (uint32_t[]){(uint32_t)values[0], (uint32_t)values[1]}, 2 * sizeof(uint32_t));
        break;
    case FLAG_RANGE:
        if ((ok = numbers_parse(flag, text, ":", true, 2, values) && values[0] <= values[1]))
            *(FrameRange *)member = (FrameRange){true, (uint32_t)values[0], (uint32_t)values[1]};
        break;
    case FLAG_WORD:
        return word_find(flag, text, strlen(text), member);
    case FLAG_WORD_SET:
        return word_set_parse(flag, text, member);
    }
    return ok;
}

static const char *numbers_wanted(FlagKind kind) {
    switch (kind) {
    case FLAG_COUNT:
        return "a whole number";
    case FLAG_NUMBER:
    case FLAG_OPTIONAL:
    case FLAG_EXPOSURE:
        return "a number";
    case FLAG_VECTOR:
        return "three numbers";
    case FLAG_SIZE:
        return "two whole numbers";
    case FLAG_RANGE:
        return "two whole numbers in rising order";
    default:
        return NULL;
    }
}

bool flag_value_store(const Flag *flag, const char *text, Options *options, Error *error) {
    if (member_fill(flag, text, (char *)options + flag->offset))
        return true;
    char synopsis[80];
    flag_synopsis(flag, synopsis, sizeof synopsis);
    const char *wanted = numbers_wanted(flag->kind);
    if (!wanted)
        return FAIL(error, "%s cannot be '%s'; write %s", flag->name, text, synopsis);
    return FAIL(error, "%s cannot be '%s'; write %s, with %s from %.10g to %.10g", flag->name, text, synopsis,
                wanted, flag->least, flag->most);
}
