// The logarithms of complex numbers. The cut lies along the negative real axis, where a zero's sign picks the side.

ALWAYS_INLINE TYPE OWN(angle)(COMPLEX z) { return NAME(atan2)(IMAGINARY_PART(z), REAL_PART(z)); }

// ln |z|, from its square, which is first scaled if it would overflow or vanish. Near the unit circle the square has
// lost the digits that matter, so the caller gives |z|^2 - 1.
ALWAYS_INLINE TYPE OWN(log_modulus)(COMPLEX z, TYPE excess) {
    const TYPE size = fabs(REAL_PART(z)) + fabs(IMAGINARY_PART(z));
    const TYPE shift =
        (size < NUMBER(0x1p-50f, 0x1p-400) ? NUMBER(100, 700) : (TYPE)0) - (size > NUMBER(0x1p50f, 0x1p400) ? NUMBER(80, 700) : (TYPE)0);
    const TYPE factor = AS(TYPE, AS(UNSIGNED, shift + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
    const TYPE x = REAL_PART(z) * factor, y = IMAGINARY_PART(z) * factor;
    const LANE_MASK is_near = fabs(excess) < 0.5f;
    const TYPE square = is_near ? 1 + excess : fma(x, x, y * y);
    const TYPE lost = is_near ? (excess - (square - 1)) * (2 - square) : (TYPE)0;
    TYPE exponent;
    const TYPE f = NAME(split_normal)(square, &exponent);
    const TYPE result = (NAME(log_of_parts)(fma(shift, (TYPE)-2, exponent), f, 0) + lost) * 0.5f;
    if (!ANY(!((square > 0) & (square < INFINITY)))) return result;
    return OWN(isinf)(z) ? (TYPE)INFINITY : NAME(log_edges)(square, result);
}

ALWAYS_INLINE COMPLEX OWN(log)(COMPLEX z) {
    const TYPE x = fabs(REAL_PART(z)), y = fabs(IMAGINARY_PART(z));
    const TYPE large = x > y ? x : y, small = x > y ? y : x;
    // Each square comes with what its rounding took.
    const TYPE p = large * large, q = small * small;
    const TYPE excess = ((p - 1) + q) + (fma(large, large, -p) + fma(small, small, -q));
    return OWN(make)(OWN(log_modulus)(z, excess), OWN(angle)(z));
}

ALWAYS_INLINE COMPLEX OWN(log2)(COMPLEX z) { return OWN(log)(z) * BY_TYPE(0x1.715476p+0f, 0x1.71547652b82fep+0); }
ALWAYS_INLINE COMPLEX OWN(log10)(COMPLEX z) { return OWN(log)(z) * BY_TYPE(0x1.bcb7b2p-2f, 0x1.bcb7b1526e50ep-2); }

ALWAYS_INLINE COMPLEX OWN(log1p)(COMPLEX z) {
    const TYPE x = REAL_PART(z), y = IMAGINARY_PART(z);
    const COMPLEX sum = OWN(make)(1 + x, y);
    return OWN(make)(OWN(log_modulus)(sum, fma(y, y, fma(x, x, 2 * x))), OWN(angle)(sum));
}
