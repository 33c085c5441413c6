// What the child process does: it turns a file into glTF. It never frees, since it ends straight after.
#pragma once

#include "import/assimp/assimp.h"

#include <assimp/scene.h>
#include <jansson.h>

typedef struct Converter {
    Importer *importer;
    AssimpFormat format;
    const struct aiScene *scene;
    json_t *root;
    json_t *node_indices; // by name
    FILE *binary;         // the GLB's buffer, whose errors are checked at the end
} Converter;

// load.c: sets `scene`. Assimp sees the scene file, and besides only what locate_file finds.
bool convert_load(Converter *converter, const Source *file);

// nodes.c: fills `root` and `binary`.
bool convert_scene(Converter *converter);

// mesh.c: appends one glTF mesh, and returns its skin's index, NONE if it has none, in *skin.
bool convert_mesh(Converter *converter, const struct aiMesh *mesh, uint32_t *skin);

// material.c: appends all materials.
void convert_materials(Converter *converter);

// output.c

// Appends to a top-level array, and returns the index.
json_int_t output_add(Converter *converter, const char *array, json_t *item);

json_int_t output_view(Converter *converter, const void *data, size_t size);

// Returns its index. `count` and `width` are as in accessor_create.
json_t *output_accessor(Converter *converter, const void *values, size_t count, unsigned width);

json_t *output_floats(const float *values, size_t count);

// Any bytes as a valid string.
json_t *output_name(const char *name);
