// Russian roulette, by the weight of a path or by what the guide knows.
#ifndef INTEGRATOR_ROULETTE_CL
#define INTEGRATOR_ROULETTE_CL

#include "integrator/path_state.cl"

// Russian roulette for paths whose weight, as it would be in air, has fallen below this.
#define ROULETTE_WEIGHT 0.125f

// `*survival` is the chance that the guide advises, or 0. It gets the chance that was taken.
INLINE bool path_survives(const Scene *scene, Path *path, Sampler sampler, float *survival) {
    float chance = largest(path->weight) * square(media_ior(scene, path->media, 0.0f)) / ROULETTE_WEIGHT;
    if (HAS(GUIDING) && *survival > 0.0f && chance > 0.0f)
        chance = *survival;
    *survival = 1.0f;
    if (chance >= 1.0f || path->depth == 0)
        return chance > 0.0f;
    path->weight /= chance;
    *survival = chance;
    return path_pair(path, sampler, PAIR_ROULETTE).x < chance;
}

// A cell may hold both sides of a lampshade. Its dark side must not expect more than this many times the
// picture's brightness, and no ray is given up more often than this allows.
#define MOST_EXPECTED 4.0f
#define LEAST_SURVIVAL 0.25f

// Russian roulette by the light that the guide expects of each of a vertex's two rays, against what it
// expected at the path's first wide lobe (after Rath et al. 2022).
INLINE void path_plan(const Scene *scene, Path *path, Lesson *lesson) {
    lesson->shadow_survival = 1.0f;
    if (!HAS(GUIDING) || !lesson->cell)
        return;
    global const GuideCell *cell = guide_cell(scene, lesson->cell);
    bool first = path->yardstick == 0.0f;
    if (first && lesson->wide_share > 0.0f) // it keeps only the bits that a queue holds
        path->yardstick =
            as_float(as_uint(lesson->weight * LESSER(cell->indirect, MOST_EXPECTED)) & 0xffff0000u);
    if (!(path->yardstick > 0.0f))
        return;
    float worth = lesson->weight / path->yardstick;
    lesson->survival = first ? 1.0f : clamp(5.0f * worth * cell->indirect, LEAST_SURVIVAL, 1.0f);
    lesson->shadow_survival = first ? 1.0f : clamp(8.0f * worth * cell->direct, LEAST_SURVIVAL, 1.0f);
}

#endif
