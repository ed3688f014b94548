// Converts between halves, held as their bits in HALVES, and a scalar or vector TYPE of floats. It needs no
// extension, and rounds to the nearest value, at a tie to the even one.

// Where the hardware converts a few lanes at a time, a wider vector goes in pieces.
#define IN_PIECES(from, to, lanes, convert)                                                     \
    union {                                                                                     \
        from all;                                                                               \
        PIECE_OF_##from each[LANES / lanes];                                                    \
    } given = {x};                                                                              \
    union {                                                                                     \
        to all;                                                                                 \
        PIECE_OF_##to each[LANES / lanes];                                                      \
    } result;                                                                                   \
    _Pragma("unroll") for (int i = 0; i < LANES / lanes; ++i) convert(result.each[i], given.each[i]); \
    return result.all;

#if PTX_LEVEL >= 80 && LANES > 1
#define PIECE_OF_TYPE float2
#define PIECE_OF_HALVES uint
#define PIECE 2
#if IS_BFLOAT
#define NARROW_PIECE(to, from) asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(to) : "f"(from.x), "f"(from.y))
#define WIDEN_PIECE(to, from) to = (float2)(as_float(from << 16), as_float(from & 0xFFFF0000))
#else
#define NARROW_PIECE(to, from) asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(to) : "f"(from.x), "f"(from.y))
#define WIDEN_PIECE(to, from)                                                                    \
    {                                                                                            \
        float low, high;                                                                         \
        asm("{ .reg .b16 a, b; mov.b32 {a, b}, %2; cvt.f32.f16 %0, a; cvt.f32.f16 %1, b; }"      \
            : "=f"(low), "=f"(high) : "r"(from));                                                \
        to = (float2)(low, high);                                                                \
    }
#endif
#elif PTX_LEVEL >= 80 || (PTX_LEVEL != 0 && !IS_BFLOAT)
#define PIECE_OF_TYPE float
#define PIECE_OF_HALVES ushort
#define PIECE 1
#if IS_BFLOAT
#define NARROW_PIECE(to, from) asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(to) : "f"(from))
#define WIDEN_PIECE(to, from) to = as_float((uint)from << 16)
#else
#define NARROW_PIECE(to, from) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(to) : "f"(from))
#define WIDEN_PIECE(to, from) asm("cvt.f32.f16 %0, %1;" : "=f"(to) : "h"(from))
#endif
#elif defined(COMPILES_DIRECTLY) && defined(__F16C__) && !IS_BFLOAT && LANES >= 8
#define PIECE_OF_TYPE float8
#define PIECE_OF_HALVES short8
#define PIECE 8
#define NARROW_PIECE(to, from) to = __builtin_ia32_vcvtps2ph256(from, 0)
#define WIDEN_PIECE(to, from) to = __builtin_ia32_vcvtph2ps256(from)
#endif

ALWAYS_INLINE TYPE OWN(widen)(HALVES x) {
#ifdef PIECE
    IN_PIECES(HALVES, TYPE, PIECE, WIDEN_PIECE)
#elif IS_BFLOAT
    return AS(TYPE, JOIN(convert_, UNSIGNED)(x) << 16);
#else
    const UNSIGNED bits = JOIN(convert_, UNSIGNED)(x), size = (bits & 0x7FFF) << 13;
    // A denormal half is the difference of two normal floats, so no device takes it for zero.
    const UNSIGNED small = AS(UNSIGNED, AS(TYPE, size + 0x38800000) - 0x1p-14f);
    const UNSIGNED large = size + (size >= 0x0F800000 ? (UNSIGNED)0x70000000 : (UNSIGNED)0x38000000);
    return AS(TYPE, (size < 0x00800000 ? small : large) | (bits & 0x8000) << 16);
#endif
}

ALWAYS_INLINE HALVES OWN(narrow)(TYPE x) {
#ifdef PIECE
    IN_PIECES(TYPE, HALVES, PIECE, NARROW_PIECE)
#elif IS_BFLOAT
    const UNSIGNED bits = AS(UNSIGNED, x);
    return JOIN(convert_, HALVES)((x != x ? bits | 0x00400000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
#else
    const UNSIGNED bits = AS(UNSIGNED, x), size = bits & 0x7FFFFFFF;
    // Beside 0.5, a float's last bit is that of a denormal half.
    const UNSIGNED small = AS(UNSIGNED, fabs(x) + 0.5f) - 0x3F000000;
    const UNSIGNED normal = min((size - 0x38000000 + 0xFFF + (size >> 13 & 1)) >> 13, (UNSIGNED)0x7C00);
    const UNSIGNED large = x != x ? 0x7E00 | (size >> 13 & 0x3FF) : normal;
    return JOIN(convert_, HALVES)((size < 0x38800000 ? small : large) | (bits >> 16 & 0x8000));
#endif
}

ALWAYS_INLINE HALVES OWN(nextafter)(HALVES a, HALVES b) {
    const UNSIGNED from = JOIN(convert_, UNSIGNED)(a), to = JOIN(convert_, UNSIGNED)(b);
    const UNSIGNED infinity = IS_BFLOAT ? 0x7F80 : 0x7C00;
    const UNSIGNED step = ((from ^ to) < 0x8000) & (from < to) ? from + 1 : from - 1;
    const UNSIGNED next = (from & 0x7FFF) == 0 ? (to & 0x8000) | 1 : step;
    const UNSIGNED result = (from == to) | (((from | to) & 0x7FFF) == 0) | ((to & 0x7FFF) > infinity) ? to : next;
    return JOIN(convert_, HALVES)((from & 0x7FFF) > infinity ? from : result);
}

#undef IN_PIECES
#undef PIECE
#undef PIECE_OF_TYPE
#undef PIECE_OF_HALVES
#undef NARROW_PIECE
#undef WIDEN_PIECE
