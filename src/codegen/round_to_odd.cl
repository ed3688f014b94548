// A scalar or vector TYPE of doubles as floats, cut toward zero, with the last bit set if any was lost. Rounding such
// a float to a half gives what rounding the double would.

#if LANES == 1
#define IN_LANES_OF(type) type
#else
#define IN_LANES_OF(type) JOIN(type, LANES)
#endif

ALWAYS_INLINE IN_LANES_OF(float) NAME(round_to_odd)(TYPE x) {
    const IN_LANES_OF(float) nearest = JOIN(convert_, IN_LANES_OF(float))(x);
    const TYPE kept = fabs(JOIN(convert_, TYPE)(nearest));
    const IN_LANES_OF(int) is_over = JOIN(convert_, IN_LANES_OF(int))(kept > fabs(x)) & 1;
    const IN_LANES_OF(int) is_under = JOIN(convert_, IN_LANES_OF(int))(kept < fabs(x)) & 1;
    return AS(IN_LANES_OF(float), (AS(IN_LANES_OF(int), nearest) - is_over) | is_over | is_under);
}

#undef IN_LANES_OF
