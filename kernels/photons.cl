// Traces photons. Each begins on a caster, takes its light from one shadow ray, follows narrow lobes only,
// and is stored at one of the rough surfaces that it meets.
#include "integrator/path.cl"

enum { MOST_LINE_HITS = 64 };

// Sobol pairs. Each vertex has two, from PHOTON_SCATTER on.
enum { PHOTON_LIGHT, PHOTON_CHOICES, PHOTON_FATE, PHOTON_SCATTER };

// Chooses a cell by the bits of `u`, and leaves the place of `u` within the cell's share in `rest`.
INLINE uint aim_sample(const Scene *scene, uint u, float *rest) {
    uint low = 0, high = AIM_CELLS;
    u = min(u, NONE - 1);
    while (high - low > 1) {
        uint middle = (low + high) / 2;
        bool reached = scene->aims[middle] <= u;
        low = reached ? middle : low;
        high = reached ? high : middle;
    }
    *rest = LESSER((u - scene->aims[low] + 0.5f) / (scene->aims[low + 1] - scene->aims[low]), BELOW_ONE);
    return low;
}

// One of the casters that a line through the cell crosses. `*count` gets their number.
INLINE Hit caster_find(const Scene *scene, uint cell, float2 u, float choice, uint *count, uint *rays) {
    const AimGrid *grid = &scene->frame.photons.aim;
    uint axis = min((uint)(3.0f * u.x), 2u);
    float3 place = (float3)(0.0f, 3.0f * u.x - axis, u.y);
    float size = aim_cell_size(grid, cell);
    Ray line = {aim_cell_corner(grid, cell) + size * (axis == 0   ? place
                                                      : axis == 1 ? place.zxy
                                                                  : place.yzx),
                (float3)(axis == 0, axis == 1, axis == 2)};
    Hit chosen = {NONE, NONE};
    for (uint i = 0; i < MOST_LINE_HITS && size > 0.0f; i++) {
        Hit hit = find_hit(scene, line, size, 0, FIND_CLOSEST);
        *rays += 1;
        if (hit.triangle == NONE)
            break;
        Surface surface = surface_at(scene, hit, line.direction);
        if (surface.material->factors.flags & MATERIAL_CASTS && sample_choice(&choice, 1.0f / ++*count))
            chosen = hit;
        float3 origin = surface_departure(&surface, line.direction, true);
        size -= dot(origin - line.origin, line.direction);
        line.origin = origin;
    }
    return chosen;
}

typedef struct Flight {
    Ray ray;
    Hit hit;
    float distance; // to the hit
    float3 flux;
    float sharpness; // of its light
    float density;   // as in caster_density, once it has scattered
    float kept;      // of the flux that it had then, for Russian roulette
    uint depth, crossings;
    bool dispersed;
    Media media;
} Flight;

// Leaves the flight at its caster. Returns false if there is none, or if no light reaches it. Photons take
// the aim's cells in order, so that neighbours meet the same triangles and materials.
KERNEL_BODY bool flight_begin(const Scene *scene, Flight *flight, Sampler sampler, uint *cell, uint *rays) {
    uint index = reverse_bits(sampler.index), casters = 0;
    uint place = upsample(index, hash(index ^ sampler.seed)) / scene->frame.photons.count;
    float across = fraction_of(reverse_bits(scramble_reversed(index, sampler.seed))), rest;
    float2 choices = sampler_pair(sampler, PHOTON_CHOICES);
    *cell = aim_sample(scene, place, &rest);
    Hit hit = caster_find(scene, *cell, (float2)(rest, across), choices.x, &casters, rays);
    if (hit.triangle == NONE)
        return false;
    Receiver receiver = {surface_at(scene, hit, 1.0f).position};
    LightSample light = light_sample(scene, receiver, sampler_pair(sampler, PHOTON_LIGHT), choices.y);
    if (!(light.pdf > 0.0f && largest(light.radiance) > 0.0f))
        return false;
    Surface surface = surface_at(scene, hit, -light.direction);
    Shadow shadow = shadow_towards(&surface, &light, false);
    if (!(shadow.length > 0.0f) ||
        (scene_has_caps(scene) && find_cap(scene, shadow.ray, shadow.length, 0, rays).triangle != NONE))
        return false;
    shadow.light.xyz =
        light.radiance *
        (dot(light.direction, surface.face_normal) * casters /
         (light.pdf * aim_density(scene, *cell, surface.face_normal) * scene->frame.photons.count));
    *flight = (Flight){.ray = {surface.position, -light.direction},
                       .hit = hit,
                       .distance = light.distant ? 0.0f : shadow.length,
                       .flux = shadow_trace(scene, shadow, rays).xyz,
                       .sharpness = light_sharpness(scene, surface.position, &light),
                       .kept = 1.0f};
    return largest(flight->flux) > 0.0f;
}

