// Where photons are aimed, where they are kept, and the weights that share a caustic between them and the
// paths from the camera.
//
// A caustic is light that narrow lobes have turned on its way to a receiver. The caster is the one nearest to
// the light, and photons begin on it.
#ifndef LIGHT_PHOTON_MAP_CL
#define LIGHT_PHOTON_MAP_CL

#include "integrator/scatter.cl"
#include "material/media.cl"

// Photons serve paths of at most this many scatterings.
enum { CAUSTIC_MOST_DEPTH = 24 };

enum { PHOTON_DEPTH_BITS = 5, PHOTON_WAVELENGTH_BITS = 9 };

INLINE bool scene_has_photons(const Scene *scene) {
    return HAS(CAUSTICS) && scene->frame.photons.count;
}

INLINE float aim_cell_size(const AimGrid *grid, uint cell) {
    return grid->cell_size * (1 << 2 * (cell / AIM_LEVEL_CELLS)); // AIM_GROWTH is 4
}

INLINE float3 aim_cell_corner(const AimGrid *grid, uint cell) {
    uint3 place = (uint3)(cell, cell / AIM_SIDE, cell / (AIM_SIDE * AIM_SIDE)) % AIM_SIDE;
    return VECTOR(grid->center) + (convert_float3(place) - 0.5f * AIM_SIDE) * aim_cell_size(grid, cell);
}

// NONE beyond the last level.
INLINE uint aim_cell(const AimGrid *grid, float3 position) {
    float3 place = (position - VECTOR(grid->center)) / grid->cell_size;
    uint level = 0;
    for (; level < AIM_LEVELS && !(largest(fabs(place)) < 0.5f * AIM_SIDE); level++)
        place *= 1.0f / AIM_GROWTH;
    uint3 index = min(convert_uint3(place + 0.5f * AIM_SIDE), (uint3)(AIM_SIDE - 1));
    return level < AIM_LEVELS ? ((level * AIM_SIDE + index.z) * AIM_SIDE + index.y) * AIM_SIDE + index.x
                              : NONE;
}

// The chance that a photon begins on a unit of area in a cell, which it crosses along one of the three axes.
// `aims` holds the cells' cumulative chances, from 0 to NONE.
INLINE float aim_density(const Scene *scene, uint cell, float3 normal) {
    if (cell == NONE)
        return 0.0f;
    float chance = (scene->aims[cell + 1] - scene->aims[cell]) * 0x1p-32f;
    return chance * average(fabs(normal)) / square(aim_cell_size(&scene->frame.photons.aim, cell));
}

// Whether a photon can go back the way that a path scatters here. It cannot undo what keeps a path above a
// face with smooth normals.
INLINE bool scattering_reverses(const Surface *surface, const Bsdf *bsdf, float3 direction) {
    return surface->material->factors.flags & MATERIAL_CASTS && !bsdf->tilted &&
           (dot(direction, surface->face_normal) < 0.0f) == bsdf_is_transmission(bsdf, direction);
}

// The part of a photon's advantage that depends on the caster alone. Here and below, `direction` is the
// light's, and the BSDF is the camera's.
INLINE float caster_share(const Scene *scene, const Surface *surface, const Bsdf *bsdf, float3 direction) {
    if (surface->cap)
        return 0.0f;
    return aim_density(scene, aim_cell(&scene->frame.photons.aim, surface->position), surface->face_normal) /
           (GREATER(fabs(dot(direction, surface->face_normal)), 1e-3f) * bsdf_narrow_chance(bsdf));
}

// How densely photons leave the caster, against how densely paths find the light from it, by sampling either.
// A pdf of 0 stands for a smooth lobe, and `sharpness` is as in LightSample.
INLINE float caster_density(float share, float bsdf_pdf, float sharpness) {
    if (!(share > 0.0f && sharpness > 0.0f))
        return 0.0f;
    return LESSER(share / (1.0f / sharpness + (bsdf_pdf > 0.0f ? 1.0f / bsdf_pdf : 0.0f)), FAR_AWAY);
}

