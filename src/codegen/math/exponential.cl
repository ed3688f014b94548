// The functions built on e^x. exp itself is in common.cl.

ALWAYS_INLINE TYPE NAME(exp2)(TYPE x) {
    const TYPE reach = NUMBER(160, 1100);
    x = NAME(at_least)(NAME(at_most)(x, reach), -reach);
    const TYPE held = x + SCALE_ROUNDER;
    const TYPE fraction = x - (held - SCALE_ROUNDER);
    const TYPE r = fraction * LN2;
    return NAME(scale)(1 + fma(fraction, LN2, r * r * NAME(exp_series)(r)), held);
}

// (e^x - 1) / 2^shift. The shift lets a caller pass the point where e^x overflows, while 2^(k - shift) does
// not.
ALWAYS_INLINE TYPE NAME(expm1_shifted)(TYPE x, int shift) {
    const TYPE rounder = ROUNDER + (SCALAR)(EXPONENT_BIAS - shift);
    const TYPE held = fma(x, LOG2_E, rounder);
    const TYPE power = AS(TYPE, AS(UNSIGNED, held) << FRACTION_BITS);
    return fma(NAME(expm1_reduced)(x, held - rounder), power, power - (SCALAR)1 / (1 << shift));
}

// (e^x - 1) / 8, which stays finite until sinh and cosh have overflowed.
ALWAYS_INLINE TYPE NAME(expm1_eighth)(TYPE x) {
    return NAME(expm1_shifted)(NAME(at_most)(x, NUMBER(90, 711)), 3);
}

// Taking an eighth would cost a denormal its last bits, and -0 its sign.
ALWAYS_INLINE TYPE NAME(unless_tiny)(TYPE x, TYPE result) { return fabs(x) < 0x1p-60f ? x : result; }

ALWAYS_INLINE TYPE NAME(expm1)(TYPE x) {
    return NAME(unless_tiny)(x, 8 * NAME(expm1_eighth)(NAME(at_least)(x, -40)));
}

// With m = e^|x| - 1 this is (m + m / (m + 1)) / 2, in which nothing cancels.
ALWAYS_INLINE TYPE NAME(sinh)(TYPE x) {
    const TYPE eighth = NAME(expm1_eighth)(fabs(x));
    const TYPE magnitude = fma(eighth, (TYPE)4, eighth / (eighth + 0.125f) * 0.5f);
    return NAME(unless_tiny)(x, NAME(flip_sign)(magnitude, NAME(sign_bit)(x)));
}

// As 1 + m * m / (m + 1) / 2, which cannot round to less than 1.
ALWAYS_INLINE TYPE NAME(cosh)(TYPE x) {
    const TYPE eighth = NAME(expm1_eighth)(fabs(x));
    return fma(eighth, eighth / (eighth + 0.125f) * 4, (TYPE)1);
}

ALWAYS_INLINE TYPE NAME(tanh)(TYPE x) {
#if HAS_QUICK_EXP
    BY_DRIVER(tanh, x)
#else
    const TYPE m = NAME(expm1_shifted)(NAME(at_most)(2 * fabs(x), 40), 0);
    return NAME(flip_sign)(m / (m + 2), NAME(sign_bit)(x));
#endif
}
