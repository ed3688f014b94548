// The functions that only compare or move bits, for a scalar or vector TYPE.

#if IS_FLOAT

// NaN wins, and -0 is below +0, so that neither depends on the order of its operands.
#if PTX_LEVEL >= 80 && BITS == 32
#define IN_EACH_LANE(instruction)                                                          \
    _Pragma("unroll") for (int i = 0; i < LANES; ++i) {                                    \
        asm(instruction " %0, %0, %1;" : "+f"(((float*)&a)[i]) : "f"(((float*)&b)[i])); \
    }                                                                                      \
    return a;
ALWAYS_INLINE TYPE NAME(minimum)(TYPE a, TYPE b) { IN_EACH_LANE("min.NaN.f32") }
ALWAYS_INLINE TYPE NAME(maximum)(TYPE a, TYPE b) { IN_EACH_LANE("max.NaN.f32") }
#undef IN_EACH_LANE
#elif defined(COMPILES_DIRECTLY)
// The two choices differ only for two zeros or two NaNs, which joining their bits settles.
ALWAYS_INLINE TYPE NAME(minimum)(TYPE a, TYPE b) {
    return AS(TYPE, AS(UNSIGNED, (a < b) | (a != a) ? a : b) | AS(UNSIGNED, (b < a) | (b != b) ? b : a));
}
ALWAYS_INLINE TYPE NAME(maximum)(TYPE a, TYPE b) {
    const UNSIGNED one = AS(UNSIGNED, (a > b) | (a != a) ? a : b), other = AS(UNSIGNED, (b > a) | (b != b) ? b : a);
    return AS(TYPE, (one | other) ^ ((one ^ other) & AS(UNSIGNED, -(TYPE)0)));
}
#else
ALWAYS_INLINE TYPE NAME(minimum)(TYPE a, TYPE b) {
    return a == b ? AS(TYPE, AS(UNSIGNED, a) | AS(UNSIGNED, b)) : ((a < b) | (a != a) ? a : b);
}
ALWAYS_INLINE TYPE NAME(maximum)(TYPE a, TYPE b) {
    return a == b ? AS(TYPE, AS(UNSIGNED, a) & AS(UNSIGNED, b)) : ((a > b) | (a != a) ? a : b);
}
#endif
ALWAYS_INLINE TYPE NAME(sign)(TYPE a) {
    return a == a ? (a > (TYPE)0 ? (TYPE)1 : (a < (TYPE)0 ? (TYPE)-1 : (TYPE)0)) : a;
}
ALWAYS_INLINE TYPE NAME(copysign)(TYPE a, TYPE b) {
    const UNSIGNED sign = (UNSIGNED)1 << (BITS - 1);
    return AS(TYPE, (AS(UNSIGNED, a) & ~sign) | (AS(UNSIGNED, b) & sign));
}
// It compares bits, since a device may take a denormal for zero.
ALWAYS_INLINE TYPE NAME(nextafter)(TYPE a, TYPE b) {
    const UNSIGNED sign = (UNSIGNED)1 << (BITS - 1), from = AS(UNSIGNED, a), to = AS(UNSIGNED, b);
    const UNSIGNED step = ((from ^ to) < sign) & (from < to) ? from + 1 : from - 1;
    const UNSIGNED next = (from & ~sign) == 0 ? (to & sign) | 1 : step;
    const TYPE result = (from == to) | (((from | to) & ~sign) == 0) ? b : AS(TYPE, next);
    return (a != a) | (b != b) ? a + b : result;
}

#else

ALWAYS_INLINE TYPE NAME(minimum)(TYPE a, TYPE b) { return a < b ? a : b; }
ALWAYS_INLINE TYPE NAME(maximum)(TYPE a, TYPE b) { return a > b ? a : b; }
ALWAYS_INLINE TYPE NAME(sign)(TYPE a) { return a > (TYPE)0 ? (TYPE)1 : (a < (TYPE)0 ? (TYPE)-1 : (TYPE)0); }
// Toward zero, as in NumPy. A division by zero gives 0, as elsewhere.
ALWAYS_INLINE TYPE NAME(reciprocal)(TYPE a) { return (a == (TYPE)1) | (a == (TYPE)-IS_SIGNED) ? a : (TYPE)0; }
ALWAYS_INLINE TYPE NAME(abs)(TYPE a) {
#if BITS == 16 && LANES == 1
    return (TYPE)keep_wide(1, (uint)(a < 0 ? -a : a));
#elif BITS == 16
    return AS(TYPE, JOIN(convert_ushort, LANES)(keep_wide(LANES, abs(JOIN(convert_int, LANES)(a)))));
#else
    return a < (TYPE)0 ? AS(TYPE, (UNSIGNED)((UNSIGNED)0 - AS(UNSIGNED, a))) : a;
#endif
}

// OpenCL takes a count modulo the width. In NumPy, one that is too large or negative shifts everything out.
ALWAYS_INLINE TYPE NAME(left_shift)(TYPE a, TYPE count) {
    return AS(UNSIGNED, count) < (UNSIGNED)BITS ? AS(TYPE, (UNSIGNED)(AS(UNSIGNED, a) << AS(UNSIGNED, count))) : (TYPE)0;
}
ALWAYS_INLINE TYPE NAME(right_shift)(TYPE a, TYPE count) {
    return AS(UNSIGNED, count) < (UNSIGNED)BITS ? (TYPE)(a >> count) : (a < (TYPE)0 ? (TYPE)-1 : (TYPE)0);
}

#endif

ALWAYS_INLINE TYPE NAME(clip)(TYPE a, TYPE low, TYPE high) { return NAME(minimum)(NAME(maximum)(a, low), high); }
