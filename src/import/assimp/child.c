// The child's reply: the names of the files that it read, each ending in a zero, one more zero, and a GLB.
#include "import/assimp/convert.h"

#include "import/assimp/census.h"
#include "import/gltf/gltf.h"
#include "platform/input_limits.h"

#include <stdlib.h>
#include <string.h>

typedef struct Job {
    Converter converter;
    const Source *file;
    char *text, *binary;
    size_t binary_size;
} Job;

static void *allocate_or_end(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        confined_run_out_of_memory();
    return memory;
}

static bool job_run(void *context, FILE *reply, Error *error) {
    Job *job = context;
    Converter *converter = &job->converter;
    converter->importer->error = error;
    json_set_alloc_funcs(allocate_or_end, free);
    if (!(converter->binary = open_memstream(&job->binary, &job->binary_size)))
        return FAIL(error, OUT_OF_MEMORY);
    if (!convert_load(converter, job->file) || !convert_scene(converter))
        return false;
    job->text = json_dumps(converter->root, JSON_COMPACT | JSON_REAL_PRECISION(9));
    if (!job->text || ferror(converter->binary) || fflush(converter->binary) != 0)
        return FAIL(error, OUT_OF_MEMORY);
    const NameList *files = &converter->importer->scene->files;
    for (uint32_t i = 1; i < files->count; i++)
        fwrite(files->names[i], 1, strlen(files->names[i]) + 1, reply);
    fputc(0, reply);
    const uint32_t GLTF = 0x46546c67, JSON = 0x4e4f534a, BIN = 0x004e4942;
    uint64_t size = 28 + strlen(job->text) + job->binary_size;
    if (!limit_check(size, UINT32_MAX, "bytes once converted", error))
        return false;
    fwrite((uint32_t[]){GLTF, 2, (uint32_t)size, (uint32_t)strlen(job->text), JSON}, 4, 5, reply);
    fputs(job->text, reply);
    fwrite((uint32_t[]){(uint32_t)job->binary_size, BIN}, 4, 2, reply);
    fwrite(job->binary, 1, job->binary_size, reply);
    return true;
}

bool assimp_import(Importer *importer, const Source *file, AssimpFormat format) {
    Job job = {.converter = {.importer = importer, .format = format}, .file = file};
    bool compressed = format == FORMAT_3MF || format == FORMAT_FBX;
    Source reply;
    SceneSize size = {0};
    if (!census_take(file, format, &size.triangles, importer->error) ||
        !importer_admit(importer, size, false) ||
        !importer_confine(importer, "Assimp", file->size * (compressed ? 8 : 1), job_run, &job, &reply))
        return false;
    for (size_t length = 1; length;) {
        const char *name = (const char *)reply.data + reply.offset;
        length = strnlen(name, reply.size);
        if (!source_narrow(&reply, length + 1, reply.size - length - 1))
            return FAIL(importer->error, "Assimp's reply is cut short");
        if (length && !name_list_add(&importer->scene->files, name, importer->error))
            return false;
    }
    importer->normal_maps_may_be_heights = true;
    return gltf_import(importer, &reply);
}