// The flux that leaves for each unit that arrives, by the adjoint of the BSDF (Veach 1997, chapter 5).
// `forward` only proposes the direction; the value is always that of `backward`, which a path from the camera
// would have built. `in` points to the light. The result lacks the faces' cosines, and *pdf is the path's.
INLINE float3 adjoint_weight(const Bsdf *forward, const Bsdf *backward, BsdfSample sample, float chance,
                             float3 in, float *pdf) {
    if (sample.pdf > 0.0f) {
        Scattering scattering = bsdf_eval(backward, in);
        *pdf = scattering.pdf;
        return scattering.value * (scattering_narrow_share(scattering) / sample.pdf);
    }
    bool refracts = sample.lobe == LOBE_GLASS && dot(sample.direction, forward->basis.z) < 0.0f;
    LobeSample back = lobe_sample(backward, sample.lobe, 0.0f, refracts ? BELOW_ONE : 0.0f);
    if (!back.smooth || !(dot(unit(back.direction), in) > 0.999f))
        return 0.0f;
    if (!HAS(VOLUME) || sample.lobe != LOBE_GLASS)
        return back.weight / chance;
    float reflected = largest(glass_fresnel(forward, forward->out.z));
    float reflected_back = largest(glass_fresnel(backward, backward->out.z));
    if (!refracts)
        return back.weight * (reflected_back / (reflected * chance));
    float narrowing = forward->out.z / (square(forward->glass_eta) * backward->out.z); // of the solid angle
    return back.weight * (narrowing * (1.0f - reflected_back) / ((1.0f - reflected) * chance));
}

// Takes the flight on by a narrow lobe of `forward`, whose other lobes it drops. Returns whether it goes on.
INLINE bool flight_scatter(const Scene *scene, Flight *flight, Surface *surface, Layers *layers,
                           Bsdf *forward, Boundary boundary, float2 u, float2 choices) {
    if (!bsdf_keep_narrow(forward))
        return false;
    LobeChoice chosen = bsdf_choose(forward, choices.x);
    BsdfSample sample = bsdf_weigh(forward, chosen, lobe_sample(forward, chosen.lobe, u, chosen.rest));
    float3 in = -flight->ray.direction;
    float cosine = dot(sample.direction, surface->face_normal);
    bool transmitted = bsdf_is_transmission(forward, sample.direction);
    bool crosses = sample.lobe == LOBE_THIN && sample.pdf == 0.0f;
    if (!(largest(sample.weight) > 0.0f) || (crosses ? !flight->depth : transmitted != (cosine < 0.0f)))
        return false;
    flight->ray = (Ray){surface_departure(surface, sample.direction, transmitted), sample.direction};
    flight->media = transmitted ? boundary.beyond : boundary.before;
    if (crosses) {
        flight->flux *= sample.weight;
        return flight->crossings++ < MAX_CROSSINGS;
    }
    float slant = fabs(cosine) / dot(in, surface->face_normal), pdf = 0.0f;
    if (transmitted) {
        surface->face_normal = -surface->face_normal;
        layers->normal = -layers->normal;
        layers->coat_normal = -layers->coat_normal;
        layers->eta = layers->eta > 0.0f ? 1.0f / layers->eta : 0.0f;
    }
    Bsdf backward;
    bsdf_from_layers(&backward, scene->albedo_tables, layers, surface->face_normal, sample.direction);
    if (!scattering_reverses(surface, &backward, in))
        return false;
    float3 weight = slant * adjoint_weight(forward, &backward, sample, chosen.chance, in, &pdf);
    flight->flux *= weight;
    if (flight->depth++ == 0) {
        flight->density = caster_density(caster_share(scene, surface, &backward, in), pdf, flight->sharpness);
        return largest(flight->flux) > 0.0f && flight->density > 0.0f;
    }
    // Gathering it here is one more way to find its light, which lowers its advantage further on.
    int level;
    float size = photon_cell_size(scene, surface->position, &level);
    flight->density = 1.0f / reaches_joined(1.0f / flight->density,
                                            receiver_reach(scene, surface, &backward, size, in, pdf));
    flight->kept *= largest(weight);
    float survival = LESSER(flight->kept / 0.25f, 1.0f);
    flight->flux /= survival;
    flight->kept /= survival;
    return choices.y < survival;
}

// The stored photon is drawn from all that a flight could leave, by how much each surface would gather.
typedef struct Landing {
    Photon photon;
    float weight, all_weights;
    float choice;
} Landing;

