// Kernels that call the shipped functions one at a time, for the tests.
#include "geometry/bundle.cl"
#include "integrator/path.cl"
#include "probe_types.h"

#define PROBE_BEGIN                                                                                          \
    Scene scene = SCENE_FROM_PARAMETERS;                                                                     \
    uint i = get_global_id(0);                                                                               \
    if (i >= count)                                                                                          \
    return

INLINE float noise(uint i, uint dimension) {
    return fraction_of(hash(hash(i) + hash(dimension + 77u)));
}

INLINE float2 noise_pair(uint i) {
    return (float2)(noise(i, 0), noise(i, 1));
}

kernel void probe_layouts(DECLARE(PROBE_COMMON_PARAMETERS), global const uint *input, global uint2 *output) {
#define MEASURE(type, last)                                                                                  \
    (uint2)(sizeof(type),                                                                                    \
            (global const char *)&((global const type *)input)->last - (global const char *)input)
    uint2 layouts[] = {SHARED_STRUCTS(MEASURE)};
    if (get_global_id(0) < count)
        output[get_global_id(0)] = layouts[get_global_id(0)];
}

INLINE Walk probe_walk_begin(const Scene *scene, global const ProbeRay *ray) {
    return walk_begin(scene, (Ray){VECTOR(ray->origin), VECTOR(ray->direction)}, ray->limit, 0);
}

INLINE ProbeHit probe_hit_of(const Scene *scene, const Walk *walk) {
    if (walk->hit.triangle == NONE)
        return (ProbeHit){0.0f};
    Surface surface = surface_at(scene, walk->hit, walk->world_ray.direction);
    return (ProbeHit){walk->limit, surface.instance, surface.triangle_index};
}

INLINE ProbeHit probe_walk_alone(const Scene *scene, global const ProbeRay *ray) {
    Walk closest = probe_walk_begin(scene, ray), blocker = closest;
    walk_finish(scene, &closest, FIND_CLOSEST);
    walk_finish(scene, &blocker, FIND_BLOCKER);
    ProbeHit hit = probe_hit_of(scene, &closest);
    hit.blocked = blocker.hit.triangle != NONE;
    return hit;
}

kernel void probe_walk(DECLARE(PROBE_COMMON_PARAMETERS), global const ProbeRay *input,
                       global ProbeHit *output) {
    PROBE_BEGIN;
    output[i] = probe_walk_alone(&scene, input + i);
}

#ifdef BUNDLES
OUT_OF_LINE void probe_walk_together(const Scene *scene, global const ProbeRay *rays, uint count,
                                     global ProbeHit *hits) {
    Strand strands[BUNDLE_SIZE];
    for (uint i = 0; i < count; i++)
        strands[i].walk = probe_walk_begin(scene, rays + i);
    bundle_finish(scene, strands, count, FIND_CLOSEST);
    for (uint i = 0; i < count; i++) {
        hits[i] = probe_hit_of(scene, &strands[i].walk);
        strands[i].walk = probe_walk_begin(scene, rays + i);
    }
    bundle_finish(scene, strands, count, FIND_BLOCKER);
    for (uint i = 0; i < count; i++)
        hits[i].blocked = strands[i].walk.hit.triangle != NONE;
}
#endif

// The same, in bundles if the device has them.
kernel void probe_bundle(DECLARE(PROBE_COMMON_PARAMETERS), global const ProbeRay *input,
                         global ProbeHit *output) {
    PROBE_BEGIN;
#ifdef BUNDLES
    if (i % BUNDLE_SIZE == 0)
        probe_walk_together(&scene, input + i, min(count - i, (uint)BUNDLE_SIZE), output + i);
#else
    output[i] = probe_walk_alone(&scene, input + i);
#endif
}

// The distance to what a ray meets that leaves the first hit: to the near side for even i, else the far one.
// -1 if there was no first hit, and 0 if it meets nothing.
kernel void probe_departure(DECLARE(PROBE_COMMON_PARAMETERS), global const ProbeRay *input,
                            global float *output) {
    PROBE_BEGIN;
    Ray ray = {VECTOR(input[i].origin), VECTOR(input[i].direction)};
    output[i] = -1.0f;
    for (int leg = 0; leg < 2; leg++) {
        Walk walk = walk_begin(&scene, ray, FAR_AWAY, 0);
        walk_finish(&scene, &walk, FIND_CLOSEST);
        if (leg)
            output[i] = walk.hit.triangle == NONE ? 0.0f : walk.limit;
        if (walk.hit.triangle == NONE)
            return;
        Surface surface = surface_at(&scene, walk.hit, ray.direction);
        float3 away = sample_spherical_cap(0.999f * noise_pair(i), 0.0f);
        ray.direction = to_world(basis_around(i % 2 ? -surface.face_normal : surface.face_normal), away);
        ray.origin = surface_departure(&surface, ray.direction, i % 2);
    }
}

