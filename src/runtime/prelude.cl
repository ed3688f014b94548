// Comes before every built-in kernel. Each vendor path has a portable twin, which PORTABLE selects.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Every operation rounds by itself, as on the host; a kernel that wants fma says so.
#pragma OPENCL FP_CONTRACT OFF

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define AS(type, value) JOIN(as_, type)(value)
#ifdef LIMITS_REGISTERS
#define KERNEL(group_size) kernel void  // NVIDIA ignores the limit for a kernel that requires a size
#else
#define KERNEL(group_size) kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) void
#endif

// The sum of a vector's lanes, in pairs.
#define add_lanes1(v) (v)
#define add_lanes2(v) ((v).lo + (v).hi)
#define add_lanes4(v) add_lanes2((v).lo + (v).hi)
#define add_lanes8(v) add_lanes4((v).lo + (v).hi)
#define add_lanes16(v) add_lanes8((v).lo + (v).hi)

// `f(lane)` for each lane of a vector, with commas between.
#define each_lane(lanes, f, v) JOIN(each_lane, lanes)(f, v)
#define each_lane1(f, v) f(v)
#define each_lane2(f, v) f((v).lo), f((v).hi)
#define each_lane4(f, v) each_lane2(f, (v).lo), each_lane2(f, (v).hi)
#define each_lane8(f, v) each_lane4(f, (v).lo), each_lane4(f, (v).hi)
#define each_lane16(f, v) each_lane8(f, (v).lo), each_lane8(f, (v).hi)

#if defined(__clang__) && defined(__x86_64__) && !defined(PORTABLE)

// Left to itself, PoCL calls a large function from a hot loop, and passes its vectors through memory.
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE static __attribute__((noinline, cold))
// Stores an aligned vector past the cache, which spares the read of the line that it replaces.
#define store_streaming(value, pointer) __builtin_nontemporal_store(value, pointer)
// Streaming stores are weakly ordered: this publishes them before the work-item ends.
#define finish_streaming() __builtin_ia32_sfence()
// Asks for a line that a stream will reach soon. An address past the buffer's end does no harm.
#define prefetch_ahead(pointer, bytes) __builtin_prefetch((const void*)((size_t)(pointer) + (bytes)))
// These move a vector at an address that is aligned for one lane only. PoCL's vloadn and vstoren go lane by lane.
#define unaligned(space, type, lanes, pointer)                                \
    (*({                                                                      \
        typedef JOIN(type, lanes) __attribute__((aligned(sizeof(type)))) any; \
        (space any*)(pointer);                                                \
    }))
#define load_unaligned(type, lanes, pointer) unaligned(global const, type, lanes, pointer)
#define load_private(type, lanes, pointer) unaligned(private const, type, lanes, pointer)
#define store_unaligned(type, lanes, value, pointer) (unaligned(global, type, lanes, pointer) = (value))

#else

// Static, so that the helpers that a kernel does not call are never compiled.
#define ALWAYS_INLINE static inline
#define NEVER_INLINE static
// Intel's CPU runtime compiles through SPIR, so it has no x86 built-ins, but it keeps the hint on a store and
// takes assembly. Releases before 2026.2, with clang 23, are untried.
#if defined(cl_intel_vec_len_hint) && __clang_major__ >= 23 && !GPU_SHAPE && !defined(PORTABLE)
#define store_streaming(value, pointer) __builtin_nontemporal_store(value, pointer)
#define finish_streaming() __asm__ volatile("sfence" ::: "memory")
#else
#define store_streaming(value, pointer) (*(pointer) = (value))
#define finish_streaming()
#endif
#if PTX_LEVEL != 0
static inline void prefetch_ahead(global const void* pointer, ulong bytes) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"((ulong)pointer + bytes));
}
#else
#define prefetch_ahead(pointer, bytes) ((void)0)
#endif
#define load_unaligned(type, lanes, pointer) JOIN(vload, lanes)(0, pointer)
#define load_private load_unaligned
#define store_unaligned(type, lanes, value, pointer) JOIN(vstore, lanes)(value, 0, pointer)

#endif

// Whether a vector comparison holds in some lane. PoCL's `any` tests lane by lane. Oclgrind, which compiles
// to SPIR, would see only the first lane of the reduction.
#if defined(__has_builtin) && !defined(__SPIR__) && !defined(PORTABLE)
#if __has_builtin(__builtin_reduce_or)
#define any_lane(mask) (__builtin_reduce_or(mask) < 0)
#endif
#endif
#ifndef any_lane
#define any_lane(mask) any(mask)
#endif

// NVIDIA's compiler takes inline PTX, and runs each 32 work-items of a group as one warp.
#define HAS_PTX (PTX_LEVEL != 0)

#if PTX_LEVEL >= 70
#define pause_for(nanoseconds) asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds))
#else
#define pause_for(nanoseconds) ((void)0)
#endif

// Loads data that is not needed again, and that the caches should therefore drop first.
#if HAS_PTX
static inline uint4 load_once(global const uint4* pointer) {
    uint a, b, c, d;
    asm volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"(pointer));
    return (uint4)(a, b, c, d);
}
#else
#define load_once(pointer) (*(pointer))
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
// NVIDIA's mem_fence reaches no further than the group.
#define device_fence() asm volatile("membar.gl;" ::: "memory")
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
#define device_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

// A whole warp calls these together. Their twins, in ops/group.cl and ops/sort/sweep_gpu.cl, use local memory.
#if HAS_PTX
#define warp_barrier() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
static inline uint warp_from_below(uint word, uint distance) {
    asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;" : "+r"(word) : "r"(distance));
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

// Keeps arithmetic on shorts in 32 bits. NVIDIA's assembler widens a 16-bit negation of -32768 to 32768, and its
// compiler makes one of any such arithmetic that it can see through.
#if defined(__NV_CL_C_VERSION) || defined(__NVPTX__)
static inline uint keep_wide1(uint x) {
    asm("mov.b32 %0, %0;" : "+r"(x));
    return x;
}
static inline uint2 keep_wide2(uint2 x) { return (uint2)(keep_wide1(x.lo), keep_wide1(x.hi)); }
static inline uint4 keep_wide4(uint4 x) { return (uint4)(keep_wide2(x.lo), keep_wide2(x.hi)); }
static inline uint8 keep_wide8(uint8 x) { return (uint8)(keep_wide4(x.lo), keep_wide4(x.hi)); }
static inline uint16 keep_wide16(uint16 x) { return (uint16)(keep_wide8(x.lo), keep_wide8(x.hi)); }
#define keep_wide(lanes, x) JOIN(keep_wide, lanes)(x)
#else
#define keep_wide(lanes, x) (x)
#endif

// Atomic sums in global memory that OpenCL 1.2 lacks. None gives the old value.
#if GPU_SHAPE && defined(cl_khr_int64_base_atomics) && !defined(PORTABLE)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define atomic_add_ulong(pointer, value) ((void)atom_add(pointer, (ulong)(value)))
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
