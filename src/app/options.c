#include "app/options.h"

#include "app/flags.h"
#include "app/options_check.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 32 };

#define DENOISER_UNSET ((DenoiserChoice)(DENOISER_NEURAL + 1))

// Levenshtein's distance between the first `length` letters of `typed` and a flag's name.
static size_t edit_distance(const char *typed, size_t length, const char *name) {
    size_t row[LONGEST_NAME + 1], name_length = MIN(strlen(name), LONGEST_NAME);
    for (size_t j = 0; j <= name_length; j++)
        row[j] = j;
    for (size_t i = 0; i < length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= name_length; j++) {
            size_t replaced = diagonal + (typed[i] != name[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[name_length];
}

static const Flag *flag_find(const char *argument, Error *error) {
    size_t length = strcspn(argument, "=");
    if (length == 2 && (argument[1] == 'o' || argument[1] == 'h')) {
        argument = argument[1] == 'o' ? "--output" : "--help";
        length = strlen(argument);
    }
    const Flag *nearest = NULL;
    size_t least_distance = 3; // farther ones are no likely slips
    for (const Flag *flag = FLAGS; flag->help; flag++) {
        size_t distance = flag->name ? edit_distance(argument, length, flag->name) : SIZE_MAX;
        if (distance < least_distance) {
            least_distance = distance;
            nearest = flag;
        }
    }
    if (least_distance == 0)
        return nearest;
    if (nearest)
        error_set(error, "unknown flag %.*s; did you mean %s?", (int)length, argument, nearest->name);
    else
        error_set(error, "unknown flag %.*s; --help lists the flags", (int)length, argument);
    return NULL;
}

// Takes the flag at argv[*index], and moves the index to its value if that stands apart.
static bool flag_take(int argc, char *const argv[], int *index, const Flag **mode_flag, Options *options,
                      Error *error) {
    const Flag *flag = flag_find(argv[*index], error);
    if (!flag)
        return false;
    const char *equals = strchr(argv[*index], '=');
    if (flag->kind == FLAG_MODE) {
        if (*mode_flag && *mode_flag != flag && (Mode)flag->least != MODE_HELP)
            return FAIL(error, "%s and %s cannot be combined", (*mode_flag)->name, flag->name);
        *mode_flag = flag;
    }
    if (flag->kind == FLAG_MODE || flag->kind == FLAG_SWITCH)
        return equals ? FAIL(error, "%s takes no value", flag->name)
                      : flag_value_store(flag, "", options, error);
    if (equals)
        return flag_value_store(flag, equals + 1, options, error);
    if (*index + 1 < argc)
        return flag_value_store(flag, argv[++*index], options, error);
    char synopsis[80];
    flag_synopsis(flag, synopsis, sizeof synopsis);
    return FAIL(error, "%s needs a value: %s", argv[*index], synopsis);
}

static bool arguments_take(int argc, char *const argv[], Options *options, Error *error) {
    const Flag *mode_flag = NULL;
    bool flags_ended = false;
    for (int i = 1; i < argc && options->mode != MODE_HELP; i++) {
        if (flags_ended || argv[i][0] != '-')
            options->parts.items[options->parts.count++] = argv[i];
        else if (strcmp(argv[i], "--") == 0)
            flags_ended = true;
        else if (!flag_take(argc, argv, &i, &mode_flag, options, error))
            return false;
    }
    return true;
}

// The defaults that depend on other flags.
static void defaults_fill(Options *options) {
    if (options->resume && !options->outputs.count)
        options->outputs.items[options->outputs.count++] = options->resume;
    if (options->mode == MODE_WINDOW && options->outputs.count)
        options->mode = MODE_RENDER;
    if (options->denoiser == DENOISER_UNSET)
        options->denoiser = options->mode == MODE_WINDOW ? DENOISER_NEURAL : DENOISER_OFF;
    if (!options->frame_rate)
        options->frame_rate = options->fps ? options->fps : 24;
    if (!options->fps)
        options->fps = 60;
}

bool options_parse(int argc, char *const argv[], Options *options, Error *error) {
    *options = (Options){.argv = argv,
                         .environment = "sky",
                         .environment_strength = 1,
                         .size = {1280, 720},
                         .bounces = 12,
                         .denoiser = DENOISER_UNSET,
                         .autosave = 60};
    if (!(options->outputs.items = memory_new((size_t)argc, sizeof(char *), error)) ||
        !(options->parts.items = memory_new((size_t)argc, sizeof(char *), error)) ||
        !arguments_take(argc, argv, options, error))
        return false;
    defaults_fill(options);
    if (options->mode == MODE_HELP || options->mode == MODE_VERSION)
        return true;
    if (options->mode != MODE_MERGE) {
        if (options->parts.count > 1)
            return FAIL(error, "only one scene can be opened, but both '%s' and '%s' are named",
                        options->parts.items[0], options->parts.items[1]);
        options->scene_path = options->parts.items[0];
        options->parts.count = 0;
    }
    return options_check(options, error);
}

bool devices_all_chosen(const Options *options) {
    return options->device && strcmp(options->device, "all") == 0;
}

void options_free(Options *options) {
    free(options->outputs.items);
    free(options->parts.items);
    *options = (Options){0};
}
