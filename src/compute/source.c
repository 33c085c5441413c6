// Resolves the #include lines of a program on the host.
#include "compute/program.h"

#include "base/memory.h"
#include "platform/file.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FILES = 256, MAX_NAME = 128, MAX_FILE_BYTES = 16 << 20 };

typedef struct Expansion {
    const ProgramSource *source;
    FILE *output;
    char seen[MAX_FILES][MAX_NAME];
    size_t seen_count;
} Expansion;

static bool file_expand(Expansion *expansion, const char *name, Error *error);

static char *text_load(const ProgramSource *source, const char *name, Error *error) {
    if (source->folder) {
        Bytes bytes = {0};
        char *path = text_format(error, "%s/%s", source->folder, name);
        if (path)
            file_read(path, MAX_FILE_BYTES, &bytes, error);
        free(path);
        return (char *)bytes.data;
    }
    const EmbeddedFile *file = embedded_find(source->files, name);
    if (!file && source->more_files)
        file = embedded_find(source->more_files, name);
    if (!file) {
        error_set(error, "there is no kernel source named %s", name);
        return NULL;
    }
    return memory_copy(file->data, file->size + 1, 1, error);
}

// The name that `line` includes, cut out in place, or NULL if it is another kind of line.
static char *include_parse(char *line) {
    int start = 0, end = 0;
    char quote = 0;
    if (sscanf(line, " # include \"%n%*[^\"]%n%c", &start, &end, &quote) != 1)
        return NULL;
    line[end] = 0;
    return line + start;
}

static bool lines_expand(Expansion *expansion, const char *name, char *text, Error *error) {
    fprintf(expansion->output, "#line 1 \"%s\"\n", name);
    bool after_include = false;
    unsigned number = 1;
    for (char *line = text, *next; *line; line = next, number++) {
        next = line + strcspn(line, "\n");
        if (*next)
            *next++ = 0;
        const char *included = include_parse(line);
        if (included && !file_expand(expansion, included, error)) {
            error_prefix(error, "%s:%u", name, number);
            return false;
        }
        if (!included)
            fprintf(expansion->output, "%s\n", line);
        // The compiler skips a marker inside a false #if, so the end of each branch gets one too.
        bool ends_branch = strncmp(line, "#endif", 6) == 0 || strncmp(line, "#else", 5) == 0;
        if (included || (after_include && ends_branch && !strstr(line, "/*")))
            fprintf(expansion->output, "#line %u \"%s\"\n", number + 1, name);
        after_include |= included != NULL;
    }
    return true;
}

static bool file_expand(Expansion *expansion, const char *name, Error *error) {
    for (size_t i = 0; i < expansion->seen_count; i++)
        if (strcmp(expansion->seen[i], name) == 0)
            return true;
    if (expansion->seen_count == MAX_FILES || strlen(name) >= MAX_NAME)
        return FAIL(error, "a program can have %d files, with names of under %d bytes", MAX_FILES, MAX_NAME);
    memcpy(expansion->seen[expansion->seen_count++], name, strlen(name) + 1);
    char *text = text_load(expansion->source, name, error);
    bool ok = text && lines_expand(expansion, name, text, error);
    free(text);
    return ok;
}

char *source_expand(const ProgramSource *source, Error *error) {
    char *text = NULL;
    size_t size = 0;
    Expansion expansion = {.source = source, .output = open_memstream(&text, &size)};
    error_set(error, OUT_OF_MEMORY " while reading %s", source->entry);
    bool ok = expansion.output && file_expand(&expansion, source->entry, error) && !ferror(expansion.output);
    if (expansion.output && fclose(expansion.output) != 0)
        ok = false;
    if (ok)
        return text;
    free(text);
    return NULL;
}
