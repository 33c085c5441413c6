// Owen-scrambled Sobol points, in pairs of dimensions that are shuffled apart (Burley 2020), and the warps
// that turn them into directions.
#ifndef INTEGRATOR_SAMPLER_CL
#define INTEGRATOR_SAMPLER_CL

#include "geometry/math.cl"

typedef struct Sampler {
    uint index;      // of the sample, with its bits reversed
    uint pixel_rank; // the pixel's Morton code, with its bits reversed
    uint seed;       // the same for the whole picture
} Sampler;

// What each pair is for. A path's vertex v uses pair v * PAIRS_PER_VERTEX + one of the later ones.
enum { PAIR_PIXEL, PAIR_LENS, PAIR_WAVELENGTH, PAIR_LIGHT, PAIR_SCATTER, PAIR_CHOICES, PAIR_ROULETTE };
enum { PAIRS_PER_VERTEX = 4 };

// One more for each vertex, with a guide or photons. It lies beyond all the others.
enum { PAIR_LEARNT = 1 << 16 };

INLINE uint reverse_bits(uint x) {
#ifdef DEVICE_NVIDIA
    __asm__("brev.b32 %0, %0;" : "+r"(x));
    return x;
#else
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    return as_uint(as_uchar4(x).wzyx);
#endif
}

// Flips each bit by a hash of the lower ones: an Owen scramble of the reversed number (Vegdahl 2021).
INLINE uint scramble_reversed(uint x, uint seed) {
    x ^= x * 0x3d20adeau;
    x += seed;
    x *= seed >> 16 | 1u;
    x ^= x * 0x05526c56u;
    return x ^ x * 0x53a22864u;
}

// The first two Sobol dimensions, shuffled and scrambled. The index and the result have their bits reversed.
INLINE uint2 sobol_reversed(uint index, uint seed) {
    uint first = reverse_bits(scramble_reversed(index, seed));
    // The second dimension's matrix is Pascal's triangle modulo 2, which factors into five shifts.
    uint second = first ^ first >> 16;
    second ^= (second & 0xff00ff00u) >> 8;
    second ^= (second & 0xf0f0f0f0u) >> 4;
    second ^= (second & 0xccccccccu) >> 2;
    second ^= (second & 0xaaaaaaaau) >> 1;
    uint other_seed = hash(seed);
    return (uint2)(scramble_reversed(first, other_seed), scramble_reversed(second, hash(other_seed)));
}

INLINE uint spread_bits(uint x) {
    x = (x | x << 8) & 0x00ff00ffu;
    x = (x | x << 4) & 0x0f0f0f0fu;
    x = (x | x << 2) & 0x33333333u;
    return (x | x << 1) & 0x55555555u;
}

INLINE uint gather_bits(uint x) {
    x &= 0x55555555u;
    x = (x | x >> 1) & 0x33333333u;
    x = (x | x >> 2) & 0x0f0f0f0fu;
    x = (x | x >> 4) & 0x00ff00ffu;
    return (x | x >> 8) & 0x0000ffffu;
}

INLINE Sampler sampler_create(uint2 pixel, uint sample, uint seed) {
    return (Sampler){reverse_bits(sample), reverse_bits(spread_bits(pixel.x) | spread_bits(pixel.y) << 1),
                     hash(seed + 0x9e3779b9u)};
}

// The pixel that it was created for.
INLINE uint2 sampler_pixel(Sampler sampler) {
    uint code = reverse_bits(sampler.pixel_rank);
    return (uint2)(gather_bits(code), gather_bits(code >> 1));
}

INLINE float2 fractions_of_reversed(uint2 bits) {
    return (float2)(fraction_of(reverse_bits(bits.x)), fraction_of(reverse_bits(bits.y)));
}

// Independent between pixels.
INLINE float2 sampler_pair(Sampler sampler, uint pair) {
    uint seed = hash(hash(sampler.pixel_rank ^ sampler.seed) + pair * 0x9e3779b9u);
    return fractions_of_reversed(sobol_reversed(sampler.index, seed));
}

// All pixels share one sequence, and each shifts it digitally by a Sobol point of its own. Neighbours then
// take well-spread samples, which makes their errors blue noise (after Ahmed and Wonka 2020).
INLINE float2 sampler_blue_pair(Sampler sampler, uint pair) {
    uint seed = hash(sampler.seed + pair * 0x9e3779b9u);
    return fractions_of_reversed(sobol_reversed(sampler.index, seed) ^
                                 sobol_reversed(sampler.pixel_rank, seed * 0x2c9277b5u + 1u));
}

INLINE float2 sample_disc(float2 u) {
    return sqrt(u.x) * circle_point(u.y);
}

// Around +Z, with density z / pi.
INLINE float3 sample_cosine_hemisphere(float2 u) {
    return (float3)(sample_disc(u), sqrt(1.0f - u.x));
}

// Around +Z, from a height of `lowest` up.
INLINE float3 sample_spherical_cap(float2 u, float lowest) {
    float z = 1.0f - u.x * (1.0f - lowest);
    return (float3)(root(1.0f - z * z) * circle_point(u.y), z);
}

// Weights of the second and third corner, uniform in area, with little distortion (Heitz 2019).
INLINE float2 sample_triangle(float2 u) {
    return CHOOSE(u.y > u.x, (float2)(0.5f * u.x, u.y - 0.5f * u.x), (float2)(u.x - 0.5f * u.y, 0.5f * u.y));
}

// From -1 to 1, with density 1 - |x|.
INLINE float sample_tent(float u) {
    return copysign(1.0f - root(2.0f * LESSER(u, 1.0f - u)), u - 0.5f);
}

// Whether an event of this chance happens. Leaves `u` uniform again, for the next choice.
INLINE bool sample_choice(float *u, float chance) {
    bool happens = *u < chance;
    float rescaled = (happens ? *u : *u - chance) / (happens ? chance : 1.0f - chance);
    *u = LESSER(rescaled, BELOW_ONE);
    return happens;
}

#endif
