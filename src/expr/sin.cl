// sin for a scalar or vector TYPE of floats or doubles.
//
// With |x| = k * pi + r and |r| about pi / 2 at most, sin |x| is (-1)^k times an odd polynomial in r. Lanes past
// the reach of that reduction go one by one to the scalar built-in: PoCL's vector sin spoils small lanes beside
// a large one. So a lane's result never depends on its neighbours.

NEVER_INLINE TYPE NAME(sin_far)(TYPE x, TYPE near, SCALAR reach) {
    union {
        TYPE whole;
        SCALAR lanes[LANES];
    } given = {x}, result = {near};
#pragma unroll 1
    for (int i = 0; i < LANES; ++i) {
        if (fabs(given.lanes[i]) > reach) result.lanes[i] = sin(given.lanes[i]);
    }
    return result.whole;
}

ALWAYS_INLINE TYPE NAME(sin)(TYPE x) {
    const TYPE size = fabs(x);
#if BITS == 32
    const SCALAR reach = 0x1p18f;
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
    const SCALAR reach = 0x1p23;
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
    const TYPE magnitude = fma(series * square, r, r);
    const UNSIGNED sign = (AS(UNSIGNED, shifted) << (BITS - 1)) ^ AS(UNSIGNED, x) ^ AS(UNSIGNED, size);
    const TYPE result = AS(TYPE, AS(UNSIGNED, magnitude) ^ sign);

#if LANES == 1
    return size > reach ? NAME(sin_far)(x, result, reach) : result;
#else
    return any_lane(size > reach) ? NAME(sin_far)(x, result, reach) : result;
#endif
}
