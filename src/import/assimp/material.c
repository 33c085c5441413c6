// Phong-style materials as glTF's. docs/formats.md states the rules.
#include "image/color.h"
#include "import/assimp/convert.h"

#include <assimp/material.h>
#include <math.h>
#include <string.h>

typedef struct Color {
    float rgba[4];
} Color;

// A material under construction.
typedef struct Draft {
    Converter *converter;
    const struct aiMaterial *source;
    json_t *json, *core, *extensions;
    json_t *images; // indices by path, over all materials
    Color base;
    float metallic, roughness;
} Draft;

static const Color WHITE = {{1, 1, 1, 1}}, BLACK = {{0, 0, 0, 1}};

static float number_get(const Draft *draft, const char *key, unsigned type, unsigned index, float fallback) {
    float value;
    bool found =
        aiGetMaterialFloatArray(draft->source, key, type, index, &value, &(unsigned){1}) == AI_SUCCESS;
    return found && isfinite(value) ? value : fallback;
}

static Color color_get(const Draft *draft, const char *key, unsigned type, unsigned index, Color fallback) {
    aiGetMaterialFloatArray(draft->source, key, type, index, fallback.rgba, &(unsigned){3});
    return fallback;
}

static float color_peak(Color color) {
    return fmaxf(color.rgba[0], fmaxf(color.rgba[1], color.rgba[2]));
}

// Empty if the material has no such texture.
static struct aiString texture_path(const Draft *draft, enum aiTextureType type) {
    struct aiString path = {0};
    aiGetMaterialString(draft->source, AI_MATKEY_TEXTURE(type, 0), &path);
    return path;
}

// Escapes a name that is not UTF-8, so that its bytes survive JSON.
static json_t *uri_json(const struct aiString *path) {
    json_t *uri = json_string(path->data);
    char escaped[3 * sizeof path->data + 1] = "";
    for (size_t i = 0; !uri && path->data[i]; i++)
        snprintf(escaped + 3 * i, 4, "%%%02x", (unsigned char)path->data[i]);
    return uri ? uri : json_string(escaped);
}

static json_t *image_json(Converter *converter, const struct aiString *path) {
    for (unsigned i = 0; i < converter->scene->mNumTextures; i++) {
        const struct aiTexture *texture = converter->scene->mTextures[i];
        char number[16];
        snprintf(number, sizeof number, "*%u", i);
        const char *name = path->data + (converter->format == FORMAT_3MF && *path->data == '*');
        bool is_encoded = !texture->mHeight; // mWidth then counts bytes
        if (is_encoded && (strcmp(path->data, number) == 0 || strcmp(name, texture->mFilename.data) == 0))
            return json_pack("{sI so}", "bufferView",
                             output_view(converter, texture->pcData, texture->mWidth), "name",
                             output_name(path->data));
    }
    return json_pack("{so}", "uri", uri_json(path));
}

static int wrap_code(float mode) {
    return mode == aiTextureMapMode_Clamp ? 33071 : mode == aiTextureMapMode_Mirror ? 33648 : 10497;
}

// Sets a member to the texture of that type, and returns whether there is one.
static bool texture_set(Draft *draft, json_t *owner, const char *key, enum aiTextureType type) {
    Converter *converter = draft->converter;
    struct aiString path = texture_path(draft, type);
    if (!path.length)
        return false;
    if (!json_object_get(draft->images, path.data))
        json_object_set_new_nocheck(
            draft->images, path.data,
            json_integer(output_add(converter, "images", image_json(converter, &path))));
    json_t *sampler =
        json_pack("{si si}", "wrapS", wrap_code(number_get(draft, AI_MATKEY_MAPPINGMODE_U(type, 0), 0)),
                  "wrapT", wrap_code(number_get(draft, AI_MATKEY_MAPPINGMODE_V(type, 0), 0)));
    json_t *texture = json_pack("{sO sI}", "source", json_object_get(draft->images, path.data), "sampler",
                                output_add(converter, "samplers", sampler));
    float move[4] = {0, 0, 1, 1}; // offset and scale, with v upwards
    aiGetMaterialFloatArray(draft->source, AI_MATKEY_UVTRANSFORM(type, 0), move, &(unsigned){4});
    move[1] = 1 - move[3] - move[1];
    json_object_set_new(owner, key,
                        json_pack("{sI sf s{s{so so}}}", "index", output_add(converter, "textures", texture),
                                  "texCoord", number_get(draft, AI_MATKEY_UVWSRC(type, 0), 0), "extensions",
                                  "KHR_texture_transform", "offset", output_floats(move, 2), "scale",
                                  output_floats(move + 2, 2)));
    return true;
}