// Each warp's result, mapped back to the unit square by its distribution function: so it must be uniform.
kernel void probe_warps(DECLARE(PROBE_COMMON_PARAMETERS), global const uint *input, global float2 *output) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    float2 u = noise_pair(i), disc = sample_disc(u), triangle = sample_triangle(u);
    float3 cosine = sample_cosine_hemisphere(u), cap = sample_spherical_cap(u, -0.5f);
    float tent = sample_tent(u.x), after = u.x;
    bool chosen = sample_choice(&after, 0.3f);
    float2 results[] = {
        (float2)(dot(disc, disc), atan2pi(disc.y, disc.x) / 2 + 0.5f),
        (float2)(square(normalize(cosine).z), atan2pi(cosine.y, cosine.x) / 2 + 0.5f),
        (float2)((normalize(cap).z + 0.5f) / 1.5f, atan2pi(cap.y, cap.x) / 2 + 0.5f),
        (float2)(square(triangle.x + triangle.y), triangle.x / (triangle.x + triangle.y)),
        (float2)(0.5f + tent - 0.5f * tent * fabs(tent), u.y),
        (float2)(after, chosen ? 0.3f * u.y : 0.3f + 0.7f * u.y),
        sampler_pair(sampler_create((uint2)(i % 509, i / 509), 5, 0), PAIR_LIGHT),
        sampler_blue_pair(sampler_create((uint2)(3, 4), 5, i), PAIR_LIGHT),
        (float2)(sampler_pair(sampler_create((uint2)(i / 64, 0), i % 64, 0), PAIR_LIGHT).x,
                 sampler_pair(sampler_create((uint2)(i / 64, 0), i % 64, 0), PAIR_SCATTER).x)};
    output[i] = results[*input];
}

// Sample i of one pixel, from each sampler; and sample 0 of pixel i of a square of 16.
kernel void probe_sobol(DECLARE(PROBE_COMMON_PARAMETERS), global const uint *input, global float2 *output) {
    uint i = get_global_id(0);
    Sampler sampler = *input == 2 ? sampler_create((uint2)(32 + i % 16, 48 + i / 16), 0, 9)
                                  : sampler_create((uint2)(5, 7), i, 9);
    if (i < count)
        output[i] = *input ? sampler_blue_pair(sampler, PAIR_SCATTER) : sampler_pair(sampler, PAIR_SCATTER);
}

INLINE uint cell_of(float3 direction) {
    uint row = min((uint)((0.5f + 0.5f * direction.z) * CELL_ROWS), CELL_ROWS - 1u);
    return row * CELL_COLUMNS +
           min((uint)((atan2pi(direction.y, direction.x) / 2 + 0.5f) * CELL_COLUMNS), CELL_COLUMNS - 1u);
}

INLINE float3 grid_direction(uint i) {
    uint cell = i % CELLS, point = i / CELLS;
    uint row = cell / CELL_COLUMNS * CELL_POINTS_A_SIDE + point / CELL_POINTS_A_SIDE;
    uint column = cell % CELL_COLUMNS * CELL_POINTS_A_SIDE + point % CELL_POINTS_A_SIDE;
    float z = 2.0f * (row + noise(i, 5)) / (CELL_ROWS * CELL_POINTS_A_SIDE) - 1.0f;
    float half_turns = 2.0f * (column + noise(i, 6)) / (CELL_COLUMNS * CELL_POINTS_A_SIDE) - 1.0f;
    return (float3)(root(1.0f - z * z) * (float2)(cospi(half_turns), sinpi(half_turns)), z);
}

// The material of triangle 1, which must face +Z. The input is the direction to the viewer, and eta.
kernel void probe_bsdf(DECLARE(PROBE_COMMON_PARAMETERS), global const float4 *input,
                       global ProbeSample *output) {
    PROBE_BEGIN;
    float3 out = unit(input->xyz);
    Surface surface = surface_at(&scene, (Hit){1, NONE, (float2)(0.3f)}, -out);
    Bsdf bsdf;
    material_bsdf(&bsdf, &scene, &surface, out, input->w);
    BsdfSample sample = bsdf_sample(&bsdf, noise_pair(i), noise(i, 2));
    Scattering scattering = bsdf_eval(&bsdf, grid_direction(i));
    bool counted = sample.pdf > 0.0f && largest(sample.weight) > 0.0f;
    output[i] = (ProbeSample){counted ? cell_of(sample.direction) : NONE, scattering.pdf,
                              average(scattering.value), counted ? average(sample.weight) : 0.0f};
}

