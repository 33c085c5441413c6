#include "import/assimp/convert.h"

#include "base/memory.h"
#include "image/color.h"
#include "import/vertices.h"

#include <assimp/cimport.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(ai_real) == sizeof(float), "Assimp must be built with single precision");

static bool triangles_copy(const struct aiMesh *mesh, Primitive *primitive, Error *error) {
    if (!(primitive->indices = memory_new(mesh->mNumFaces, 3 * sizeof(uint32_t), error)))
        return false;
    for (size_t f = 0; mesh->mFaces && f < mesh->mNumFaces; f++)
        for (size_t i = 0; mesh->mFaces[f].mNumIndices == 3 && i < 3; i++) {
            uint32_t index = mesh->mFaces[f].mIndices[i];
            if (index >= mesh->mNumVertices)
                return FAIL(error, "a face uses vertex %u of %u", index, mesh->mNumVertices);
            primitive->indices[3 * (size_t)primitive->triangle_count + i] = index;
            primitive->triangle_count += i == 2;
        }
    return true;
}

static bool attributes_copy(const struct aiMesh *mesh, AssimpFormat format, Primitive *primitive,
                            Error *error) {
    size_t count = primitive->vertex_count = mesh->mNumVertices;
    bool smooth = mesh->mNormals && format != FORMAT_STL; // an STL's normals are its faces', or else wrong
    if (!(primitive->positions = memory_copy(mesh->mVertices, count, 3 * sizeof(float), error)) ||
        (smooth && !(primitive->normals = memory_copy(mesh->mNormals, count, 3 * sizeof(float), error))) ||
        (mesh->mColors[0] &&
         !(primitive->colors = memory_copy(mesh->mColors[0], count, 4 * sizeof(float), error))))
        return false;
    for (size_t i = 0; primitive->colors && format != FORMAT_DAE && i < 4 * count; i++)
        if (i % 4 != 3)
            primitive->colors[i] = color_from_srgb(primitive->colors[i]);
    for (int set = 0; set < MAX_UV_SETS && mesh->mTextureCoords[set]; set++) {
        float *uvs = primitive->uvs[set] = memory_new(count, 2 * sizeof(float), error);
        if (!uvs)
            return false;
        for (size_t v = 0; v < count; v++)
            uvs[2 * v] = mesh->mTextureCoords[set][v].x, uvs[2 * v + 1] = 1 - mesh->mTextureCoords[set][v].y;
    }
    return true;
}

// Moves the values, if there are any, to the buffer.
static void attribute_write(Converter *converter, json_t *attributes, const char *name, float **values,
                            size_t count, unsigned width) {
    if (*values)
        json_object_set_new(attributes, name, output_accessor(converter, *values, count, width));
    free(*values);
    *values = NULL;
}

static void bone_spread(const struct aiBone *bone, unsigned index, size_t vertex_count, float *joints,
                        float *weights) {
    for (size_t w = 0; w < bone->mNumWeights; w++) {
        size_t vertex = bone->mWeights[w].mVertexId, slot = 4 * vertex;
        if (vertex >= vertex_count)
            continue;
        while (slot % 4 != 3 && weights[slot] > 0)
            slot++;
        joints[slot] = (float)index;
        weights[slot] = bone->mWeights[w].mWeight;
    }
}

static bool skin_write(Converter *converter, const struct aiMesh *mesh, json_t *attributes, uint32_t *skin) {
    Error *error = converter->importer->error;
    size_t count = mesh->mNumVertices;
    float *joints = memory_new(count, 4 * sizeof(float), error),
          *weights = memory_new(count, 4 * sizeof(float), error);
    struct aiMatrix4x4 *unbinds = memory_new(mesh->mNumBones, sizeof *unbinds, error);
    json_t *nodes = json_array();
    bool ok = joints && weights && unbinds;
    for (unsigned b = 0; ok && b < mesh->mNumBones; b++) {
        json_t *node = json_object_get(converter->node_indices, mesh->mBones[b]->mName.data);
        json_array_append(nodes, node);
        bone_spread(mesh->mBones[b], b, count, joints, weights);
        unbinds[b] = mesh->mBones[b]->mOffsetMatrix;
        aiTransposeMatrix4(&unbinds[b]);
    }
    if (ok && json_array_size(nodes) == mesh->mNumBones) { // with a bone missing, it stays as it was modelled
        attribute_write(converter, attributes, "JOINTS_0", &joints, count, 4);
        attribute_write(converter, attributes, "WEIGHTS_0", &weights, count, 4);
        *skin = (uint32_t)output_add(converter, "skins",
                                     json_pack("{so so}", "joints", nodes, "inverseBindMatrices",
                                               output_accessor(converter, unbinds, mesh->mNumBones, 16)));
    }
    free(joints), free(weights), free(unbinds);
    return ok;
}

bool convert_mesh(Converter *converter, const struct aiMesh *mesh, uint32_t *skin) {
    Error *error = converter->importer->error;
    Primitive primitive = {0};
    json_t *attributes = json_object(),
           *json = json_pack("{so si}", "attributes", attributes, "material", (int)mesh->mMaterialIndex);
    output_add(converter, "meshes",
               json_pack("{so s[o]}", "name", output_name(mesh->mName.data), "primitives", json));
    *skin = NONE;
    if (!triangles_copy(mesh, &primitive, error))
        return false;
    if (!primitive.triangle_count) {
        json_object_set_new(json, "mode", json_integer(0)); // points, for the note that they are skipped
        return true;
    }
    if (!attributes_copy(mesh, converter->format, &primitive, error) ||
        !(mesh->mNumBones ? skin_write(converter, mesh, attributes, skin) : vertices_weld(&primitive, error)))
        return false;
    size_t count = primitive.vertex_count;
    attribute_write(converter, attributes, "POSITION", &primitive.positions, count, 3);
    attribute_write(converter, attributes, "NORMAL", &primitive.normals, count, 3);
    attribute_write(converter, attributes, "COLOR_0", &primitive.colors, count, 4);
    for (int set = 0; set < MAX_UV_SETS; set++) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%d", set);
        attribute_write(converter, attributes, name, &primitive.uvs[set], count, 2);
    }
    json_object_set_new(
        json, "indices",
        output_accessor(converter, primitive.indices, 3 * (size_t)primitive.triangle_count, 0));
    free(primitive.indices);
    return true;
}