static void extension_set(Draft *draft, const char *name, const char *key, float value) {
    json_object_set_new(draft->extensions, name, json_pack("{sf}", key, value));
}

static bool has_vertex_colors(const struct aiScene *scene, unsigned material) {
    for (unsigned m = 0; m < scene->mNumMeshes; m++)
        if (scene->mMeshes[m]->mMaterialIndex == material && scene->mMeshes[m]->mColors[0])
            return true;
    return false;
}

static void glass_make(Draft *draft, float ior, bool solid) {
    Color tint = color_get(draft, AI_MATKEY_COLOR_TRANSPARENT, WHITE);
    float peak = color_peak(tint); // exporters disagree on whether Tf is what passes or what is stopped
    for (int i = 0; i < 4; i++)
        draft->base.rgba[i] = i < 3 && peak > 0 ? tint.rgba[i] / peak : 1;
    draft->roughness = 0;
    extension_set(draft, "KHR_materials_ior", "ior", ior > 1 ? ior : 1.5f);
    extension_set(draft, "KHR_materials_transmission", "transmissionFactor", 1);
    extension_set(draft, "KHR_materials_volume", "thicknessFactor", solid);
}

static void surface_describe(Draft *draft, bool textured) {
    AssimpFormat format = draft->converter->format;
    Color specular = color_get(draft, AI_MATKEY_COLOR_SPECULAR, BLACK);
    float illum = number_get(draft, "$mat.illum", 0, 0, 2), ior = number_get(draft, AI_MATKEY_REFRACTI, 1);
    float opacity = number_get(draft, AI_MATKEY_OPACITY, 1),
          shininess = number_get(draft, AI_MATKEY_SHININESS, 0);
    // Blender's mapping. In FBX and DAE an opacity of 0 is an exporter's inverted 1.
    draft->roughness = 1 - sqrtf(fminf(fmaxf(shininess, 0) / (format == FORMAT_OBJ ? 1000 : 100), 1));
    draft->base.rgba[3] = opacity > 0 || format == FORMAT_OBJ ? opacity : 1;
    // Maya writes illum 4 for every material, and Blender 9 for every one with alpha.
    bool plain = !textured && !texture_path(draft, aiTextureType_OPACITY).length;
    if (illum == 6 || illum == 7 ||
        (plain && ((illum == 4 && ior > 1) || ((illum == 4 || illum == 9) && opacity < 1)))) {
        glass_make(draft, ior, illum == 6 || illum == 7 || ior > 1);
    } else if ((illum == 3 || illum == 5 || illum == 8) && color_peak(specular) > 0 &&
               color_peak(specular) >= color_peak(draft->base)) {
        memcpy(draft->base.rgba, specular.rgba, 3 * sizeof(float));
        draft->metallic = 1, draft->roughness = 0;
    } else {
        float roughness = number_get(draft, AI_MATKEY_ROUGHNESS_FACTOR, 0);
        bool physical = format == FORMAT_OBJ && roughness > 0;
        draft->roughness = physical ? roughness : draft->roughness;
        draft->metallic = number_get(draft, AI_MATKEY_METALLIC_FACTOR, 0);
        extension_set(draft, "KHR_materials_specular", "specularFactor",
                      physical ? 1 : fminf(2 * color_peak(specular), 1));
        if (ior > 1)
            extension_set(draft, "KHR_materials_ior", "ior", ior);
    }
}

