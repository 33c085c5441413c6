// Builds small scenes. Each shape is a mesh with a material of its own, placed once; release with scene_free.
#pragma once

#include "scene/scene.h"

typedef struct Point {
    float x, y, z;
} Point;

// Double-sided and exactly Lambertian.
Material matte(float albedo);
Material glow(float radiance);
Material metal(float roughness);
Material plastic(float roughness);
Material glass(float ior, float roughness);
Material pane(float ior, float roughness);

// Zeroed indices and positions to fill in.
Primitive *add_mesh(Scene *scene, Material material, uint32_t vertices, uint32_t triangles);

// center +- u +- v, facing along u x v. Its UVs run from (0, 0) at center - u + v to (1, 1).
Primitive *add_quad(Scene *scene, Material material, Point center, Point u, Point v);

// A square that faces +Z.
Primitive *add_wall(Scene *scene, Material material, float z, float half_size);

Primitive *add_box(Scene *scene, Material material, Point min, Point max);

// With smooth normals, and twice as many segments around as rings.
Primitive *add_sphere(Scene *scene, Material material, Point center, float radius, uint32_t rings);

// Grey triangles that all lie in one place, and hide the origin from +Z.
void add_heap(Scene *scene, uint32_t triangles);

// Places the latest mesh once more, where it is.
Instance *add_instance(Scene *scene);

void add_light(Scene *scene, Light light);

// A repeating, linearly filtered RGBA8 texture.
TextureRef add_texture(Scene *scene, uint32_t width, uint32_t height, const uint8_t *rgba);

// An attribute array of `count` zeroed floats.
float *new_floats(size_t count);

// Something of every kernel feature but instancing, within 2 of the origin, to be seen from +Z.
Scene scene_of_everything(void);
