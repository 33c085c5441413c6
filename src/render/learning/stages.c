#include "render/learning/stages.h"

#include "base/log.h"
#include "base/memory.h"
#include "platform/clock.h"
#include "render/renderer_internal.h"

#include <math.h>

// How soon a device learns, and what it pays for using that.
typedef struct Pace {
    double first_paths; // that a render has traced before it first looks at its noise
    double patience;    // a render's paths for each that it has spent on learning
    uint32_t first_generations, most_generations; // of a guide
    double guided_ray_cost, photon_ray_cost;      // against a plain ray
    double gathering_cost;                        // against a plain path
} Pace;

static const Pace CPU_PACE = {1 << 19, 4, 4, 9, 1.2, 1.5, 0.2}, GPU_PACE = {1 << 23, 48, 6, 10, 1.4, 6, 0.2};

// The generations with which a guide has had a fair try. It gets two more, slowly, before it is given up.
enum { FAIR_GENERATIONS = 6 };

// A view that has inherited more than that waits this many times as long before it learns its own.
enum { INHERITED_PATIENCE = 8 };

// A probe's variance from which a guide is tried, and the gain for which photons are first used.
static const double HARD_VARIANCE = 1.5, LEAST_GAIN = 1.15;

static const float LEAST_PHOTON_SHARE = 1.0f / 16;
enum { MOST_PHOTON_DOUBLINGS = 5 };

static const Pace *pace_of(const Renderer *renderer) {
    return renderer->compute->device.is_gpu ? &GPU_PACE : &CPU_PACE;
}

static bool has_lights(const Frame *frame) {
    return frame->scene.has_light_tree || frame->scene.area_light_count || frame->scene.directional_count ||
           frame->environment.irradiance > 0;
}

static bool may_cast(const Renderer *renderer) {
    return renderer->settings.caustics != USE_OFF && renderer->inputs.device_scene->casters != CASTERS_NONE &&
           renderer->frame.bounces >= 2 && has_lights(&renderer->frame);
}

// No path can hit a light that has no size, so its caustics need photons from the first sample on.
static bool must_cast(const Renderer *renderer) {
    return may_cast(renderer) && (renderer->settings.caustics == USE_ON ||
                                  device_scene_needs_photons(renderer->inputs.device_scene));
}

static bool may_guide(const Renderer *renderer) {
    return renderer->settings.guiding != USE_OFF && renderer->frame.bounces > 0;
}

static bool must_guide(const Renderer *renderer) {
    return may_guide(renderer) && renderer->settings.guiding == USE_ON;
}

// Plans the next stage, for when the picture has this many paths.
static void stage_plan(Renderer *renderer, uint32_t generations, double paths) {
    Stages *stages = &renderer->stages;
    double sample = ceil(paths / ((double)renderer->frame.width * renderer->frame.height));
    if (stages->count)
        sample = fmax(sample, stages->all[stages->count - 1].first_sample + 1.0);
    Stage *stage = &stages->all[stages->count];
    stage->first_sample = (uint32_t)fmin(sample, UINT32_MAX);
    stage->generations = generations;
    stage->guided = false;
    stage->photon_share = 0;
}

static double generations_paths(uint32_t generations) {
    return ldexp(FIRST_GENERATION_PATHS, (int)generations);
}

// What follows a stage, or the first probe. Learning goes on while it pays, or has had no fair try.
static void future_plan(Renderer *renderer) {
    Stages *stages = &renderer->stages;
    Learner *learner = &stages->learner;
    const Stage *last = &stages->all[stages->count - 1];
    const Pace *pace = pace_of(renderer);
    uint32_t done = learner->generation;
    if (!stages->probed) {
        double paths =
            pace->first_paths * (stages->inherited.generations > FAIR_GENERATIONS ? INHERITED_PATIENCE : 1);
        stage_plan(renderer, 0, may_guide(renderer) || may_cast(renderer) ? paths : INFINITY);
        return;
    }
    learner->guides =
        must_guide(renderer) || last->guided ||
        (may_guide(renderer) && stages->plain.variance > HARD_VARIANCE && done < FAIR_GENERATIONS + 2);
    learner->casts = last->photon_share > 0 || (may_cast(renderer) && done <= FAIR_GENERATIONS);
    uint32_t most = learner->guides          ? pace->most_generations
                    : last->photon_share > 0 ? FAIR_GENERATIONS + 1
                                             : FEWEST_GENERATIONS;
    uint32_t next = MAX(done + 1, learner->guides ? pace->first_generations : FEWEST_GENERATIONS);
    bool eager = last->guided || (learner->guides && done < FAIR_GENERATIONS);
    bool first = !done || (learner->guides && next == pace->first_generations);
    double paths = first ? 0 : pace->patience * (eager ? 1 : 4) * generations_paths(next);
    // Never before the first probe, which a render that begins later would not notice.
    stage_plan(renderer, next,
               done < most && (learner->guides || learner->casts) ? fmax(paths, pace->first_paths)
                                                                  : INFINITY);
}

