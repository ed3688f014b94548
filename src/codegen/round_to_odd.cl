// A scalar or vector TYPE of doubles or wide integers as floats, cut toward zero, with the last bit set if any was
// lost. Rounding such a float to a half gives what rounding the number would.

#if LANES == 1
#define IN_LANES_OF(type) type
#else
#define IN_LANES_OF(type) JOIN(type, LANES)
#endif

ALWAYS_INLINE IN_LANES_OF(float) NAME(round_to_odd)(TYPE x) {
#if !IS_FLOAT
    const UNSIGNED size = x < (TYPE)0 ? -AS(UNSIGNED, x) : AS(UNSIGNED, x);
    const UNSIGNED last = (UNSIGNED)1 << sub_sat((UNSIGNED)(BITS - 24), clz(size));
    const UNSIGNED kept = (size & -last) | ((size & (last - 1)) != (UNSIGNED)0 ? last : (UNSIGNED)0);
    const IN_LANES_OF(float) cut = JOIN(convert_, IN_LANES_OF(float))(kept);
    return JOIN(convert_, IN_LANES_OF(int))(x < (TYPE)0) != 0 ? -cut : cut;
#else
    const IN_LANES_OF(float) nearest = JOIN(convert_, IN_LANES_OF(float))(x);
    const TYPE kept = fabs(JOIN(convert_, TYPE)(nearest));
    const IN_LANES_OF(int) is_over = JOIN(convert_, IN_LANES_OF(int))(kept > fabs(x)) & 1;
    const IN_LANES_OF(int) is_under = JOIN(convert_, IN_LANES_OF(int))(kept < fabs(x)) & 1;
    return AS(IN_LANES_OF(float), (AS(IN_LANES_OF(int), nearest) - is_over) | is_over | is_under);
#endif
}

#undef IN_LANES_OF
