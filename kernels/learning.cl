// Traces the paths that learn where light comes from, and where photons are of use.
#include "integrator/guide_fit.cl"
#include "integrator/path.cl"

enum { MOST_LEARNT_VERTICES = 16 };

// No one path teaches more light than this many times the picture's brightness.
#define BRIGHTEST_LESSON 300.0f

// That of a vertex, with its albedo.
#define USUAL_WEIGHT 0.3f

INLINE void sum_add(global uint2 *sums, uint index, float value) {
    uint amount = value > 0.0f ? (uint)(fmin(value, 1e6f) * SUM_UNIT) : 0;
    if (!amount)
        return;
#ifdef DEVICE_NVIDIA // this does not wait for an answer
    __asm__ volatile("red.global.add.u64 [%0], %1;" : : "l"(sums + index), "l"((ulong)amount));
#else
    global uint *words = (global uint *)(sums + index);
    if (atomic_add(words, amount) > ~amount)
        atomic_inc(words + 1);
#endif
}

// A vertex whose scattered ray's light is not yet known. Light is in units of the picture's brightness.
typedef struct Pending {
    uint cell, bin;
    float light_before; // that the path had found by then
    float wide_share, weight, survival;
} Pending;

// Gives the bins of these vertices the light that the path has, or is expected to have. A vertex's weight is
// taken out: it says nothing of where light comes from, and only adds noise.
INLINE void bins_learn(global uint2 *sums, const Pending *pending, uint count, float light) {
    for (uint i = 0; i < count; i++)
        sum_add(
            sums, pending[i].cell * CELL_SUMS + SUM_SCATTER + pending[i].bin,
            fmin((light - pending[i].light_before) * (USUAL_WEIGHT / pending[i].weight), BRIGHTEST_LESSON) *
                pending[i].wide_share);
}

// The share of the environment's light in this direction that the map's own sampling finds badly.
INLINE float sky_share(const Scene *scene, float3 direction) {
    return 1.0f / (1.0f + square(0.25f * environment_eval(scene, direction).w));
}

// `light` is the shadow ray's. A choice's best chance is the root of its light's second moment.
INLINE void visit_learn(const Scene *scene, global uint2 *sums, const Lesson *lesson, Shadow shadow,
                        float light) {
    sums += (size_t)lesson->cell * CELL_SUMS;
    sum_add(sums, SUM_VISITS, 1.0f);
    sum_add(sums, SUM_GUIDABLE, lesson->wide_share);
    sum_add(sums, SUM_NORMAL, 1.0f + lesson->normal.x);
    sum_add(sums, SUM_NORMAL + 1, 1.0f + lesson->normal.y);
    sum_add(sums, SUM_NORMAL + 2, 1.0f + lesson->normal.z);
    if (!(light > 0.0f))
        return;
    sum_add(sums, SUM_DIRECT, square(light / lesson->weight) * lesson->shadow_survival);
    sum_add(sums, SUM_CHOICES + lesson->light_choice,
            square(fmin(light, BRIGHTEST_LESSON)) * lesson->light_chance * lesson->shadow_survival);
    if (lesson->light_choice == CHOICE_SKY)
        sum_add(sums, SUM_SKY + histogram_bin(shadow.ray.direction),
                fmin(light, BRIGHTEST_LESSON) * sky_share(scene, shadow.ray.direction));
}

INLINE void caustics_learn(const Scene *scene, global uint2 *sums, const Lesson *lesson, float scale) {
    uint cell = lesson->cast > 0.0f ? aim_cell(&scene->frame.photons.aim, lesson->position) : NONE;
    if (cell != NONE)
        sum_add(sums, AIM_SUM_VISITS + cell, fmin(lesson->cast, 4.0f));
    Merge merge = lesson->merge;
    if (!(merge.light > 0.0f && merge.advantage > 0.0f))
        return;
    float advantage = clamp(merge.advantage, 1e-3f, 1e9f), share = advantage / (1.0f + advantage);
    float light = fmin(scale * merge.light * share, 100.0f * merge.count);
    sum_add(sums, AIM_SUM_LIGHT + merge.aim_cell, merge.slots * light * share);
    int bin = clamp((int)(log2(advantage) + (ADVANTAGE_ONE + 0.5f)), 0, ADVANTAGE_BINS - 1);
    sum_add(sums, AIM_SUM_SQUARES + bin, merge.slots * square(light) / (merge.count * share));
}

// The paths of a generation are spread evenly over the whole picture.
INLINE FilmSample learning_sample(const Frame *frame, uint index) {
    float2 place = fractions_of_reversed(sobol_reversed(reverse_bits(index), frame->seed));
    return (FilmSample){convert_uint2(place * (float2)(frame->width, frame->height)), index};
}

// A learning path on its way.
typedef struct Pupil {
    uint index; // in its generation
    Sampler sampler;
    Path path;
    float light;                // that it has found
    float wide_share;           // of its last vertex that had a cell
    uint pending_count, taught; // of its pending vertices, and of those whose bins have their light
    PathRecord record;
} Pupil;

