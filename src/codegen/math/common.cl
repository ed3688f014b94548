// What the maths functions share, for a scalar or vector TYPE of floats or doubles.
//
// Drivers' vector built-ins round differently from their scalar ones, and are slow on CPUs. So the functions
// here use only arithmetic, fma, sqrt and bit operations, the same in every lane and at every width. fit.py
// derives the polynomials.

// These expand where they are used, so one definition serves every type.
#ifndef BY_TYPE
#define BY_TYPE_32(for_float, for_double) (for_float)
#define BY_TYPE_64(for_float, for_double) (for_double)
#define BY_TYPE(for_float, for_double) JOIN(BY_TYPE_, BITS)(for_float, for_double)
#define NUMBER(for_float, for_double) ((TYPE)BY_TYPE(for_float, for_double))

#define FRACTION_BITS BY_TYPE(23, 52)
#define EXPONENT_BIAS BY_TYPE(127, 1023)
#define SMALLEST_NORMAL NUMBER(0x1p-126f, 0x1p-1022)
// Adding this rounds a number to a whole one, which then fills the last bits of the sum.
#define ROUNDER NUMBER(0x1.8p23f, 0x1.8p52)

// A name that ends in _REST is what rounding took from its constant.
#define LN2 NUMBER(0x1.62e43p-1f, 0x1.62e42fefa39efp-1)
#define LN2_REST NUMBER(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56)
#define LOG2_E NUMBER(0x1.715476p+0f, 0x1.71547652b82fep+0)
#define HALF_PI NUMBER(0x1.921fb6p+0f, 0x1.921fb54442d18p+0)
#define HALF_PI_REST NUMBER(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54)

// `terms` is an array, with the highest power's coefficient first.
#define POLYNOMIAL(x, terms) NAME(polynomial)(x, terms, sizeof(terms) / sizeof(SCALAR))

#define ANY_OF_1(mask) (mask)
#define ANY_OF_2(mask) any_lane(mask)
#define ANY_OF_4(mask) any_lane(mask)
#define ANY_OF_8(mask) any_lane(mask)
#define ANY_OF_16(mask) any_lane(mask)
#define ANY(mask) JOIN(ANY_OF_, LANES)(mask)

// NVIDIA's exp and tanh of a float have an instruction for 2^x, which halves their cost. Each lane takes the scalar one.
#define HAS_QUICK_EXP (PTX_LEVEL != 0 && BITS == 32)
#define BY_DRIVER(function, x) \
    _Pragma("unroll") for (int i = 0; i < LANES; ++i) ((SCALAR*)&x)[i] = function(((SCALAR*)&x)[i]); \
    return x;
#endif

ALWAYS_INLINE TYPE NAME(polynomial)(TYPE x, const SCALAR* terms, int count) {
    TYPE sum = terms[0];
#pragma unroll
    for (int i = 1; i < count; ++i) sum = fma(sum, x, (TYPE)terms[i]);
    return sum;
}

ALWAYS_INLINE UNSIGNED NAME(sign_bit)(TYPE x) { return AS(UNSIGNED, x) & ((UNSIGNED)1 << (BITS - 1)); }

ALWAYS_INLINE TYPE NAME(flip_sign)(TYPE x, UNSIGNED sign_bit) { return AS(TYPE, AS(UNSIGNED, x) ^ sign_bit); }

// Unlike fmin and fmax, these keep a NaN, and are one instruction on x86.
ALWAYS_INLINE TYPE NAME(at_most)(TYPE x, TYPE limit) { return x > limit ? limit : x; }
ALWAYS_INLINE TYPE NAME(at_least)(TYPE x, TYPE limit) { return x < limit ? limit : x; }

// A whole number k, with 2^k to be applied by `scale`, is held as k + SCALE_ROUNDER.
#define SCALE_ROUNDER (ROUNDER + 2 * EXPONENT_BIAS)

// x * 2^k in two steps, so that k can reach past the exponents and a denormal result is rounded only once.
ALWAYS_INLINE TYPE NAME(scale)(TYPE x, TYPE held) {
    const UNSIGNED first = AS(UNSIGNED, held) >> 1 << FRACTION_BITS;
    return x * AS(TYPE, first) * AS(TYPE, (AS(UNSIGNED, held) << FRACTION_BITS) - first);
}

// (e^r - 1 - r) / r^2, for |r| up to ln(2) / 2.
ALWAYS_INLINE TYPE NAME(exp_series)(TYPE r) {
#if BITS == 32
    const SCALAR terms[] = {0x1.6bebeep-10f, 0x1.122818p-7f, 0x1.555674p-5f, 0x1.5554bp-3f, 0x1.fffffep-2f};
#else
    const SCALAR terms[] = {0x1.1ee889987f9b1p-29,
                            0x1.af5f05e9e0e6dp-26,
                            0x1.27e5366cf2a5fp-22,
                            0x1.71ddf83263e3ep-19,
                            0x1.a01a017b88deep-16,
                            0x1.a01a01afef415p-13,
                            0x1.6c16c16c1f1a6p-10,
                            0x1.111111110f69dp-7,
                            0x1.555555555553ep-5,
                            0x1.5555555555559p-3,
                            0x1p-1};
#endif
    return POLYNOMIAL(r, terms);
}

// e^r - 1, where x = k * ln(2) + r.
ALWAYS_INLINE TYPE NAME(expm1_reduced)(TYPE x, TYPE k) {
    const TYPE r = fma(k, -LN2_REST, fma(k, -LN2, x));
    return fma(NAME(exp_series)(r), r * r, r);
}

// Beyond this magnitude e^x is 0 or infinite.
#define EXP_REACH NUMBER(110, 760)

ALWAYS_INLINE TYPE NAME(exp_by_series)(TYPE x) {
    x = NAME(at_least)(NAME(at_most)(x, EXP_REACH), -EXP_REACH);
    const TYPE held = fma(x, LOG2_E, SCALE_ROUNDER);
    return NAME(scale)(1 + NAME(expm1_reduced)(x, held - SCALE_ROUNDER), held);
}

ALWAYS_INLINE TYPE NAME(exp)(TYPE x) {
#if HAS_QUICK_EXP
    BY_DRIVER(exp, x)
#else
    return NAME(exp_by_series)(x);
#endif
}

// The f of x = 2^exponent * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2), for a normal x above 0.
ALWAYS_INLINE TYPE NAME(split_normal)(TYPE x, TYPE* exponent) {
    const UNSIGNED lowest = AS(UNSIGNED, NUMBER(0x1.6a09e6p-1f, 0x1.6a09e667f3bcdp-1));
    // The exponent's field goes up by one where the fraction reaches sqrt(2).
    const UNSIGNED moved = AS(UNSIGNED, x) + (AS(UNSIGNED, (TYPE)1) - lowest);
    *exponent = AS(TYPE, moved >> FRACTION_BITS | AS(UNSIGNED, ROUNDER)) - (ROUNDER + EXPONENT_BIAS);
    return AS(TYPE, (moved & (((UNSIGNED)1 << FRACTION_BITS) - 1)) + lowest) - 1;
}

// The same for a denormal x too.
ALWAYS_INLINE TYPE NAME(split_exponent)(TYPE x, TYPE* exponent) {
    const TYPE f = NAME(split_normal)(x < SMALLEST_NORMAL ? x * 0x1p60f : x, exponent);
    *exponent -= x < SMALLEST_NORMAL ? (TYPE)60 : (TYPE)0;
    return f;
}
