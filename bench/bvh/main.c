// pinhole_bvh_bench SCENE: builds one BVH over the scene at each effort, and counts the work of diffuse paths
// from its first camera.
#include "base/log.h"
#include "base/memory.h"
#include "import/import.h"
#include "platform/clock.h"
#include "walk.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PATHS = 50000, BOUNCES = 5 };
enum RayKind { CAMERA, BOUNCE, SHADOW, RAY_KINDS };

static vec3s vector(const float values[3]) {
    return (vec3s){{values[0], values[1], values[2]}};
}

static vec3s *add_primitive(const Primitive *primitive, const Instance *instance, vec3s *corner) {
    for (size_t i = 0; i < (size_t)3 * primitive->triangle_count; i++, corner++) {
        vec3s point = vector(primitive->positions + (size_t)3 * primitive->indices[i]);
        for (int row = 0; row < 3; row++)
            corner->raw[row] =
                glms_vec3_dot(vector(instance->transform[row]), point) + instance->transform[row][3];
    }
    return corner;
}

static vec3s *flatten(const Scene *scene, Error *error) {
    vec3s *corners = memory_new(scene_triangle_count(scene), 3 * sizeof(vec3s), error), *end = corners;
    for (uint32_t i = 0; corners && i < scene->instance_count; i++) {
        const Mesh *mesh = &scene->meshes[scene->instances[i].mesh];
        for (uint32_t j = 0; !scene->instances[i].hidden && j < mesh->primitive_count; j++)
            end = add_primitive(&mesh->primitives[j], &scene->instances[i], end);
    }
    return corners;
}

static float random_signed(void) {
    return (float)(2 * drand48() - 1);
}

static vec3s random_direction(void) {
    float y = random_signed(), angle = GLM_PIf * random_signed(), radius = sqrtf(1 - y * y);
    return (vec3s){{radius * cosf(angle), y, radius * sinf(angle)}};
}

static Walk camera_ray(const Camera *camera) {
    vec3s right, up, forward;
    camera_basis(camera, right.raw, up.raw, forward.raw);
    float reach = tanf(glm_rad(camera->fov) / 2);
    forward = glms_vec3_muladds(up, reach * random_signed(), forward);
    forward = glms_vec3_muladds(right, reach * 16 / 9 * random_signed(), forward);
    return (Walk){vector(camera->eye), glms_vec3_normalize(forward), INFINITY, NONE};
}

// Each hit sends a shadow ray to a random point of the sky.
static void follow_path(const Bvh *bvh, const vec3s *corners, Walk ray, WalkCounts counts[RAY_KINDS]) {
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        walk_tree(bvh, corners, false, &ray, &counts[bounce ? BOUNCE : CAMERA]);
        if (ray.triangle == NONE)
            return;
        const vec3s *own = corners + (size_t)3 * ray.triangle;
        vec3s normal = glms_vec3_crossn(glms_vec3_sub(own[1], own[0]), glms_vec3_sub(own[2], own[0]));
        if (glms_vec3_dot(normal, ray.direction) > 0)
            normal = glms_vec3_negate(normal);
        vec3s point =
            glms_vec3_muladds(normal, 1e-4f, glms_vec3_muladds(ray.direction, ray.distance, ray.origin));
        Walk shadow = {point, random_direction(), INFINITY, NONE};
        shadow.direction.y = fabsf(shadow.direction.y);
        if (glms_vec3_dot(normal, shadow.direction) > 0)
            walk_tree(bvh, corners, true, &shadow, &counts[SHADOW]);
        ray = (Walk){point, glms_vec3_normalize(glms_vec3_add(normal, random_direction())), INFINITY, NONE};
    }
}

static bool measure(const Scene *scene, const vec3s *corners, BvhEffort effort, Error *error) {
    size_t count = scene_triangle_count(scene);
    double start = clock_seconds();
    clock_t cpu_start = clock();
    Bvh bvh;
    if (!bvh_build_triangles(corners->raw, count, effort, &bvh, error))
        return false;
    if (!bvh.node_count)
        return FAIL(error, "the scene has no triangles");
    printf("%s: %.3f s (%.2f s of CPU), %.2f items and %.1f bytes of nodes a triangle\n",
           effort == BVH_EFFORT_QUICK ? "quick" : "thorough", clock_seconds() - start,
           (double)(clock() - cpu_start) / CLOCKS_PER_SEC, (double)bvh.item_count / count,
           (double)sizeof(BvhNode) * bvh.node_count / count);
    WalkCounts counts[RAY_KINDS] = {{0}};
    srand48(1);
    for (int i = 0; i < PATHS; i++)
        follow_path(&bvh, corners, camera_ray(&scene->cameras[0].camera), counts);
    const char *names[RAY_KINDS] = {"camera", "bounce", "shadow"};
    for (int kind = 0; kind < RAY_KINDS; kind++)
        printf("  %s ray: %5.2f nodes, %5.2f triangles\n", names[kind],
               (double)counts[kind].nodes / counts[kind].rays,
               (double)counts[kind].triangles / counts[kind].rays);
    bvh_free(&bvh);
    return true;
}

int main(int argc, char **argv) {
    LogSink sink = log_sink_stderr(LOG_NOTE);
    log_sink_use(&sink);
    if (argc != 2) {
        fprintf(stderr, "usage: %s SCENE\n", argv[0]);
        return 2;
    }
    Error error = {.message = "the scene has no camera"};
    Scene scene;
    bool loaded = import_scene(argv[1], &(ImportOptions){0}, &scene, &error) && scene.camera_count;
    vec3s *corners = loaded ? flatten(&scene, &error) : NULL;
    bool done = corners && measure(&scene, corners, BVH_EFFORT_QUICK, &error) &&
                measure(&scene, corners, BVH_EFFORT_THOROUGH, &error);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    free(corners);
    scene_free(&scene);
    return !done;
}