static bool stage_is_learnt(const Stage *stage) {
    return stage->guided || stage->photon_share > 0;
}

const Stage *stages_legacy(const Stages *stages) {
    const Stage *last = &stages->all[MAX(stages->count, 1) - 1];
    bool surpasses =
        stages->count && last->generations >= MIN(stages->inherited.generations, FAIR_GENERATIONS);
    return surpasses ? last : &stages->inherited;
}

// After an edit the guide is only less apt, but an aim that misses a caster makes specks.
static void inheritance_take(Stages *stages, Inheritance inheritance) {
    Stage *legacy = (Stage *)stages_legacy(stages), *inherited = &stages->inherited, taken = *legacy;
    *legacy = *inherited; // for its buffers
    *inherited = taken;
    inherited->guided &= inheritance != INHERIT_NOTHING;
    inherited->photon_share *= inheritance == INHERIT_ALL;
    inherited->generations = !stage_is_learnt(inherited)  ? 0
                             : inheritance == INHERIT_ALL ? inherited->generations
                                                          : MIN(inherited->generations, FAIR_GENERATIONS);
}

void stages_restart(Renderer *renderer, Inheritance inheritance) {
    Stages *stages = &renderer->stages;
    inheritance_take(stages, inheritance);
    stages->count = 0;
    stages->probed = stages->lacked_kernels = false;
    learner_reset(&stages->learner);
    photon_map_forget(&stages->map);
    if (!renderer->inputs.kernels)
        return;
    stages->inherited.guided &= may_guide(renderer);
    stages->inherited.photon_share *= may_cast(renderer);
    stages->learner.first_paths = renderer->learning_paths;
    stages->learner.guides = must_guide(renderer);
    stages->learner.casts = may_cast(renderer);
    bool waits = (must_cast(renderer) && !stages->inherited.photon_share) ||
                 (must_guide(renderer) && !stages->inherited.guided);
    stage_plan(renderer, waits ? FEWEST_GENERATIONS + must_guide(renderer) : 0, 0);
}

// With m photons for each pixel, the square of a light that has the advantage a falls as 1 / (1 + m a).
static double caustic_variance(const Learner *learner, float share) {
    double variance = 0;
    for (int bin = 0; bin < ADVANTAGE_BINS; bin++) {
        double advantage = ldexp(1, bin - ADVANTAGE_ONE);
        variance += learner->photon_moments[bin] * (1 + advantage) / (1 + share / TRIED_SHARE * advantage);
    }
    return variance;
}

// The share that gives the least variance for its cost. The probe had no photons, so it holds an unknown part
// of the caustics' variance: rare fireflies may have missed it. Glints, which only more paths
// can smooth, escape it too, so photons get a third of the time at most.
static float photon_share_choose(const Renderer *renderer, NoiseProbe probe) {
    const Learner *learner = &renderer->stages.learner;
    if (!learner->casts || !learner->knowledge.grid.cell_size)
        return 0;
    double without = caustic_variance(learner, 0),
           others = fmax(probe.variance - without, 0.5 * probe.variance) + 1e-3;
    const Stages *stages = &renderer->stages;
    // A generation may miss the rare paths that an earlier one has seen.
    bool keeps = must_cast(renderer) || (stages->count && stages->all[stages->count - 1].photon_share > 0);
    double least = keeps ? INFINITY : (others + without) * probe.rays / LEAST_GAIN;
    const Pace *pace = pace_of(renderer);
    float best = 0;
    for (int doublings = 0; doublings <= MOST_PHOTON_DOUBLINGS; doublings++) {
        float share = ldexpf(LEAST_PHOTON_SHARE, doublings);
        double paths_cost = (1 + pace->gathering_cost) * probe.rays,
               photons_cost = share * pace->photon_ray_cost * learner->photon_rays;
        if (doublings && 2 * photons_cost > paths_cost)
            break;
        double product = (others + caustic_variance(learner, share)) * (paths_cost + photons_cost);
        best = product < least ? share : best;
        least = fmin(least, product);
    }
    return best;
}