// The side of the photons' cells around a point. It grows in steps of half an octave.
INLINE float photon_cell_size(const Scene *scene, float3 position, int *level) {
    const PhotonMapInfo *map = &scene->frame.photons;
    float3 offset = (position - VECTOR(scene->frame.lens.eye)) / map->nearest;
    *level = (int)(native_log2(clamp(dot(offset, offset), 1.0f, 1e18f)) + map->shift[3]);
    return map->cell_size * (1 << (*level >> 1)) * (*level & 1 ? 1.4142136f : 1.0f);
}

INLINE uint photon_cell_key(const Scene *scene, float3 position, float size, int level) {
    const PhotonMapInfo *map = &scene->frame.photons;
    float3 place = (position - VECTOR(scene->frame.lens.eye)) / size + VECTOR(map->shift);
    uint3 cell = as_uint3(convert_int3(floor(clamp(place, -1e9f, 1e9f))));
    return hash(cell.x + hash(cell.y + hash(cell.z + hash(level + map->seed))));
}

// The mean area that a plane has in the cell of one of its points, for unit cells that lie at random. It is
// the density at 0 of three tents' sum, each as wide as one component of the normal.
INLINE float photon_cell_area(float3 normal) {
    float3 n = fabs(normal);
    float a = largest(n), c = -largest(-n), b = GREATER(n.x + n.y + n.z - a - c, 1e-3f);
    float ratio = c / b, excess = GREATER(b + c - a, 0.0f);
    float spread = b * (1.0f / 3.0f + square(ratio) * (1.0f / 6.0f - ratio * (1.0f / 30.0f)));
    float tail = excess * square(square(excess) / (b * GREATER(c, 1e-3f))) * (1.0f / 60.0f);
    return (1.0f + (tail - spread) / a) / a;
}

// What a photon is worth to a receiver, against a matte one. Few of a slot's photons arrive inside a narrow
// lobe, and the one that stands for them all would be a firefly.
INLINE float receiver_worth(const Bsdf *bsdf) {
    return mix(1.0f, clamp(2.0f * bsdf->alpha.y, 0.01f, 1.0f), bsdf_narrow_chance(bsdf));
}

// Times caster_density, this is the photons' advantage: how much likelier they are to make a path by being
// gathered here than the camera is (after Georgiev et al. 2012). Narrow lobes between the two ends serve both
// alike. Where photons end, `pdf` is scatter_pdf, so a caustic that the guide finds well stays with the
// paths. Where they can go on, it is the BSDF's own, since they know no guide.
INLINE float receiver_reach(const Scene *scene, const Surface *surface, const Bsdf *bsdf, float cell_size,
                            float3 direction, float pdf) {
    float cosine = dot(direction, surface->face_normal);
    if ((cosine < 0.0f) != bsdf_is_transmission(bsdf, direction) || !(pdf > 0.0f))
        return 0.0f;
    return receiver_worth(bsdf) * scene->frame.photons.per_sample * square(cell_size) * fabs(cosine) / pdf;
}

// The share of a caustic that is left to the camera's path, by the power heuristic.
INLINE float caustic_path_weight(float advantage) {
    return 1.0f / (1.0f + square(LESSER(advantage, 1e15f)));
}

// The reach of two ways to find a caustic, taken as one by the power heuristic. The camera's path counts as a
// receiver whose reach is 1 over caster_density.
INLINE float reaches_joined(float first, float second) {
    return hypot(first, second);
}

// The share of a caustic that is left to a receiver, among others of that joined reach.
INLINE float receiver_weight(float reach, float others) {
    return reach > 0.0f ? caustic_path_weight(others / reach) : 0.0f;
}

// A slot knows its photon by a shuffled index, so that a tie among the random bits favours no caster.
INLINE uint photon_ticket(uint index) {
    return index * 0x9e377u % MOST_PHOTONS;
}

INLINE uint photon_of_ticket(uint ticket) {
    return ticket * 0x3e647u % MOST_PHOTONS;
}

// The last photon that a path has met at a vertex. Only learning reads it.
typedef struct Merge {
    float light;     // that all the photons of its slot would bring, were there no other way to find it
    float count;     // of those
    float advantage; // as in receiver_reach
    uint aim_cell;
    uint slots; // that it stands for
} Merge;

// What a path knows as it gathers photons.
typedef struct Gatherer {
    float3 weight;
    uint depth;
    float wavelength; // from 0 to 1, or negative for white light
    float reach;      // as in Path
    float choice;     // of one slot that stands for all, from 0 to 1; negative to gather each
    Guidance guidance;
} Gatherer;