kernel void probe_environment(DECLARE(PROBE_COMMON_PARAMETERS), global const uint *input,
                              global ProbeSample *output) {
    PROBE_BEGIN;
    float3 direction;
    float4 sampled = environment_sample(&scene, noise_pair(i), &direction),
           seen = environment_eval(&scene, grid_direction(i));
    // The weighting by the pdf keeps both estimates to the part of the map that is sampled.
    float weight = sampled.w > 0.0f ? average(sampled.xyz) / (sampled.w + 0.1f) : 0.0f;
    output[i] =
        (ProbeSample){cell_of(direction), seen.w, average(seen.xyz) * seen.w / (seen.w + 0.1f), weight};
}

// As probe_bsdf, at the guide's cell for the point that follows the direction in the input.
kernel void probe_guided_scatter(DECLARE(PROBE_COMMON_PARAMETERS), global const float4 *input,
                                 global ProbeSample *output) {
    PROBE_BEGIN;
    float3 out = unit(input[0].xyz), normal = (float3)(0.0f, 0.0f, 1.0f);
    Bsdf bsdf;
    Layers layers = {0.5f,        .roughness = 0.5f, .specular = 1.0f, .specular_color = 1.0f,
                     .ior = 1.5f, .normal = normal};
    bsdf_from_layers(&bsdf, albedo_tables, &layers, normal, out);
    Guidance guidance = guidance_at(&scene, guide_find(&scene, input[1].xyz, normal), normal, &bsdf);
    BsdfSample sample = scatter_sample(&bsdf, guidance, noise_pair(i), noise(i, 2));
    Scattering scattering = bsdf_eval(&bsdf, grid_direction(i));
    bool counted = largest(sample.weight) > 0.0f;
    output[i] =
        (ProbeSample){counted ? cell_of(sample.direction) : NONE,
                      scattering.pdf > 0.0f ? scatter_pdf(guidance, grid_direction(i), scattering.pdf) : 0.0f,
                      average(scattering.value), counted ? average(sample.weight) : 0.0f};
}

// As probe_environment, for all the ways that light_sample has at the input's point, on a face towards +Z.
kernel void probe_guided_lights(DECLARE(PROBE_COMMON_PARAMETERS), global const float4 *input,
                                global ProbeSample *output) {
    PROBE_BEGIN;
    Receiver receiver = {input->xyz, (float3)(0.0f, 0.0f, 1.0f)};
    receiver.cell = guide_find(&scene, receiver.position, receiver.normal);
    LightSample sample = light_sample(&scene, receiver, noise_pair(i), noise(i, 2));
    float4 seen = environment_eval(&scene, grid_direction(i));
    float pdf = environment_light_pdf(&scene, receiver, grid_direction(i), seen.w);
    output[i] = (ProbeSample){sample.distant ? cell_of(sample.direction) : NONE, pdf,
                              average(seen.xyz) * pdf / (pdf + 0.1f),
                              sample.distant ? average(sample.radiance) / (sample.pdf + 0.1f) : 0.0f};
}

// For the input's normal: whether a random point of the plane within 2 of another shares its unit cell, and
// the area that is claimed for such points.
kernel void probe_cell_area(DECLARE(PROBE_COMMON_PARAMETERS), global const float4 *input,
                            global float2 *output) {
    PROBE_BEGIN;
    float3 normal = unit(input->xyz), point = (float3)(noise_pair(i), noise(i, 2));
    float3 other = point + to_world(basis_around(normal),
                                    (float3)(4.0f * noise(i, 3) - 2.0f, 4.0f * noise(i, 4) - 2.0f, 0.0f));
    output[i] = (float2)(all(floor(other) == 0.0f) ? 1.0f : 0.0f, photon_cell_area(normal));
}

// The input is a Receiver. Gives the sampled triangle of instance 0 and the chance reported for it; the
// chance of that triangle by its trail; and the chance of triangle i.
kernel void probe_light_tree(DECLARE(PROBE_COMMON_PARAMETERS), global const float4 *input,
                             global float4 *output) {
    PROBE_BEGIN;
    Receiver receiver = {input[0].xyz, input[1].xyz, guide_find(&scene, input[0].xyz, input[1].xyz)};
    TreeSample sample = light_tree_sample(&scene, receiver, noise(i, 0), 1.0f);
    uint triangle = emitters[sample.link & LIGHT_INDEX].index;
    output[i] =
        (float4)(triangle, sample.chance,
                 light_tree_chance(&scene, receiver, light_tree_trail(&scene, 0, 0, triangle)),
                 i < input[0].w ? light_tree_chance(&scene, receiver, light_tree_trail(&scene, 0, 0, i))
                                : 0.0f);
}
