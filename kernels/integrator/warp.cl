// What the work-items of one of NVIDIA's warps do together. Elsewhere each acts alone.
#ifndef INTEGRATOR_WARP_CL
#define INTEGRATOR_WARP_CL

#include "geometry/math.cl"

#ifdef DEVICE_NVIDIA
enum { WARP_SIZE = 32 };

// A bit for each lane. All of the warp must call this and the next two.
INLINE uint warp_vote(bool condition) {
    uint lanes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                     : "=r"(lanes)
                     : "r"((uint)condition));
    return lanes;
}

INLINE uint warp_first(uint value) {
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(value));
    return value;
}

// As a loop's condition, it also brings the lanes together again in each turn.
INLINE bool warp_any(bool condition) {
    return warp_vote(condition);
}

INLINE uint lanes_before(uint lanes) {
    return popcount(lanes & ((1u << get_local_id(0) % WARP_SIZE) - 1));
}

// Takes a number from each of two counters, where it is wanted. Atomics on one cache line take turns, so a
// warp makes just one.
INLINE uint2 counters_take(global uint *counters, bool first, bool second) {
    uint firsts = warp_vote(first), seconds = warp_vote(second);
    ulong starts = 0;
    if (get_local_id(0) % WARP_SIZE == 0 && firsts | seconds)
        __asm__ volatile("atom.global.add.u64 %0, [%1], %2;"
                         : "=l"(starts)
                         : "l"(counters), "l"(upsample(popcount(seconds), popcount(firsts))));
    return (uint2)(warp_first((uint)starts) + lanes_before(firsts),
                   warp_first((uint)(starts >> 32)) + lanes_before(seconds));
}
#else
INLINE bool warp_any(bool condition) {
    return condition;
}

INLINE uint2 counters_take(global uint *counters, bool first, bool second) {
    return (uint2)(first ? atomic_inc(counters) : 0, second ? atomic_inc(counters + 1) : 0);
}
#endif

#endif