// What a photon's wavelength leaves of it. A path that has its own is tinted already.
INLINE float3 photon_tint(const Scene *scene, uint history, float wavelength) {
    enum { MOST = (1 << PHOTON_WAVELENGTH_BITS) - 1 };
    uint code = history >> PHOTON_DEPTH_BITS & MOST, bins = scene->frame.photons.wavelength_bins;
    if (!HAS(DISPERSION) || !code)
        return 1.0f;
    float own = (code - 0.5f) * (1.0f / MOST);
    return wavelength < 0.0f ? wavelength_color(own)
                             : (float3)((uint)(own * bins) == (uint)(wavelength * bins) ? bins : 0.0f);
}

// Chooses one of a bucket's slots by its photons, and gives it the count of all.
INLINE PhotonSlot slot_choose(global const PhotonSlot *slots, float choice) {
    uint4 first = WORDS(slots, 0), second = WORDS(slots, 1);
    uint half_count = first.x + first.z, count = half_count + second.x + second.z;
    uint chosen = (uint)(choice * count);
    uint4 pair = chosen < half_count ? first : second;
    return (PhotonSlot){count,
                        (chosen < half_count ? chosen : chosen - half_count) < pair.x ? pair.y : pair.w};
}

// Each slot of the cell's bucket gives one photon, which stands for all that landed in it (Hachisuka and
// Jensen 2010).
INLINE float3 photons_gather(const Scene *scene, const Surface *surface, const Bsdf *bsdf, Gatherer gatherer,
                             float cell_size, int level, Merge *merge) {
    uint key = photon_cell_key(scene, surface->position, cell_size, level);
    global const PhotonSlot *slots =
        scene->photon_slots + (key & scene->frame.photons.bucket_mask) * BUCKET_SLOTS;
    uint most_depth = min(scene->frame.bounces, (uint)CAUSTIC_MOST_DEPTH);
    float3 sum = 0.0f;
#pragma unroll 1
    for (uint i = 0; i < (gatherer.choice < 0.0f ? BUCKET_SLOTS : 1); i++) {
        PhotonSlot slot = gatherer.choice < 0.0f ? slots[i] : slot_choose(slots, gatherer.choice);
        if (!slot.count)
            continue;
        global const Photon *photon = scene->photons + photon_of_ticket(slot.kept);
        if (photon->key != key || gatherer.depth + photon->history % (1 << PHOTON_DEPTH_BITS) >= most_depth)
            continue;
        float3 direction = unit(octahedral_decode(photon->direction));
        float alike = dot(unit(octahedral_decode(photon->normal)), surface->face_normal);
        if ((bsdf_is_transmission(bsdf, direction) ? -alike : alike) < 0.5f)
            continue;
        Scattering scattering = bsdf_eval(bsdf, direction);
        if (!(scattering.pdf > 0.0f))
            continue;
        // The part that a photon could have gone on with is shared with the path's earlier vertices.
        float passing =
            scattering_reverses(surface, bsdf, direction) ? scattering_narrow_share(scattering) : 0.0f;
        float reach = receiver_reach(scene, surface, bsdf, cell_size, direction, 1.0f);
        float ending_reach = reach / scatter_pdf(gatherer.guidance, direction, scattering.pdf);
        float passing_reach = reach / scattering.pdf, path_reach = 1.0f / photon->density;
        float share = slot.count / (square(cell_size) * photon_cell_area(surface->face_normal));
        float3 light = gatherer.weight * scattering.value * (share * VECTOR(photon->light)) *
                       photon_tint(scene, photon->history, gatherer.wavelength);
        sum +=
            light * mix(receiver_weight(ending_reach, path_reach),
                        receiver_weight(passing_reach, reaches_joined(path_reach, gatherer.reach)), passing);
        float own = mix(1.0f, receiver_weight(passing_reach, gatherer.reach), passing);
        *merge = (Merge){own * average(light), slot.count, ending_reach * photon->density,
                         photon->history >> (PHOTON_DEPTH_BITS + PHOTON_WAVELENGTH_BITS), merge->slots + 1};
    }
    return sum;
}

#endif
