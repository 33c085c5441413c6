// After Mikkelsen, "Simulation of Wrinkled Surfaces Revisited" (2008): equal vertices of one handedness share
// the mean of their triangles' unit tangents, projected off the normal and weighted by the corner's angle.
#include "import/tangents.h"

#include "base/memory.h"
#include "import/vertices.h"

#include <cglm/cglm.h>
#include <stdlib.h>

uint32_t tangents_uv_set(const Material *material) {
    static const int slots[] = {SLOT_NORMAL, SLOT_ANISOTROPY, SLOT_CLEARCOAT_NORMAL};
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        if (material->textures[slots[i]].image != NONE)
            return material->textures[slots[i]].uv_set;
    return material->factors.anisotropy > 0 ? 0 : NONE;
}

// A vertex as the triangles of one handedness see it.
typedef struct Side {
    vec3 sum;
    uint32_t number; // of the vertex that it becomes, counted from 1
} Side;

typedef struct Builder {
    Primitive *primitive;
    const float *uvs;
    const uint32_t *twins;
    Side *sides;       // two a vertex: right-handed, then mirrored
    uint32_t *sources; // of the new vertices
    uint32_t count;
} Builder;

static bool unit_make(vec3 v) {
    double length = sqrt((double)v[0] * v[0] + (double)v[1] * v[1] + (double)v[2] * v[2]);
    if (!(length > 0 && isfinite(length)))
        return false;
    for (int i = 0; i < 3; i++)
        v[i] = (float)(v[i] / length);
    return true;
}

static void triangle_add(Builder *builder, uint32_t index[3]) {
    const Primitive *primitive = builder->primitive;
    vec3 edges[3], tangent, bitangent;
    for (int i = 0; i < 3; i++)
        glm_vec3_sub(primitive->positions + 3 * (size_t)index[(i + 1) % 3],
                     primitive->positions + 3 * (size_t)index[i], edges[i]);
    const float *a = builder->uvs + 2 * (size_t)index[0], *b = builder->uvs + 2 * (size_t)index[1],
                *c = builder->uvs + 2 * (size_t)index[2];
    float u1 = b[0] - a[0], v1 = b[1] - a[1], u2 = c[0] - a[0], v2 = c[1] - a[1];
    float area = u1 * v2 - u2 * v1, sign = copysignf(1, area);
    for (int i = 0; i < 3; i++) {
        tangent[i] = sign * (v2 * edges[0][i] + v1 * edges[2][i]);
        bitangent[i] = sign * (u2 * edges[0][i] + u1 * edges[2][i]); // towards falling v: up in the picture
    }
    bool usable = area != 0 && unit_make(tangent) && unit_make(bitangent) && unit_make(edges[0]) &&
                  unit_make(edges[1]) && unit_make(edges[2]);
    for (int i = 0; i < 3; i++) {
        uint32_t twin = builder->twins[index[i]];
        vec3 normal, across, projected;
        glm_vec3_normalize_to(primitive->normals + 3 * (size_t)twin, normal);
        glm_vec3_cross(normal, tangent, across);
        glm_vec3_cross(across, normal, projected);
        size_t side = 2 * (size_t)twin + (usable && glm_vec3_dot(across, bitangent) < 0);
        if (usable && unit_make(projected)) {
            float angle = acosf(glm_clamp(-glm_vec3_dot(edges[i], edges[(i + 2) % 3]), -1, 1));
            glm_vec3_muladds(projected, angle, builder->sides[side].sum);
        }
        size_t own = 2 * (size_t)index[i] + side % 2;
        if (!builder->sides[own].number) {
            builder->sources[builder->count++] = index[i];
            builder->sides[own].number = builder->count;
        }
        index[i] = builder->sides[own].number - 1;
    }
}

static void tangents_write(const Builder *builder, size_t former_count) {
    const Primitive *primitive = builder->primitive;
    for (size_t own = 0; own < 2 * former_count; own++) {
        if (!builder->sides[own].number)
            continue;
        size_t vertex = builder->sides[own].number - 1;
        float *tangent = primitive->tangents + 4 * vertex, *normal = primitive->normals + 3 * vertex;
        glm_vec3_copy(builder->sides[2 * (size_t)builder->twins[own / 2] + own % 2].sum, tangent);
        if (!unit_make(tangent)) { // the UVs give no direction
            glm_vec3_cross(normal, fabsf(normal[0]) < 0.5f ? GLM_XUP : GLM_YUP, tangent);
            unit_make(tangent);
        }
        tangent[3] = own % 2 ? -1 : 1;
    }
}

bool tangents_generate(Primitive *primitive, Deformer *deformer, uint32_t uv_set, Error *error) {
    size_t count = primitive->vertex_count;
    uint32_t *twins = vertices_find_twins(primitive, error);
    Builder builder = {.primitive = primitive, .uvs = primitive->uvs[uv_set], .twins = twins};
    bool ok = twins && (builder.sides = memory_new(2 * count, sizeof(Side), error)) &&
              (builder.sources = memory_new(2 * count, sizeof(uint32_t), error));
    for (size_t t = 0; ok && t < primitive->triangle_count; t++)
        triangle_add(&builder, primitive->indices + 3 * t);
    ok = ok && vertices_gather(primitive, deformer, builder.sources, builder.count, error) &&
         (primitive->tangents = memory_new(builder.count, 4 * sizeof(float), error));
    if (ok)
        tangents_write(&builder, count);
    free(builder.sources);
    free(builder.sides);
    free(twins);
    return ok;
}
