// sin, cos and tan. A multiple of pi / 2, in three parts, is taken from |x|, and polynomials do the rest.
// Lanes past the reach of that reduction go one by one to the scalar built-in: PoCL's vector forms spoil
// small lanes beside a large one. So a lane's result never depends on its neighbours.

#define TRIGONOMETRIC_REACH BY_TYPE(0x1p18f, 0x1p23)

#define DEFINE_FAR(name, builtin)                                                                      \
    RARELY_CALLED TYPE name(TYPE x, TYPE near) {                                                       \
        union {                                                                                        \
            TYPE whole;                                                                                \
            SCALAR lanes[LANES];                                                                       \
        } given = {x}, result = {near};                                                                \
        _Pragma("unroll 1") for (int i = 0; i < LANES; ++i) {                                          \
            if (fabs(given.lanes[i]) > TRIGONOMETRIC_REACH) result.lanes[i] = builtin(given.lanes[i]); \
        }                                                                                              \
        return result.whole;                                                                           \
    }
DEFINE_FAR(NAME(sin_far), sin)
DEFINE_FAR(NAME(cos_far), cos)
DEFINE_FAR(NAME(tan_far), tan)

// With |x| = k * pi + r and |r| about pi / 2 at most, sin |x| is (-1)^k times one odd polynomial in r.
ALWAYS_INLINE TYPE NAME(sin)(TYPE x) {
    const TYPE size = fabs(x);
#if BITS == 32
    const TYPE shifted = fma(size, (TYPE)0x1.45f306p-2f, (TYPE)0x1.8p23f);  // its last bit is k's
    const TYPE k = shifted - 0x1.8p23f;
    TYPE r = fma(k, (TYPE)-0x1.921fb6p+1f, size);  // pi in three parts
    r = fma(k, (TYPE)0x1.777a5cp-24f, r);
    r = fma(k, (TYPE)0x1.ee59dap-49f, r);
    const TYPE square = r * r;
    // A minimax fit of the relative error on [0, 1.03 * pi / 2].
    TYPE series = fma(square, (TYPE)0x1.5c8522p-19f, (TYPE)-0x1.9f5a72p-13f);
    series = fma(square, series, (TYPE)0x1.110e62p-7f);
    series = fma(square, series, (TYPE)-0x1.55554ap-3f);
#else
    const TYPE shifted = fma(size, (TYPE)0x1.45f306dc9c883p-2, (TYPE)0x1.8p52);
    const TYPE k = shifted - 0x1.8p52;
    TYPE r = fma(k, (TYPE)-0x1.921fb54442d18p+1, size);
    r = fma(k, (TYPE)-0x1.1a62633145c07p-53, r);
    r = fma(k, (TYPE)0x1.f1976b7ed8fbcp-109, r);
    const TYPE square = r * r;
    // Taylor's series to r^21; the next term is under 2^-59.
    TYPE series = fma(square, (TYPE)(1 / 51090942171709440000.0), (TYPE)(-1 / 121645100408832000.0));
    series = fma(square, series, (TYPE)(1 / 355687428096000.0));
    series = fma(square, series, (TYPE)(-1 / 1307674368000.0));
    series = fma(square, series, (TYPE)(1 / 6227020800.0));
    series = fma(square, series, (TYPE)(-1 / 39916800.0));
    series = fma(square, series, (TYPE)(1 / 362880.0));
    series = fma(square, series, (TYPE)(-1 / 5040.0));
    series = fma(square, series, (TYPE)(1 / 120.0));
    series = fma(square, series, (TYPE)(-1 / 6.0));
#endif
    // Rounding can carry the polynomial's peak past 1, where asin would give NaN.
    const TYPE magnitude = NAME(at_least)(NAME(at_most)(fma(series * square, r, r), 1), -1);
    const UNSIGNED sign = (AS(UNSIGNED, shifted) << (BITS - 1)) ^ AS(UNSIGNED, x) ^ AS(UNSIGNED, size);
    const TYPE result = AS(TYPE, AS(UNSIGNED, magnitude) ^ sign);
    return ANY(size > TRIGONOMETRIC_REACH) ? NAME(sin_far)(x, result) : result;
}

// With size = k * pi / 2 + r and |r| about pi / 4 at most: the sine and cosine of r, and k's last bits.
ALWAYS_INLINE UNSIGNED NAME(quadrant)(TYPE size, TYPE* sine, TYPE* cosine) {
#if BITS == 32
    const SCALAR sine_terms[] = {-0x1.98d4b4p-13f, 0x1.1105fp-7f, -0x1.555542p-3f};
    const SCALAR cosine_terms[] = {0x1.98a30cp-16f, -0x1.6c05f6p-10f, 0x1.555538p-5f, -0x1p-1f};
#else
    const SCALAR sine_terms[] = {0x1.5d5591ca35ab8p-33,  -0x1.ae5d913cab5p-26, 0x1.71de3466c4d13p-19,
                                 -0x1.a01a019ad67a7p-13, 0x1.111111110eea5p-7, -0x1.5555555555543p-3};
    const SCALAR cosine_terms[] = {-0x1.8f316e5a71235p-37,
                                   0x1.1ee8e05a09fcdp-29,
                                   -0x1.27e4f648e9247p-22,
                                   0x1.a01a0199c75cap-16,
                                   -0x1.6c16c16c129d6p-10,
                                   0x1.555555555552cp-5,
                                   -0x1p-1};
#endif
    const TYPE held = fma(size, NUMBER(0x1.45f306p-1f, 0x1.45f306dc9c883p-1), ROUNDER);
    const TYPE k = held - ROUNDER;
    const TYPE nearly = fma(k, -HALF_PI_REST, fma(k, -HALF_PI, size));
    const TYPE r = fma(k, NUMBER(0x1.ee59dap-50f, 0x1.f1976b7ed8fbcp-110), nearly);
    const TYPE square = r * r;
    *sine = fma(POLYNOMIAL(square, sine_terms), square * r, r);
    *cosine = fma(POLYNOMIAL(square, cosine_terms), square, (TYPE)1);
    return AS(UNSIGNED, held);
}

// sin's single polynomial would be cheaper, but is least accurate at its peak, where cos(0) must be 1.
ALWAYS_INLINE TYPE NAME(cos)(TYPE x) {
    TYPE sine, cosine;
    const UNSIGNED k = NAME(quadrant)(fabs(x), &sine, &cosine);
    const TYPE result = NAME(flip_sign)((k & 1) == 0 ? cosine : sine, (k + 1) >> 1 << (BITS - 1));
    return ANY(fabs(x) > TRIGONOMETRIC_REACH) ? NAME(cos_far)(x, result) : result;
}

ALWAYS_INLINE TYPE NAME(tan)(TYPE x) {
    TYPE sine, cosine;
    const UNSIGNED k = NAME(quadrant)(fabs(x), &sine, &cosine);
    const TYPE ratio = ((k & 1) == 0 ? sine : cosine) / ((k & 1) == 0 ? cosine : sine);
    const TYPE result = NAME(flip_sign)(ratio, k << (BITS - 1) ^ NAME(sign_bit)(x));
    return ANY(fabs(x) > TRIGONOMETRIC_REACH) ? NAME(tan_far)(x, result) : result;
}