static void maps_describe(Draft *draft) {
    if (!texture_set(draft, draft->json, "normalTexture", aiTextureType_NORMALS))
        texture_set(draft, draft->json, "normalTexture", aiTextureType_HEIGHT);
    if (draft->metallic == 0 &&
        texture_set(draft, draft->core, "metallicRoughnessTexture", aiTextureType_DIFFUSE_ROUGHNESS))
        draft->roughness = 1;
    Color emissive = color_get(draft, AI_MATKEY_COLOR_EMISSIVE, BLACK);
    if (texture_set(draft, draft->json, "emissiveTexture", aiTextureType_EMISSIVE) &&
        color_peak(emissive) == 0)
        emissive = WHITE;
    json_object_set_new(draft->json, "emissiveFactor", output_floats(emissive.rgba, 3));
    struct aiString opacity = texture_path(draft, aiTextureType_OPACITY),
                    diffuse = texture_path(draft, aiTextureType_DIFFUSE);
    if (opacity.length && strcmp(opacity.data, diffuse.data) != 0) { // the same file means its alpha channel
        json_t *extension = json_object();
        texture_set(draft, extension, "opacityTexture", aiTextureType_OPACITY);
        json_object_set_new(draft->extensions, "PINHOLE_materials_opacity", extension);
    }
    if (opacity.length || draft->base.rgba[3] < 1)
        json_object_set_new(draft->json, "alphaMode", json_string("BLEND"));
}

static void material_describe(Draft *draft, unsigned index, bool is_default) {
    AssimpFormat format = draft->converter->format;
    bool textured = texture_set(draft, draft->core, "baseColorTexture", aiTextureType_DIFFUSE) ||
                    texture_set(draft, draft->core, "baseColorTexture", aiTextureType_BASE_COLOR);
    if (is_default || format == FORMAT_PLY || format == FORMAT_STL) {
        bool colored = textured || has_vertex_colors(draft->converter->scene, index);
        draft->base = colored ? WHITE : (Color){{0.6f, 0.6f, 0.6f, 1}};
        return;
    }
    draft->base = color_get(draft, AI_MATKEY_COLOR_DIFFUSE, WHITE);
    float peak = color_peak(draft->base);
    if (textured && (format != FORMAT_OBJ || peak == 0 || peak == 0.6f)) // Assimp's value for an absent Kd
        draft->base = WHITE;
    if (format == FORMAT_3MF) {
        for (int i = 0; i < 3; i++)
            draft->base.rgba[i] = color_from_srgb(draft->base.rgba[i]);
        return;
    }
    surface_describe(draft, textured);
    maps_describe(draft);
}

void convert_materials(Converter *converter) {
    json_t *images = json_object();
    for (unsigned i = 0; i < converter->scene->mNumMaterials; i++) {
        struct aiString name = {0};
        Draft draft = {
            converter, converter->scene->mMaterials[i], NULL, json_object(), json_object(), images, WHITE, 0,
            0.5f};
        aiGetMaterialString(draft.source, AI_MATKEY_NAME, &name);
        draft.json = json_pack("{so sb so so}", "name", output_name(name.data), "doubleSided", true,
                               "pbrMetallicRoughness", draft.core, "extensions", draft.extensions);
        material_describe(&draft, i, strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0);
        json_object_set_new(draft.core, "baseColorFactor", output_floats(draft.base.rgba, 4));
        json_object_set_new(draft.core, "metallicFactor", json_real(draft.metallic));
        json_object_set_new(draft.core, "roughnessFactor", json_real(draft.roughness));
        output_add(converter, "materials", draft.json);
    }
}
