// The logarithms of complex numbers. The cut lies along the negative real axis, where a zero's sign picks the side.

ALWAYS_INLINE TYPE OWN(angle)(COMPLEX z) { return NAME(atan2)(IMAGINARY_PART(z), REAL_PART(z)); }

// ln |z|. Near the unit circle the modulus has lost the digits that matter, so the caller gives |z|^2 - 1.
ALWAYS_INLINE TYPE OWN(log_modulus)(COMPLEX z, TYPE excess) {
    const TYPE factor = OWN(safe_factor)(z);
    const TYPE size = NAME(hypot)(REAL_PART(z) * factor, IMAGINARY_PART(z) * factor);
    const TYPE shift = (factor < 1 ? (TYPE)2 : (TYPE)0) - (factor > 1 ? (TYPE)60 : (TYPE)0);
    const LANE_MASK is_near = (size > 0.7f) & (size < 1.5f);
    // Either way it is one series: that of log1p, with what the sum lost.
    const TYPE whole = is_near ? 1 + excess : size;
    TYPE exponent;
    const TYPE f = NAME(split_exponent)(whole, &exponent);
    const TYPE lost = is_near ? (excess - (whole - 1)) * (2 - whole) : (TYPE)0;
    const TYPE result = NAME(log_edges)(whole, NAME(log_of_parts)(exponent + shift, f, 0) + lost);
    return is_near ? result * 0.5f : result;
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