// Sets *kernel to NULL if the renderer is impatient and it is still being compiled.
static bool kernel_fetch(Renderer *renderer, LateKernel which, cl_kernel *kernel, Error *error) {
    double start = clock_seconds();
    if (!kernels_fetch(renderer->inputs.kernels, which, !renderer->settings.impatient, kernel, error))
        return false;
    renderer->compile_seconds += clock_seconds() - start;
    renderer->stages.lacked_kernels |= !*kernel;
    return true;
}

static LateKernel integrator_for(bool guided, bool photons) {
    return !photons ? LATE_GUIDED : guided ? LATE_GUIDED_CAUSTIC : LATE_CAUSTIC;
}

// A probe is blind to the rarest paths, which a guide helps most. In four interiors, the gain in long renders
// was about the probe's to the power of 1.5.
static bool guide_pays(NoiseProbe plain, NoiseProbe guided) {
    return pow(guided.variance, 1.5) * guided.rays < pow(plain.variance, 1.5) * plain.rays;
}

// Decides what the planned stage uses, now that its generations are complete.
static bool stage_complete(Renderer *renderer, Error *error) {
    Stages *stages = &renderer->stages;
    Learner *learner = &stages->learner;
    Stage *stage = &stages->all[stages->count];
    NoiseProbe guided = {0};
    if (stage->generations && learner->guides) {
        if (!kernel_fetch(renderer, LATE_GUIDED, &renderer->learnt_kernel, error))
            return false;
        if (!renderer->learnt_kernel)
            return true;
        renderer->frame.guided = true;
        renderer->knowledge = &learner->knowledge;
        if (!noise_probe_run(renderer, &guided, error))
            return false;
        guided.rays *= pace_of(renderer)->guided_ray_cost;
        stage->guided = must_guide(renderer) || guide_pays(stages->plain, guided);
    }
    if (stage->generations) {
        stage->photon_share = photon_share_choose(renderer, stage->guided ? guided : stages->plain);
        if (!learner_publish(learner, stage->guided, stage->photon_share > 0, &stage->knowledge, error))
            return false;
        log_line(
            LOG_DETAIL,
            "from sample %u: %s, and %g photons a pixel (variance %.3g at %.3g rays; guided, %.3g at %.3g)",
            stage->first_sample, stage->guided ? "guided" : "not guided", stage->photon_share,
            stages->plain.variance, stages->plain.rays, guided.variance,
            guided.rays / pace_of(renderer)->guided_ray_cost);
    }
    stages->count++;
    future_plan(renderer);
    return true;
}

// One piece of the work for the planned stage, with a frame of the whole picture that samples plainly.
static bool stage_work(Renderer *renderer, Error *error) {
    Stages *stages = &renderer->stages;
    Learner *learner = &stages->learner;
    const Stage *stage = &stages->all[stages->count];
    if (!stages->probed && (stages->count || stage->generations)) {
        if (!(stages->probed = noise_probe_run(renderer, &stages->plain, error)))
            return false;
        if (stages->count)
            future_plan(renderer);
        return true;
    }
    if (learner->generation >= stage->generations)
        return stage_complete(renderer, error);
    LearnerKernels kernels = {0};
    cl_kernel integrator; // an impatient render asks early, so that it has to restart only once
    return (!renderer->settings.impatient ||
            kernel_fetch(renderer, integrator_for(learner->guides, learner->casts), &integrator, error)) &&
           kernel_fetch(renderer, LATE_LEARN_PATHS, &kernels.paths, error) &&
           kernel_fetch(renderer, LATE_GUIDE_FIT, &kernels.fit, error) &&
           (!learner->casts || kernel_fetch(renderer, LATE_PHOTONS, &kernels.photons, error)) &&
           (stages->lacked_kernels || learner_step(learner, renderer, &stages->map, kernels, error));
}

