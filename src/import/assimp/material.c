// Phong-style materials as glTF's. docs/formats.md states the rules.
#include "import/assimp/reader.h"

#include "base/memory.h"
#include "image/color.h"
#include "import/locate.h"
#include "import/textures.h"

#include <assimp/material.h>
#include <math.h>
#include <string.h>

typedef struct Color {
    float rgba[4];
} Color;

// A material under construction.
typedef struct Draft {
    MaterialTable *table;
    const struct aiMaterial *source;
    Material *material;
    MaterialFactors *factors;
    Color base;
    unsigned missing; // a bit for each slot whose texture cannot be had
    bool failed;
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

// Whether the scene file itself holds a picture of that name.
static bool embedded_texture_find(const MaterialTable *table, const char *path, Source *source) {
    for (unsigned i = 0; i < table->source->mNumTextures; i++) {
        const struct aiTexture *texture = table->source->mTextures[i];
        char number[16];
        snprintf(number, sizeof number, "*%u", i);
        const char *name = path + (table->format == FORMAT_3MF && *path == '*');
        bool is_encoded = !texture->mHeight; // mWidth then counts bytes
        if (is_encoded && (strcmp(path, number) == 0 || strcmp(name, texture->mFilename.data) == 0)) {
            *source = (Source){.data = (const uint8_t *)texture->pcData, .size = texture->mWidth};
            return true;
        }
    }
    return false;
}

// Sets *index to a pending image, or to NONE after a warning.
static bool image_use(MaterialTable *table, const char *path, uint32_t *index) {
    Importer *importer = table->importer;
    uint32_t count = table->texture_names.count;
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(table->texture_names.names[i], path) == 0) {
            *index = table->images[i];
            return true;
        }
    uint32_t *known = ARRAY_PUSH(table->images, count, importer->error);
    if (!known || !name_list_add(&table->texture_names, path, importer->error))
        return false;
    *index = *known = NONE;
    Source source;
    if (!embedded_texture_find(table, path, &source) &&
        !locate_file(importer, path, true, &source, importer->error))
        return importer_tolerate(importer, "texture", importer->error);
    PendingImage *image = ARRAY_PUSH(importer->images, importer->image_count, importer->error);
    if (!image)
        return false;
    snprintf(image->label, sizeof image->label, "%.150s", path);
    image->source = source;
    *index = *known = importer->image_count - 1;
    return true;
}

static enum TextureWrap wrap_convert(float mode) {
    return mode == aiTextureMapMode_Clamp    ? WRAP_CLAMP
           : mode == aiTextureMapMode_Mirror ? WRAP_MIRROR
                                             : WRAP_REPEAT;
}

// Fills a slot with the texture of that type, and returns whether the material names one.
static bool texture_set(Draft *draft, enum TextureSlot slot, enum aiTextureType type) {
    struct aiString path = texture_path(draft, type);
    if (!path.length || draft->failed)
        return false;
    TextureRef *texture = &draft->material->textures[slot];
    float uv_set = number_get(draft, AI_MATKEY_UVWSRC(type, 0), 0);
    if (uv_set < 0 || uv_set >= MAX_UV_SETS)
        importer_warn(draft->table->importer, "texture %s is left out: only UV sets 0 to %d are supported",
                      path.data, MAX_UV_SETS - 1);
    else
        draft->failed = !image_use(draft->table, path.data, &texture->image);
    if (texture->image == NONE) {
        draft->missing |= 1u << slot;
        return true;
    }
    texture->uv_set = (uint32_t)uv_set;
    texture->wrap_u = wrap_convert(number_get(draft, AI_MATKEY_MAPPINGMODE_U(type, 0), 0));
    texture->wrap_v = wrap_convert(number_get(draft, AI_MATKEY_MAPPINGMODE_V(type, 0), 0));
    float move[4] = {0, 0, 1, 1}; // offset and scale, with v upwards
    aiGetMaterialFloatArray(draft->source, AI_MATKEY_UVTRANSFORM(type, 0), move, &(unsigned){4});
    memcpy(texture->transform, (float[2][3]){{move[2], 0, move[0]}, {0, move[3], 1 - move[3] - move[1]}},
           sizeof texture->transform);
    return true;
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
    draft->factors->roughness = 0;
    draft->factors->ior = ior > 1 ? ior : 1.5f;
    draft->factors->transmission = 1;
    draft->factors->flags |= solid ? MATERIAL_SOLID : 0;
}

