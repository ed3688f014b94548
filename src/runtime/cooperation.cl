// The rest of the prelude: what work-items and groups do together, and other inline PTX. Few kernels need it.
// It comes after a user's functions, and renames its own, so that users are free to choose any name.

#define post_word clave_post_word
#define peek_word clave_peek_word
#define warp_from_below clave_warp_from_below
#define warp_across clave_warp_across
#define warp_agreeing clave_warp_agreeing
#define atomic_add_ulong clave_atomic_add_ulong
#define atomic_add_float clave_atomic_add_float
#define atomic_add_double clave_atomic_add_double

// `f(lane)` for each lane of a vector, with commas between.
#define each_lane(lanes, f, v) JOIN(each_lane, lanes)(f, v)
#define each_lane1(f, v) f(v)
#define each_lane2(f, v) f((v).lo), f((v).hi)
#define each_lane4(f, v) each_lane2(f, (v).lo), each_lane2(f, (v).hi)
#define each_lane8(f, v) each_lane4(f, (v).lo), each_lane4(f, (v).hi)
#define each_lane16(f, v) each_lane8(f, (v).lo), each_lane8(f, (v).hi)

// NVIDIA's compiler takes inline PTX, and runs each 32 work-items of a group as one warp.
#define HAS_PTX (PTX_LEVEL != 0)

#if PTX_LEVEL >= 70
#define pause_for(nanoseconds) asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds))
#else
#define pause_for(nanoseconds) ((void)0)
#endif

// Loads data that is not needed again, and that the caches should therefore drop first.
#if HAS_PTX
#define load_once clave_load_once
static inline uint4 load_once(global const uint4* pointer, const bool past_first_cache) {
    uint a, b, c, d;
#if PTX_LEVEL >= 90
    if (past_first_cache) {
        asm volatile("{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy, 1.0;"
                     "ld.global.nc.L1::no_allocate.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], policy; }"
                     : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"(pointer));
        return (uint4)(a, b, c, d);
    }
#endif
    asm volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"(pointer));
    return (uint4)(a, b, c, d);
}
#else
#define load_once(pointer, past_first_cache) (*(pointer))
#endif

// Words that groups pass to each other within a launch. Each says by itself that it has been posted, so no order
// between words matters. OpenCL 1.2 promises that only of 32-bit atomics, where 64 bits carry two marked halves.
#if HAS_PTX
#define post_status(pointer, word) (*(volatile global uint*)(pointer) = (word))
#define peek_status(pointer) (*(volatile global uint*)(pointer))
#if PTX_LEVEL >= 70
#define SEEN_BY_ALL "relaxed.gpu"
#else
#define SEEN_BY_ALL "volatile"
#endif
static inline void post_word(global ulong* pointer, uint word) {
    asm volatile("st." SEEN_BY_ALL ".global.u64 [%0], %1;" ::"l"(pointer), "l"(upsample(1U, word)) : "memory");
}
static inline bool peek_word(global ulong* pointer, uint* word) {
    ulong seen;
    asm volatile("ld." SEEN_BY_ALL ".global.u64 %0, [%1];" : "=l"(seen) : "l"(pointer) : "memory");
    *word = (uint)seen;
    return seen >> 32 != 0;
}
#else
#define post_status(pointer, word) atomic_xchg(pointer, word)
#define peek_status(pointer) atomic_or(pointer, 0)
static inline void post_word(global ulong* pointer, uint word) {
    post_status((global uint*)pointer, word << 16 | 1);
    post_status((global uint*)pointer + 1, word | 1);
}
static inline bool peek_word(global ulong* pointer, uint* word) {
    const uint low = peek_status((global uint*)pointer), high = peek_status((global uint*)pointer + 1);
    *word = (high & 0xFFFF0000) | low >> 16;
    return (low & high & 1) != 0;
}
#endif

// Orders a work-item's accesses as other groups see them. It has no portable twin, since mem_fence reaches no
// further than the group: this one builds only on PoCL's CPU device.
#if HAS_PTX
#define device_fence() asm volatile("membar.gl;" ::: "memory")
#else
#define device_fence() __sync_synchronize()
#endif

// A whole warp calls these together. Their twins, such as those in ops/group.cl, use local memory.
#if HAS_PTX
#define warp_barrier() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
static inline uint warp_from_below(uint word, uint distance) {
    asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;" : "+r"(word) : "r"(distance));
    return word;
}
// The word of the lane whose number differs from this one's in these bits.
static inline uint warp_across(uint word, uint bits) {
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(bits));
    return word;
}
// The lanes whose `word` has the same value as this one's in one bit.
static inline uint warp_agreeing(uint word, uint bit) {
    uint lanes;
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 "vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                 : "=r"(lanes) : "r"(word), "r"(bit));
    return lanes;
}
#endif

// Atomic sums in global memory that OpenCL 1.2 lacks. None gives the old value.
#if GPU_SHAPE && defined(cl_khr_int64_base_atomics) && !defined(PORTABLE)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define clave_atomic_add_ulong(pointer, value) ((void)atom_add(pointer, (ulong)(value)))
#ifdef cl_khr_fp64
static inline void atomic_add_double(global double* pointer, double value) {
#if HAS_PTX
    asm volatile("red.global.add.f64 [%0], %1;" ::"l"(pointer), "d"(value) : "memory");
#else
    volatile global ulong* const bits = (volatile global ulong*)pointer;
    for (ulong seen = atom_add(bits, 0UL), expected = ~seen; seen != expected;) {
        expected = seen;
        seen = atom_cmpxchg(bits, seen, as_ulong(as_double(seen) + value));
    }
#endif
}
#endif
#else
// Each sum carries for itself, so the halves agree once all are done. The low half comes first in memory.
static inline void atomic_add_ulong(global ulong* pointer, ulong value) {
    const uint low = (uint)value;
    const uint high = (uint)(value >> 32) + (atomic_add((global uint*)pointer, low) > ~low);
    if (high != 0) atomic_add((global uint*)pointer + 1, high);
}
#endif

static inline void atomic_add_float(global float* pointer, float value) {
#if HAS_PTX
    // The instruction flushes subnormal numbers, which changes no sum with a term this large.
    if (fabs(value) >= 0x1p-100f) {
        asm volatile("red.global.add.f32 [%0], %1;" ::"l"(pointer), "f"(value) : "memory");
        return;
    }
#endif
    volatile global uint* const bits = (volatile global uint*)pointer;
    for (uint seen = atomic_or(bits, 0), expected = ~seen; seen != expected;) {
        const uint sum = as_uint(as_float(seen) + value);
        expected = seen;
        if (sum != seen) seen = atomic_cmpxchg(bits, seen, sum);
    }
}

// A warp's product of 16 x 8 by 8 x 8 on tensor cores. Elsewhere a product simply keeps its full precision.
#if PTX_LEVEL >= 80
#define round_to_tf32 clave_round_to_tf32
static inline float round_to_tf32(float x) {
    uint bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
    return as_float(bits);
}
#define warp_multiply_tf32(c0, c1, c2, c3, a0, a1, a2, a3, b0, b1)                                     \
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, " \
                 "{%8, %9}, {%0, %1, %2, %3};"                                                         \
                 : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)                                              \
                 : "r"(as_uint(a0)), "r"(as_uint(a1)), "r"(as_uint(a2)), "r"(as_uint(a3)), "r"(as_uint(b0)), \
                   "r"(as_uint(b1)))
#endif
