// Instances' transforms, and their inverses for the device.
#include "render/device_scene_internal.h"

#include <string.h>

void primitive_corners(const Primitive *primitive, uint32_t triangle, const Instance *instance,
                       float corners[3][3]) {
    for (size_t corner = 0; corner < 3; corner++) {
        const float *position =
            primitive->positions + 3 * (size_t)primitive->indices[3 * (size_t)triangle + corner];
        if (instance)
            instance_place(instance, position, corners[corner]);
        else
            memcpy(corners[corner], position, sizeof corners[corner]);
    }
}

// In double precision, as scales from millimetres to kilometres overflow a float determinant.
static double cofactor(const Instance *instance, int row, int column) {
    const float *a = instance->transform[(row + 1) % 3], *b = instance->transform[(row + 2) % 3];
    return (double)a[(column + 1) % 3] * b[(column + 2) % 3] -
           (double)a[(column + 2) % 3] * b[(column + 1) % 3];
}

static double determinant(const Instance *instance) {
    const float *top = instance->transform[0];
    return top[0] * cofactor(instance, 0, 0) + top[1] * cofactor(instance, 0, 1) +
           top[2] * cofactor(instance, 0, 2);
}

bool instance_is_mirrored(const Instance *instance) {
    return determinant(instance) < 0.0;
}

static DeviceInstance device_instance_of(const Instance *instance) {
    DeviceInstance device_instance = {.root = EMPTY_LEAF, .mirrored = instance_is_mirrored(instance)};
    memcpy(device_instance.to_world, instance->transform, sizeof device_instance.to_world);
    double volume = determinant(instance);
    for (int row = 0; row < 3; row++) {
        double shift = 0.0;
        for (int column = 0; column < 3; column++) {
            device_instance.to_object[row][column] = (float)(cofactor(instance, column, row) / volume);
            shift -= (double)device_instance.to_object[row][column] * instance->transform[column][3];
        }
        device_instance.to_object[row][3] = (float)shift;
    }
    return device_instance;
}

bool device_scene_build_instances(DeviceScene *device_scene, const Scene *scene, Error *error) {
    DeviceInstance *device_instances = device_scene_array_new(
        device_scene, ARRAY_INSTANCES, (size_t)scene->instance_count + 1, sizeof *device_instances, error);
    if (!device_instances)
        return false;
    for (uint32_t i = 0; i < scene->instance_count; i++)
        device_instances[i] = device_instance_of(&scene->instances[i]);
    device_instances[scene->instance_count] =
        device_instance_of(&(Instance){.transform = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}});
    return true;
}