INLINE Pupil pupil_begin(const Frame *frame, uint index) {
    FilmSample at = learning_sample(frame, index);
    return (Pupil){index, film_sampler(frame, at), path_begin(camera_ray(frame, at))};
}

// Where paths put what they learn. `scale` is 1 over the picture's brightness.
typedef struct Sums {
    global uint2 *cells, *aim;
    float scale;
} Sums;

INLINE void pupil_escape(const Scene *scene, Pupil *pupil, Sums sums) {
    const Path *path = &pupil->path;
    float found = sums.scale * average(path_escape(scene, path, pupil->sampler).xyz);
    if (pupil->wide_share > 0.0f && path->cell)
        sum_add(sums.cells, path->cell * CELL_SUMS + SUM_SKY + histogram_bin(path->ray.direction),
                fmin(found, BRIGHTEST_LESSON) * sky_share(scene, path->ray.direction) * pupil->wide_share);
    pupil->light += found;
}

// Follows one ray, and returns whether the path goes on.
KERNEL_BODY bool pupil_advance(const Scene *scene, Pupil *pupil, Pending *pending, Sums sums, uint *rays) {
    Path *path = &pupil->path;
    Hit hit = path_trace(scene, path, rays);
    if (hit.triangle == NONE) {
        pupil_escape(scene, pupil, sums);
        return false;
    }
    uint depth = path->depth;
    PathStep step = path_advance(scene, path, hit, pupil->sampler);
    const Lesson *lesson = &step.lesson;
    *rays += step.rays;
    float direct = step.shadow.length > 0.0f ? average(shadow_trace(scene, step.shadow, rays).xyz) : 0.0f;
    pupil->light += sums.scale * ((depth ? average(step.light.xyz) : lesson->gathered) + direct);
    if (HAS(CAUSTICS) && scene->frame.photons.aim.cell_size > 0.0f)
        caustics_learn(scene, sums.aim, lesson, sums.scale);
    if (!(lesson->weight > 0.0f))
        return step.alive;
    PathRecord *record = &pupil->record;
    if (hash(pupil->index + hash(scene->frame.seed + record->vertices)) % (record->vertices + 1) == 0) {
        vstore3(lesson->position, 0, record->point);
        vstore3(lesson->normal, 1, record->point);
    }
    record->vertices++;
    if (!lesson->cell)
        return step.alive;
    visit_learn(scene, sums.cells, lesson, step.shadow, sums.scale * direct);
    if (path->depth == depth) // it went through a pane
        return step.alive;
    pupil->wide_share = lesson->wide_share;
    // The cell's mean is far less noisy than the rest of this one path (Dahm and Keller 2017).
    global const GuideCell *cell = guide_cell(scene, lesson->cell);
    if (lesson->wide_share > 0.5f && cell->mean > 0.0f) {
        bins_learn(sums.cells, pending + pupil->taught, pupil->pending_count - pupil->taught,
                   pupil->light + lesson->weight * cell->mean);
        pupil->taught = pupil->pending_count;
    }
    if (step.alive && pupil->pending_count < MOST_LEARNT_VERTICES)
        pending[pupil->pending_count++] = (Pending){lesson->cell,   histogram_bin(path->ray.direction),
                                                    pupil->light,   lesson->wide_share,
                                                    lesson->weight, lesson->survival};
    return step.alive;
}

INLINE void pupil_end(const Pupil *pupil, const Pending *pending, Sums sums) {
    bins_learn(sums.cells, pending + pupil->taught, pupil->pending_count - pupil->taught, pupil->light);
    for (uint i = 0; i < pupil->pending_count; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all that are counted are set.
        global uint2 *own = sums.cells + (size_t)pending[i].cell * CELL_SUMS;
        float found = (pupil->light - pending[i].light_before) / pending[i].weight;
        sum_add(own, SUM_MEAN, found);
        sum_add(own, SUM_INDIRECT, square(found) * pending[i].survival);
    }
}

// Traces `count` paths of a generation, from number `first` on.
kernel WHOLE_UNIT void learn_paths(DECLARE(LEARN_PATHS_PARAMETERS)) {
    Scene scene = SCENE_FROM_PARAMETERS;
    if (get_global_id(0) == 0)
        watchdog->finished = 1;
    if (get_global_id(0) >= count)
        return;
    uint rays = 0;
    Sums sums = {cell_sums, aim_sums, scale};
    Pending pending[MOST_LEARNT_VERTICES];
    Pupil pupil = pupil_begin(&scene.frame, first + get_global_id(0));
    for (bool alive = true; alive;)
        alive = pupil_advance(&scene, &pupil, pending, sums, &rays);
    pupil_end(&pupil, pending, sums);
    pupil.record.light = pupil.light / scale;
    if (pupil.index < record_count)
        records[pupil.index] = pupil.record;
    rays_count(ray_counters, rays);
}
