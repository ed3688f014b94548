// The functions built on sqrt.

// Intel's built-in differs between scalars and vectors. The Newton step keeps the limit on a device whose
// sqrt and division are not correctly rounded.
ALWAYS_INLINE TYPE NAME(rsqrt)(TYPE x) {
    const TYPE guess = 1 / sqrt(x);
    const TYPE better = fma(fma(-x * guess, guess, (TYPE)1), guess * 0.5f, guess);
    return (x == 0) | (x == INFINITY) ? guess : better;
}

// Operands whose squares would overflow or vanish are first scaled by a power of two.
ALWAYS_INLINE TYPE NAME(hypot)(TYPE x, TYPE y) {
    const TYPE up = NUMBER(0x1p90f, 0x1p700);
    const TYPE down = NUMBER(0x1p-90f, 0x1p-700);
    const TYPE huge = NUMBER(0x1p50f, 0x1p400);
    const TYPE tiny = NUMBER(0x1p-50f, 0x1p-400);
    const TYPE large = fabs(x) > fabs(y) ? fabs(x) : fabs(y);
    const TYPE small = fabs(x) > fabs(y) ? fabs(y) : fabs(x);
    // A product, since Oclgrind misreads a nested choice among constant vectors.
    const TYPE factor = (large > huge ? down : (TYPE)1) * (large < tiny ? up : (TYPE)1);
    const TYPE inverse = AS(TYPE, 2 * AS(UNSIGNED, (TYPE)1) - AS(UNSIGNED, factor));
    const TYPE a = large * factor;
    const TYPE b = small * factor;
    // An infinity wins even over a NaN.
    return (large == INFINITY) | (small == INFINITY) ? (TYPE)INFINITY : sqrt(fma(a, a, b * b)) * inverse;
}
