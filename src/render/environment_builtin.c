// The built-in environments. In each, a white floor reads about 1.
#include "render/environment_internal.h"

#include <cglm/vec3.h>

static float cos_degrees(float degrees) {
    return cosf(glm_rad(degrees));
}

// A clear afternoon. The sun stands 40 degrees up, towards +X and +Z. It is wider than the real one, which
// softens shadows and lets caustics converge.
void environment_sky(const float direction[3], float radiance[3]) {
    vec3 sun = {0.54167f, 0.64279f, 0.54167f}, zenith = {0.20f, 0.33f, 0.62f},
         horizon = {0.72f, 0.78f, 0.84f};
    vec3 ground = {0.27f, 0.26f, 0.25f}, sunlight = {1.0f, 0.92f, 0.78f};
    float height = direction[1], towards_sun = glm_vec3_dot((float *)direction, sun);
    float haze = 1.0f / (1.0f + (height > 0.0f ? 5.0f * height + 12.0f * height * height
                                               : -14.0f * height + 90.0f * height * height));
    glm_vec3_lerp(height > 0.0f ? zenith : ground, horizon, haze, radiance);
    float halo = 0.012f / (1.012f - towards_sun) * glm_smoothstep(-0.05f, 0.05f, height);
    float disc = glm_smoothstep(cos_degrees(2.8f), cos_degrees(2.2f), towards_sun);
    glm_vec3_muladds(sunlight, 1.2f * halo + 440.0f * disc, radiance);
}

// A soft-edged rectangle, with its half width and half height as tangents.
static float softbox(const float direction[3], vec3 towards, float half_width, float half_height) {
    if (glm_vec3_dot((float *)direction, towards) <= 0.0f)
        return 0.0f;
    vec3 right, up;
    glm_vec3_normalize(towards);
    glm_vec3_crossn(towards, (vec3){0.0f, 1.0f, 0.0f}, right);
    glm_vec3_cross(right, towards, up);
    float depth = glm_vec3_dot((float *)direction, towards);
    float x = fabsf(glm_vec3_dot((float *)direction, right)) / (depth * half_width);
    float y = fabsf(glm_vec3_dot((float *)direction, up)) / (depth * half_height);
    return (1.0f - glm_smoothstep(0.85f, 1.0f, x)) * (1.0f - glm_smoothstep(0.85f, 1.0f, y));
}

// A neutral grey room with a key light, a fill, a rim strip and a top light.
void environment_studio(const float direction[3], float radiance[3]) {
    float walls = 0.16f + 0.14f * glm_smoothstep(-0.6f, 0.6f, direction[1]);
    glm_vec3_fill(radiance, walls + 7.5f * softbox(direction, (vec3){-0.6f, 0.6f, 0.7f}, 0.33f, 0.25f) +
                                2.0f * softbox(direction, (vec3){0.9f, 0.25f, 0.45f}, 0.35f, 0.4f) +
                                7.0f * softbox(direction, (vec3){0.5f, 0.35f, -0.8f}, 0.1f, 0.45f) +
                                2.5f * softbox(direction, (vec3){0.0f, 1.0f, -0.1f}, 0.3f, 0.3f));
}
