// All that kernels read of the world, the environment and the view.
#ifndef LIB_SCENE_CL
#define LIB_SCENE_CL

#include "lib/math.cl"
#include "shared/features.h"
#include "shared/frame.h"
#include "shared/lights.h"
#include "shared/shading.h"
#include "shared/watchdog.h"

typedef struct Scene {
    global const BvhNode *nodes;
    global const Triangle *triangles;
    global const DeviceInstance *instances;
    global const Part *parts;
    global const uint *attributes;
    global const DeviceMaterial *materials;
    global const TextureBinding *bindings;
    global const uint *texels;
    global const PunctualLight *punctual_lights;
    global const Emitter *emitters;
    global const LightNode *light_nodes;
    global const uint *trails;
    global const float4 *environment_texels;
    global const uint *environment_tables;
    global const float4 *albedo_tables;
    global Watchdog *watchdog;
    Frame frame;
} Scene;

// The first parameters of every kernel that needs a Scene; scene_arguments.c sets them in this order.
#define SCENE_PARAMETERS                                                                                     \
    global const BvhNode *restrict nodes, global const Triangle *restrict triangles,                         \
        global const DeviceInstance *restrict instances, global const Part *restrict parts,                  \
        global const uint *restrict attributes, global const DeviceMaterial *restrict materials,             \
        global const TextureBinding *restrict bindings, global const uint *restrict texels,                  \
        global const PunctualLight *restrict punctual_lights, global const Emitter *restrict emitters,       \
        global const LightNode *restrict light_nodes, global const uint *restrict trails,                    \
        global const float4 *restrict environment_texels, global const uint *restrict environment_tables,    \
        global const float4 *restrict albedo_tables, global Watchdog *restrict watchdog, Frame frame

#define SCENE_FROM_PARAMETERS                                                                                \
    {                                                                                                        \
        nodes, triangles, instances, parts, attributes, materials, bindings, texels, punctual_lights,        \
            emitters, light_nodes, trails, environment_texels, environment_tables, albedo_tables, watchdog,  \
            frame                                                                                            \
    }

typedef struct Ray {
    float3 origin, direction;
} Ray;

// `rows` is a DeviceInstance's to_world or to_object.
INLINE float3 transform_vector(global const float (*rows)[4], float3 v) {
    return (float3)(dot(ROW(rows, 0).xyz, v), dot(ROW(rows, 1).xyz, v), dot(ROW(rows, 2).xyz, v));
}

INLINE float3 transform_translation(global const float (*rows)[4]) {
    return (float3)(ROW(rows, 0).w, ROW(rows, 1).w, ROW(rows, 2).w);
}

INLINE float3 transform_point(global const float (*rows)[4], float3 p) {
    return transform_vector(rows, p) + transform_translation(rows);
}

// Not of unit length.
INLINE float3 transform_normal(global const DeviceInstance *instance, float3 n) {
    return n.x * ROW(instance->to_object, 0).xyz + n.y * ROW(instance->to_object, 1).xyz +
           n.z * ROW(instance->to_object, 2).xyz;
}

#endif
