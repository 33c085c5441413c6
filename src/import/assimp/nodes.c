// The node tree and its animations.
#include "import/assimp/convert.h"

#include "base/memory.h"
#include "platform/input_limits.h"

#include <assimp/cimport.h>
#include <stdlib.h>
#include <string.h>

typedef struct Tree {
    const struct aiNode **nodes; // in the order of glTF's, parents first
    uint32_t count;
} Tree;

static json_t *node_json(const Converter *converter, size_t index) {
    return json_array_get(json_object_get(converter->root, "nodes"), index);
}

static void child_add(Converter *converter, size_t parent, json_t *child) {
    json_int_t index = output_add(converter, "nodes", child);
    json_array_append_new(json_object_get(node_json(converter, parent), "children"), json_integer(index));
}

static json_t *matrix_node(struct aiMatrix4x4 matrix) {
    float numbers[16];
    aiTransposeMatrix4(&matrix);
    memcpy(numbers, &matrix, sizeof numbers);
    return json_pack("{so s[]}", "matrix", output_floats(numbers, 16), "children");
}

static bool tree_write(Converter *converter, Tree *tree) {
    Error *error = converter->importer->error;
    const struct aiNode **added = array_push(&tree->nodes, &tree->count, sizeof(void *), error);
    if (!added)
        return false;
    *added = converter->scene->mRootNode;
    output_add(converter, "nodes", matrix_node((*added)->mTransformation));
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct aiNode *node = tree->nodes[i];
        json_object_set_new_nocheck(converter->node_indices, node->mName.data, json_integer(i));
        for (unsigned c = 0; c < node->mNumChildren; c++) {
            if (!(added = array_push(&tree->nodes, &tree->count, sizeof(void *), error)) ||
                !limit_check(tree->count, LIMIT_NODES, "or more nodes", error))
                return false;
            *added = node->mChildren[c];
            child_add(converter, i, matrix_node((*added)->mTransformation));
        }
    }
    return true;
}

static bool meshes_write(Converter *converter, const Tree *tree) {
    const struct aiScene *scene = converter->scene;
    uint32_t *skins = importer_scratch(converter->importer, scene->mNumMeshes, sizeof *skins);
    if (!skins)
        return false;
    for (unsigned m = 0; m < scene->mNumMeshes; m++)
        if (!convert_mesh(converter, scene->mMeshes[m], &skins[m]))
            return false;
    for (uint32_t i = 0; i < tree->count; i++)
        for (unsigned m = 0; m < tree->nodes[i]->mNumMeshes; m++) {
            unsigned mesh = tree->nodes[i]->mMeshes[m];
            json_t *holder = json_pack("{sI}", "mesh", (json_int_t)mesh);
            if (mesh < scene->mNumMeshes && skins[mesh] != NONE)
                json_object_set_new(holder, "skin", json_integer(skins[mesh]));
            child_add(converter, i, holder);
        }
    return true;
}

// glTF animates only nodes that have no matrix.
static void node_decompose(json_t *json, const struct aiNode *node) {
    struct aiVector3D s, t;
    struct aiQuaternion r;
    aiDecomposeMatrix(&node->mTransformation, &s, &r, &t);
    json_object_del(json, "matrix");
    json_object_set_new(json, "translation", output_floats((float[]){t.x, t.y, t.z}, 3));
    json_object_set_new(json, "rotation", output_floats((float[]){r.x, r.y, r.z, r.w}, 4));
    json_object_set_new(json, "scale", output_floats((float[]){s.x, s.y, s.z}, 3));
}