INLINE void landing_offer(Landing *landing, const Scene *scene, const Flight *flight, const Surface *surface,
                          const Bsdf *bsdf, uint history) {
    bool casts = surface->material->factors.flags & MATERIAL_CASTS;
    float weight = largest(flight->flux) * (casts ? 1.0f - 0.9f * bsdf_narrow_chance(bsdf) : 1.0f);
    landing->all_weights += weight;
    if (!sample_choice(&landing->choice, weight / landing->all_weights))
        return;
    int level;
    float size = photon_cell_size(scene, surface->position, &level);
    float3 light = flight->flux / -dot(flight->ray.direction, surface->face_normal);
    landing->weight = weight;
    landing->photon = (Photon){ARRAY3(light),
                               photon_cell_key(scene, surface->position, size, level),
                               octahedral_encode(-flight->ray.direction),
                               octahedral_encode(surface->face_normal),
                               flight->density,
                               history};
}

KERNEL_BODY Landing flight_follow(const Scene *scene, Flight *flight, Sampler sampler, uint cell,
                                  uint *rays) {
    enum { WAVELENGTH_CODES = (1 << PHOTON_WAVELENGTH_BITS) - 1 };
    float2 fate = sampler_pair(sampler, PHOTON_FATE);
    Landing landing = {.choice = fate.x};
    uint most_depth = min(scene->frame.bounces, (uint)CAUSTIC_MOST_DEPTH) - 1;
    for (uint pair = PHOTON_SCATTER;; pair += 2) {
        Surface surface = surface_along(scene, flight->hit, flight->ray);
        if (pair > PHOTON_SCATTER)
            flight->distance = magnitude(surface.position - flight->ray.origin);
        Boundary boundary = boundary_at(scene, &surface, flight->media, flight->ray.direction, rays);
        flight->flux *= media_transmittance(scene, boundary.before, flight->distance);
        if (material_is_unlit(surface.material) || !(largest(flight->flux) > 0.0f))
            break;
        if (boundary.hidden) {
            flight->ray.origin = surface_departure(&surface, flight->ray.direction, true);
            flight->media = boundary.beyond;
            if (flight->crossings++ >= MAX_CROSSINGS)
                break;
        } else {
            bool disperses = surface_bounds_medium(&surface) && (media_disperse(scene, boundary.before) ||
                                                                 media_disperse(scene, boundary.beyond));
            float eta = boundary_eta(scene, &surface, boundary, disperses ? wavelength_of(fate.y) : 0.0f);
            Layers layers = material_layers(scene, &surface, eta);
            Bsdf forward; // with no face, its normals are not tilted
            bsdf_from_layers(&forward, scene->albedo_tables, &layers, 0.0f, -flight->ray.direction);
            uint code = flight->dispersed ? 1 + (uint)(fate.y * WAVELENGTH_CODES) : 0;
            if (flight->depth && bsdf_is_rough(&forward))
                landing_offer(&landing, scene, flight, &surface, &forward,
                              (cell << PHOTON_WAVELENGTH_BITS | code) << PHOTON_DEPTH_BITS | flight->depth);
            flight->dispersed |= disperses;
            if (!(surface.material->factors.flags & MATERIAL_CASTS) ||
                !flight_scatter(scene, flight, &surface, &layers, &forward, boundary,
                                sampler_pair(sampler, pair), sampler_pair(sampler, pair + 1)) ||
                flight->depth > most_depth)
                break;
        }
        if (!is_finite(flight->ray.origin + flight->ray.direction))
            break;
        *rays += 1;
        flight->hit = hit_or_cap(scene, flight->ray, find_hit(scene, flight->ray, FAR_AWAY, 0, FIND_CLOSEST),
                                 flight->media, rays);
        if (flight->hit.triangle == NONE)
            break;
    }
    return landing;
}

// Traces `count` photons of the map, from number `first` on. The slots begin zeroed.
kernel WHOLE_UNIT void trace_photons(DECLARE(TRACE_PHOTONS_PARAMETERS)) {
    Scene scene = SCENE_FROM_PARAMETERS;
    if (get_global_id(0) == 0)
        watchdog->finished = 1;
    if (get_global_id(0) >= count)
        return;
    uint index = first + get_global_id(0), rays = 0, cell;
    Sampler sampler = sampler_create(0, index, frame.photons.seed);
    Flight flight;
    if (flight_begin(&scene, &flight, sampler, &cell, &rays)) {
        Landing landing = flight_follow(&scene, &flight, sampler, cell, &rays);
        float3 light = VECTOR(landing.photon.light) * (landing.all_weights / landing.weight);
        if (landing.weight > 0.0f && is_finite(light)) {
            new_photons[index] = landing.photon;
            vstore3(light, 0, new_photons[index].light);
            uint lot = hash(index + sampler.seed);
            global PhotonSlot *slot =
                new_slots + (size_t)(landing.photon.key & frame.photons.bucket_mask) * BUCKET_SLOTS +
                lot % BUCKET_SLOTS;
            atomic_inc(&slot->count);
            atomic_max(&slot->kept, lot >> PHOTON_INDEX_BITS << PHOTON_INDEX_BITS | photon_ticket(index));
        }
    }
    rays_count(ray_counters, rays);
}
