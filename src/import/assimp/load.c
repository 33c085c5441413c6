// Lets Assimp parse a file from memory, and decides which other files it may open.
#include "import/assimp/reader.h"

#include "base/log.h"
#include "base/memory.h"
#include "import/locate.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <stdlib.h>
#include <string.h>

typedef struct Loader {
    Importer *importer;
    AssimpFormat format;
    bool out_of_memory; // which Assimp would take for a missing file
    char *name;         // of the scene file, as Assimp is told it
    Bytes bytes;
    NameList missing;
} Loader;

typedef struct OpenFile {
    struct aiFile calls; // first, so that its address is the file's
    Bytes bytes;
    size_t position;
    bool owns_bytes;
} OpenFile;

static size_t on_read(struct aiFile *handle, char *result, size_t size, size_t count) {
    OpenFile *file = (OpenFile *)handle;
    count = size ? MIN(count, (file->bytes.size - file->position) / size) : 0;
    memcpy(result, file->bytes.data + file->position, count * size);
    file->position += count * size;
    return count;
}

static size_t on_tell(struct aiFile *handle) {
    return ((OpenFile *)handle)->position;
}

static size_t on_size(struct aiFile *handle) {
    return ((OpenFile *)handle)->bytes.size;
}

static enum aiReturn on_seek(struct aiFile *handle, size_t offset, enum aiOrigin origin) {
    OpenFile *file = (OpenFile *)handle;
    offset += origin == aiOrigin_CUR ? file->position : origin == aiOrigin_END ? file->bytes.size : 0;
    if (offset > file->bytes.size)
        return aiReturn_FAILURE;
    file->position = offset;
    return aiReturn_SUCCESS;
}

static void on_close(struct aiFileIO *system, struct aiFile *handle) {
    (void)system;
    OpenFile *file = (OpenFile *)handle;
    if (file->owns_bytes)
        free(file->bytes.data);
    free(file);
}

static const char *name_last_part(const char *path) {
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            path = at + 1;
    return path;
}

// Assimp asks for a missing library in several spellings, and then for one named after the scene.
static void missing_report(Loader *loader, const char *name, const Error *reason) {
    const char *last = name_last_part(name);
    bool guessed = loader->missing.count && strncmp(last, loader->name, strlen(loader->name) - 3) == 0;
    if (!guessed && !name_list_has(&loader->missing, last) &&
        name_list_add(&loader->missing, last, &(Error){0}))
        importer_warn(loader->importer, "material library %s", reason->message);
}

// Only OBJ has a reason to open a second file.
static bool library_load(Loader *loader, const char *name, Bytes *bytes) {
    Source source;
    Error reason;
    if (loader->format != FORMAT_OBJ)
        return false;
    if (locate_file(loader->importer, name, true, &source, &reason) && source_load(&source, bytes, &reason) &&
        text_tidy(bytes, FORMAT_OBJ, &reason))
        return true;
    loader->out_of_memory |= reason.out_of_memory;
    if (!reason.out_of_memory)
        missing_report(loader, name, &reason);
    return false;
}

static struct aiFile *on_open(struct aiFileIO *system, const char *name, const char *mode) {
    Loader *loader = (Loader *)system->UserData;
    OpenFile file = {
        .calls = {.ReadProc = on_read, .TellProc = on_tell, .FileSizeProc = on_size, .SeekProc = on_seek},
        .bytes = loader->bytes,
        .owns_bytes = strcmp(name, loader->name) != 0};
    if (*mode != 'r' || (file.owns_bytes && !library_load(loader, name, &file.bytes)))
        return NULL;
    struct aiFile *opened = memory_copy(&file, 1, sizeof file, loader->importer->error);
    loader->out_of_memory |= !opened;
    return opened;
}

const struct aiScene *assimp_load(Importer *importer, const Source *file, const SceneFormat *format) {
    Error *error = importer->error;
    Loader loader = {.importer = importer, .format = format->dialect};
    // The extension alone picks the importer, so content cannot reach any but those of our table.
    const char *last = name_last_part(importer->path), *extension = format->extension;
    const struct aiScene *scene = NULL;
    if ((loader.name =
             text_format(error, "%.*s%s", (int)(strlen(last) - strlen(extension)), last, extension)) &&
        source_load(file, &loader.bytes, error) && text_tidy(&loader.bytes, loader.format, error)) {
        struct aiFileIO system = {on_open, on_close, (aiUserData)&loader};
        scene = aiImportFileEx(loader.name, aiProcess_Triangulate | aiProcess_LimitBoneWeights, &system);
        const char *reason = aiGetErrorString();
        if (loader.out_of_memory || strstr(reason, "bad_alloc"))
            error_set(error, OUT_OF_MEMORY);
        else if (!scene || !scene->mRootNode)
            error_set(error, "not a valid %s file: %.500s", extension,
                      *reason ? reason : "it holds no model");
    }
    free(loader.name);
    free(loader.bytes.data);
    name_list_free(&loader.missing);
    return scene && scene->mRootNode && !loader.out_of_memory ? scene : NULL;
}

bool assimp_name(const char *text, char **name, Error *error) {
    text += *text == OBJ_OBJECT_MARK;
    if (*text && (*name = text_format(error, "%.250s", text)))
        text_make_printable(*name);
    return *name || !*text;
}