static void surface_describe(Draft *draft, bool textured) {
    AssimpFormat format = draft->table->format;
    Color specular = color_get(draft, AI_MATKEY_COLOR_SPECULAR, BLACK);
    float illum = number_get(draft, "$mat.illum", 0, 0, 2), ior = number_get(draft, AI_MATKEY_REFRACTI, 1);
    float opacity = number_get(draft, AI_MATKEY_OPACITY, 1),
          shininess = number_get(draft, AI_MATKEY_SHININESS, 0);
    // Blender's mapping. In FBX and DAE an opacity of 0 is an exporter's inverted 1.
    draft->factors->roughness =
        1 - sqrtf(fminf(fmaxf(shininess, 0) / (format == FORMAT_OBJ ? 1000 : 100), 1));
    draft->base.rgba[3] = opacity > 0 || format == FORMAT_OBJ ? opacity : 1;
    // Maya writes illum 4 for every material, and Blender 9 for every one with alpha.
    bool plain = !textured && !texture_path(draft, aiTextureType_OPACITY).length;
    if (illum == 6 || illum == 7 ||
        (plain && ((illum == 4 && ior > 1) || ((illum == 4 || illum == 9) && opacity < 1)))) {
        glass_make(draft, ior, illum == 6 || illum == 7 || ior > 1);
    } else if ((illum == 3 || illum == 5 || illum == 8) && color_peak(specular) > 0 &&
               color_peak(specular) >= color_peak(draft->base)) {
        memcpy(draft->base.rgba, specular.rgba, 3 * sizeof(float));
        draft->factors->metallic = 1, draft->factors->roughness = 0;
    } else {
        float roughness = number_get(draft, AI_MATKEY_ROUGHNESS_FACTOR, 0);
        bool physical = format == FORMAT_OBJ && roughness > 0;
        draft->factors->roughness = physical ? roughness : draft->factors->roughness;
        draft->factors->metallic = number_get(draft, AI_MATKEY_METALLIC_FACTOR, 0);
        draft->factors->specular = physical ? 1 : fminf(2 * color_peak(specular), 1);
        if (ior > 1)
            draft->factors->ior = ior;
    }
}

static void maps_describe(Draft *draft) {
    if (!texture_set(draft, SLOT_NORMAL, aiTextureType_NORMALS))
        texture_set(draft, SLOT_NORMAL, aiTextureType_HEIGHT);
    if (draft->factors->metallic == 0 &&
        texture_set(draft, SLOT_METALLIC_ROUGHNESS, aiTextureType_DIFFUSE_ROUGHNESS))
        draft->factors->roughness = 1;
    Color emissive = color_get(draft, AI_MATKEY_COLOR_EMISSIVE, BLACK);
    if (texture_set(draft, SLOT_EMISSIVE, aiTextureType_EMISSIVE) && color_peak(emissive) == 0)
        emissive = WHITE;
    memcpy(draft->factors->emissive, emissive.rgba, sizeof draft->factors->emissive);
    struct aiString opacity = texture_path(draft, aiTextureType_OPACITY),
                    diffuse = texture_path(draft, aiTextureType_DIFFUSE);
    if (opacity.length && strcmp(opacity.data, diffuse.data) != 0) // the same file means its alpha channel
        texture_set(draft, SLOT_OPACITY, aiTextureType_OPACITY);
    if (opacity.length || draft->base.rgba[3] < 1)
        draft->factors->flags |= MATERIAL_ALPHA_BLEND;
}

static void material_describe(Draft *draft, unsigned index, bool is_default) {
    AssimpFormat format = draft->table->format;
    bool textured = texture_set(draft, SLOT_BASE_COLOR, aiTextureType_DIFFUSE) ||
                    texture_set(draft, SLOT_BASE_COLOR, aiTextureType_BASE_COLOR);
    if (is_default || format == FORMAT_PLY || format == FORMAT_STL) {
        bool colored = textured || has_vertex_colors(draft->table->source, index);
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

uint32_t assimp_material_use(MaterialTable *table, unsigned index) {
    Scene *scene = table->importer->scene;
    Error *error = table->importer->error;
    if (index >= table->source->mNumMaterials) {
        error_set(error, "a mesh uses material %u of %u", index, table->source->mNumMaterials);
        return NONE;
    }
    if (table->materials[index])
        return table->materials[index] - 1;
    Material *material = ARRAY_PUSH(scene->materials, scene->material_count, error);
    if (!material)
        return NONE;
    *material = material_default();
    MaterialFactors *factors = &material->factors;
    factors->flags = MATERIAL_DOUBLE_SIDED;
    factors->metallic = 0;
    factors->roughness = 0.5f;
    Draft draft = {
        .table = table, .source = table->source->mMaterials[index], .material = material, .factors = factors};
    struct aiString name = {0};
    aiGetMaterialString(draft.source, AI_MATKEY_NAME, &name);
    material_describe(&draft, index, strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0);
    memcpy(factors->base_color, draft.base.rgba, sizeof factors->base_color);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (draft.missing >> slot & 1)
            texture_make_neutral(material, slot);
    if (draft.failed || !assimp_name(name.data, &material->name, error))
        return NONE;
    table->materials[index] = scene->material_count;
    return scene->material_count - 1;
}