static bool channel_write(Converter *converter, const struct aiNodeAnim *channel, int part, double rate,
                          json_t *animation) {
    static const char *const paths[] = {"translation", "rotation", "scale"};
    size_t count =
        (unsigned[]){channel->mNumPositionKeys, channel->mNumRotationKeys, channel->mNumScalingKeys}[part];
    if (!count)
        return true;
    unsigned width = part == 1 ? 4 : 3;
    float *times = memory_new(count, 5 * sizeof(float), converter->importer->error);
    if (!times)
        return false;
    for (size_t k = 0; k < count; k++) {
        float *value = times + count + k * width;
        if (part == 1) {
            const struct aiQuatKey *key = &channel->mRotationKeys[k];
            times[k] = (float)(key->mTime / rate);
            memcpy(value, (float[]){key->mValue.x, key->mValue.y, key->mValue.z, key->mValue.w},
                   4 * sizeof(float));
        } else {
            const struct aiVectorKey *key = &(part ? channel->mScalingKeys : channel->mPositionKeys)[k];
            times[k] = (float)(key->mTime / rate);
            memcpy(value, &key->mValue, 3 * sizeof(float));
        }
    }
    json_t *samplers = json_object_get(animation, "samplers");
    json_array_append_new(json_object_get(animation, "channels"),
                          json_pack("{si s{sO ss}}", "sampler", (int)json_array_size(samplers), "target",
                                    "node", json_object_get(converter->node_indices, channel->mNodeName.data),
                                    "path", paths[part]));
    json_t *input = output_accessor(converter, times, count, 1);
    json_array_append_new(samplers, json_pack("{so so}", "input", input, "output",
                                              output_accessor(converter, times + count, count, width)));
    free(times);
    return true;
}

static bool animation_write(Converter *converter, const Tree *tree, const struct aiAnimation *animation) {
    json_t *json =
        json_pack("{so s[] s[]}", "name", output_name(animation->mName.data), "channels", "samplers");
    output_add(converter, "animations", json);
    double rate = animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond : 25;
    for (unsigned c = 0; c < animation->mNumChannels; c++) {
        const json_t *node =
            json_object_get(converter->node_indices, animation->mChannels[c]->mNodeName.data);
        size_t index = (size_t)json_integer_value(node);
        if (node)
            node_decompose(node_json(converter, index), tree->nodes[index]);
        for (int part = 0; node && part < 3; part++)
            if (!channel_write(converter, animation->mChannels[c], part, rate, json))
                return false;
    }
    return true;
}

static double metadata_number(const struct aiMetadata *metadata, const char *key, double fallback) {
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &metadata->mValues[i];
        if (strcmp(metadata->mKeys[i].data, key) == 0)
            return entry->mType == AI_INT32    ? *(const int32_t *)entry->mData
                   : entry->mType == AI_FLOAT  ? *(const float *)entry->mData
                   : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                               : fallback;
    }
    return fallback;
}

// A node above the root that brings the file's axes and units to glTF's. Assimp does that itself for DAE, and
// its later versions for FBX, whose root is otherwise the identity.
static void frame_write(Converter *converter) {
    const struct aiScene *scene = converter->scene;
    bool z_up = converter->format == FORMAT_3MF;
    float scale = 1;
    if (converter->format == FORMAT_FBX) {
        bool untouched = aiMatrix4IsIdentity(&scene->mRootNode->mTransformation);
        double centimetres = untouched ? metadata_number(scene->mMetaData, "UnitScaleFactor", 1) : 1;
        z_up = untouched && metadata_number(scene->mMetaData, "UpAxis", 1) == 2;
        scale = 0.01f * (float)(centimetres > 0 ? centimetres : 1);
    }
    json_t *frame = json_pack("{so so s[i]}", "scale", output_floats((float[]){scale, scale, scale}, 3),
                              "rotation", output_floats((float[]){z_up ? -1 : 0, 0, 0, 1}, 4), "children", 0);
    output_add(converter, "scenes", json_pack("{s[I]}", "nodes", output_add(converter, "nodes", frame)));
}

bool convert_scene(Converter *converter) {
    Tree tree = {0};
    converter->root = json_pack("{s{ss} s[{}]}", "asset", "version", "2.0", "buffers");
    converter->node_indices = json_object();
    bool ok = tree_write(converter, &tree) && meshes_write(converter, &tree);
    for (unsigned a = 0; ok && a < converter->scene->mNumAnimations; a++)
        ok = animation_write(converter, &tree, converter->scene->mAnimations[a]);
    if (ok) {
        convert_materials(converter);
        frame_write(converter);
    }
    free(tree.nodes);
    return ok;
}