static bool stage_work_aside(Renderer *renderer, Error *error) {
    Frame own = renderer->frame, *frame = &renderer->frame;
    frame->film_x = frame->film_y = frame->sample_offset = frame->neural = 0;
    frame->film_width = frame->width;
    frame->film_height = frame->height;
    frame->seed = ~frame->seed; // so that no sample of the film has taught what it samples by
    bool ok = stage_work(renderer, error);
    renderer->frame = own;
    if (!ok)
        stages_restart(renderer, INHERIT_NOTHING);
    return ok;
}

// Those that share the map of the sample at this age. They are a quarter of the samples before them at most,
// so that a short render traces few photons in vain. Powers of two keep each run whole.
static uint32_t samples_sharing(const Renderer *renderer, const Stage *stage, uint32_t age) {
    uint32_t most = MIN(photon_map_most_samples(renderer, stage->photon_share),
                        MAX(stage->first_sample, age - stage->first_sample) / 4),
             sharing = 1;
    while (2 * sharing <= most)
        sharing *= 2;
    return sharing;
}

// Has the renderer sample by a stage. Lowers the span's count as stages_step does.
static bool stage_use(Renderer *renderer, const Stage *stage, SampleSpan *span, Error *error) {
    Frame *frame = &renderer->frame;
    cl_kernel photons = NULL;
    if (!stage_is_learnt(stage))
        return true;
    if (!kernel_fetch(renderer, integrator_for(stage->guided, stage->photon_share > 0),
                      &renderer->learnt_kernel, error) ||
        (stage->photon_share > 0 && !kernel_fetch(renderer, LATE_PHOTONS, &photons, error)))
        return false;
    if (!renderer->learnt_kernel)
        return true;
    renderer->knowledge = &stage->knowledge;
    frame->guided = stage->guided;
    if (!photons)
        return true;
    bool alone = span->alone || stage == &renderer->stages.inherited; // a moving view has only early samples
    uint32_t sharing = alone ? 1 : samples_sharing(renderer, stage, span->age);
    uint32_t used = alone ? 0 : (span->age - stage->first_sample) % sharing;
    span->count = MIN(span->count, sharing - used);
    frame->photons =
        photon_map_describe(frame, (PhotonOrder){stage->knowledge.grid, stage->photon_share, sharing,
                                                 span->age - used, span->number - used});
    if (photon_map_is_ready(&renderer->stages.map, renderer))
        return true;
    span->count = 0;
    return photon_map_step(&renderer->stages.map, renderer, photons, error);
}

static void sampling_reset(Renderer *renderer) {
    renderer->frame.guided = false;
    renderer->frame.photons = (PhotonMapInfo){0};
    renderer->knowledge = NULL;
    renderer->learnt_kernel = NULL;
}

bool stages_step(Renderer *renderer, SampleSpan *span, Error *error) {
    Stages *stages = &renderer->stages;
    sampling_reset(renderer);
    if (span->age >= stages->all[stages->count].first_sample && !stages->lacked_kernels) {
        span->count = 0;
        bool ok = stage_work_aside(renderer, error);
        sampling_reset(renderer);
        return ok;
    }
    uint32_t next = stages->count;
    while (next > 0 && stages->all[next - 1].first_sample > span->age)
        next--;
    if (stages->all[next].first_sample > span->age)
        span->count = MIN(span->count, stages->all[next].first_sample - span->age);
    const Stage *stage = next ? &stages->all[next - 1] : &stages->inherited;
    bool surpassed = stage->generations >= MIN(stages->inherited.generations, FAIR_GENERATIONS + 1) ||
                     stages->all[next].first_sample == UINT32_MAX;
    bool serves = !must_cast(renderer) || stages->inherited.photon_share > 0;
    return stage_use(renderer,
                     !surpassed && serves && stage_is_learnt(&stages->inherited) ? &stages->inherited : stage,
                     span, error);
}

void stages_free(Stages *stages) {
    for (int i = 0; i < MOST_STAGES; i++)
        knowledge_free(&stages->all[i].knowledge);
    knowledge_free(&stages->inherited.knowledge);
    learner_free(&stages->learner);
    photon_map_free(&stages->map);
}
