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

// So many complex numbers, each with its real part first.
#define DECLARE_COMPLEX(part)           \
    typedef part##2 clave_c##part;      \
    typedef part##4 clave_c##part##2;   \
    typedef part##8 clave_c##part##4;   \
    typedef part##16 clave_c##part##8;
DECLARE_COMPLEX(float)
#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
DECLARE_COMPLEX(double)
#endif

// The sum of a vector's lanes, in pairs.
#define add_lanes1(v) (v)
#define add_lanes2(v) ((v).lo + (v).hi)
#define add_lanes4(v) add_lanes2((v).lo + (v).hi)
#define add_lanes8(v) add_lanes4((v).lo + (v).hi)
#define add_lanes16(v) add_lanes8((v).lo + (v).hi)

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

// For a long path that is seldom taken. NVIDIA would compile it anew at each call, which takes it 50 ms for a sine.
#if PTX_LEVEL != 0
#define RARELY_CALLED static __attribute__((noinline))
#else
#define RARELY_CALLED NEVER_INLINE
#endif

// Compilers that go straight to machine code, where others go through SPIR or SPIR-V. Rusticl 22.3 defines no macro
// that says so.
#if (defined(__x86_64__) || defined(__aarch64__) || PTX_LEVEL != 0) && !defined(PORTABLE)
#define COMPILES_DIRECTLY
#endif

// Converts ints to longs. Rusticl 22.3 compares a plainly converted one wrongly with a constant.
#ifdef COMPILES_DIRECTLY
#define widen_int(longs, uints, x) JOIN(convert_, longs)(x)
#else
#define widen_int(longs, uints, x) upsample((x) >> 31, AS(uints, x))
#endif

// Whether a vector comparison holds in some lane. PoCL's `any` tests lane by lane. Given the reduction, Oclgrind would
// see just its first lane, and Rusticl 22.3 would end the process.
#if defined(__has_builtin) && defined(COMPILES_DIRECTLY)
#if __has_builtin(__builtin_reduce_or)
#define any_lane(mask) (__builtin_reduce_or(mask) < 0)
#endif
#endif
#ifndef any_lane
#define any_lane(mask) any(mask)
#endif

// Starts a function that returns a struct. Once Rusticl has unrolled a loop, it overlooks that a copy of a
// struct reads it, and drops the stores of every turn but the last: 25.0 for any struct, 22.3 for one with padding.
// It does not look past a branch, and this is one that is never taken. A fence in it would be a barrier on 22.3.
#ifdef RUSTICL
#define clave_keep_stores() \
    if (get_work_dim() > 3) *(volatile global char*)1 = 0
#else
#define clave_keep_stores()
#endif

// Makes -0 into 0. Rusticl would drop the addition.
#ifdef RUSTICL
#define unsign_zero(type, x) ((x) == (type)0 ? (type)0 : (x))
#else
#define unsign_zero(type, x) ((x) + (type)0)
#endif

// llvmpipe's fma gives the bare product where the addend is zero, so that sin(0) would be -0.
#ifdef LLVMPIPE
#define fma(a, b, c)                                                                  \
    ({                                                                                \
        const __auto_type clave_a = (a);                                              \
        const __auto_type clave_b = (b);                                              \
        const __auto_type clave_c = (c);                                              \
        clave_c == 0 ? clave_a * clave_b + clave_c : fma(clave_a, clave_b, clave_c); \
    })
#endif

// A quotient of moderate floats within 2 ULP. Other drivers say nothing of their native_divide's error.
#if PTX_LEVEL != 0
#define divide_roughly(a, b) native_divide(a, b)
#else
#define divide_roughly(a, b) ((a) / (b))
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
