#include "viewer/command.h"

#include "base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_printable(const char *text) {
    char *copy = strdup(text);
    if (copy)
        text_make_printable(copy);
    bool printable = copy && strcmp(copy, text) == 0;
    free(copy);
    return printable;
}

static void word_put(FILE *line, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:@_";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, line);
        return;
    }
    bool escaped = !is_printable(word); // then it takes the $'...' form of POSIX 2024, bash and zsh
    fputs(escaped ? "$'" : "'", line);
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (escaped && !strchr(plain, *at))
            fprintf(line, "\\%03o", *at);
        else if (*at == '\'')
            fputs("'\\''", line);
        else
            fputc(*at, line);
    }
    fputc('\'', line);
}

static void text_put(FILE *line, const char *flag, const char *text) {
    if (text) {
        fprintf(line, " %s ", flag);
        word_put(line, text);
    }
}

static void numbers_put(FILE *line, const char *flag, const float *values, int count) {
    fprintf(line, " %s", flag);
    for (int i = 0; i < count; i++) {
        char text[32];
        int digits = 6;
        do
            snprintf(text, sizeof text, "%.*g", digits++, values[i]);
        while (digits <= 9 && (float)strtod(text, NULL) != values[i]);
        fprintf(line, "%c%s", i ? ',' : ' ', text);
    }
}

static void number_put(FILE *line, const char *flag, float value, bool needed) {
    if (needed)
        numbers_put(line, flag, &value, 1);
}

static void count_put(FILE *line, const char *flag, uint32_t value) {
    if (value)
        fprintf(line, " %s %u", flag, value);
}

static void scene_put(FILE *line, const Options *options) {
    if (options->scene_path) {
        fputs(*options->scene_path == '-' ? " ./" : " ", line);
        word_put(line, options->scene_path);
    }
    text_put(line, "--scene", options->import.scene);
    text_put(line, "--variant", options->variant);
    text_put(line, "--animation", options->animation);
    number_put(line, "--at", options->at.value, options->at.given);
    fputs(options->ground ? " --ground" : "", line);
    fputs(options->import.allow_outside_files ? " --allow-outside-files" : "", line);
}

static void camera_put(FILE *line, const Camera *camera) {
    numbers_put(line, "--eye", camera->eye, 3);
    numbers_put(line, "--target", camera->target, 3);
    if (camera->up[0] != 0 || camera->up[1] != 1 || camera->up[2] != 0)
        numbers_put(line, "--up", camera->up, 3);
    number_put(line, "--ortho-height", camera->ortho_height, camera->ortho_height > 0);
    number_put(line, "--fov", camera->fov, camera->ortho_height <= 0);
    number_put(line, "--near", camera->near, camera->near > 0);
    number_put(line, "--aperture", camera->aperture, camera->aperture > 0);
    number_put(line, "--focus", camera->focus, camera->aperture > 0 && camera->focus > 0);
}

static void look_put(FILE *line, const Options *options) {
    text_put(line, "--env", options->environment);
    number_put(line, "--env-rotation", options->environment_rotation, options->environment_rotation != 0);
    number_put(line, "--env-strength", options->environment_strength, options->environment_strength != 1);
    number_put(line, "--exposure", options->exposure.value, options->exposure.given);
    text_put(line, "--tonemap", options->tonemap ? TONEMAP_NAMES[options->tonemap] : NULL);
    text_put(line, "--denoise", options->denoiser ? DENOISER_NAMES[options->denoiser] : NULL);
    fputs(options->transparent ? " --transparent" : "", line);
}

static void sampling_put(FILE *line, const Options *options) {
    fprintf(line, " --size %ux%u --bounces %u", options->size[0], options->size[1], options->bounces);
    count_put(line, "--spp", options->spp);
    number_put(line, "--time", options->time, options->time > 0);
    number_put(line, "--clamp", options->clamp.value, options->clamp.value > 0);
    count_put(line, "--seed", options->seed);
    count_put(line, "--sample-offset", options->sample_offset);
    text_put(line, "--device", options->device);
    text_put(line, "--integrator", options->integrator ? INTEGRATOR_NAMES[options->integrator] : NULL);
    text_put(line, "--kernel-dir", options->kernel_folder);
}

char *command_format(const Options *options, const Camera *camera, const char *output, Error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *line = open_memstream(&text, &size);
    if (line) {
        fputs("pinhole", line);
        scene_put(line, options);
        camera_put(line, camera);
        look_put(line, options);
        sampling_put(line, options);
        text_put(line, "-o", output);
        if (fclose(line) == 0)
            return text;
    }
    free(text);
    error_set(error, OUT_OF_MEMORY);
    return NULL;
}
