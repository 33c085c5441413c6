// pinhole_update_bench SCENE [DEVICE]: times edits of the scene's last mesh and first material, and frames of
// its first animation, from the change until the device has it. Nothing is traced.
#include "base/memory.h"
#include "import/import.h"
#include "platform/clock.h"
#include "render/device_scene.h"
#include "scene/edit.h"
#include "scene/pose.h"

#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 21 };

typedef struct Bench {
    Scene scene;
    Compute *compute;
    DeviceScene *device_scene;
    uint32_t object;
} Bench;

typedef bool Change(Bench *bench, int step, Error *error);

static bool material_change(Bench *bench, int step, Error *error) {
    return scene_material_set(&bench->scene, 0, "roughness", &(float){0.5f + 0.01f * step}, 1, error);
}

static bool object_move(Bench *bench, int step, Error *error) {
    return scene_object_set(&bench->scene, bench->object, "translation", (float[]){0.01f * step, 0, 0}, 3,
                            error);
}

static bool object_hide(Bench *bench, int step, Error *error) {
    return scene_object_set(&bench->scene, bench->object, "visible", &(float){step % 2}, 1, error);
}

static bool animation_play(Bench *bench, int step, Error *error) {
    (void)error;
    scene_pose(&bench->scene, 0, bench->scene.animations->duration * step / REPEATS);
    return true;
}

static int times_compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool measure(Bench *bench, const char *title, Change *change, Error *error) {
    double times[1 + REPEATS];
    uint64_t bytes = 0;
    for (int step = 0; step <= REPEATS; step++) {
        double start = clock_seconds();
        bytes = device_scene_uploaded_bytes(bench->device_scene);
        if (!change(bench, step, error) || !device_scene_update(bench->device_scene, &bench->scene, error) ||
            !compute_finish(bench->compute, error))
            return false;
        times[step] = 1e3 * (clock_seconds() - start);
    }
    qsort(times + 1, REPEATS, sizeof *times, times_compare);
    printf("%-9s %9.3f ms the first time, then %8.3f ms (median) and %llu bytes\n", title, times[0],
           times[1 + REPEATS / 2],
           (unsigned long long)(device_scene_uploaded_bytes(bench->device_scene) - bytes));
    return true;
}

static bool run(Bench *bench, Error *error) {
    Scene *scene = &bench->scene;
    if (!scene->instance_count)
        return FAIL(error, "the scene has no meshes");
    return scene_object_find(scene, scene_instance_name(scene, scene->instance_count - 1), &bench->object,
                             error) &&
           (bench->device_scene = device_scene_build(scene, BVH_EFFORT_THOROUGH, error)) &&
           device_scene_upload(bench->device_scene, scene, bench->compute, error) &&
           measure(bench, "material", material_change, error) && measure(bench, "move", object_move, error) &&
           measure(bench, "hide", object_hide, error) &&
           (!scene->animation_count || measure(bench, "animation", animation_play, error));
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 3) {
        fprintf(stderr, "usage: %s SCENE [DEVICE]\n", argv[0]);
        return 2;
    }
    Error error;
    Bench bench = {0};
    DeviceList list = {0};
    const Device *device =
        device_list_create(&list, &error) ? device_list_choose(&list, argv[2], &error) : NULL;
    bool done = device && (bench.compute = compute_create(device, NULL, &error)) &&
                import_scene(argv[1], &(ImportOptions){0}, &bench.scene, &error) && run(&bench, &error);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    device_scene_destroy(&bench.device_scene);
    scene_free(&bench.scene);
    compute_destroy(&bench.compute);
    device_list_free(&list);
    return !done;
}
