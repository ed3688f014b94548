// Arithmetic and order for complex numbers. A COMPLEX holds them side by side, each real part first, and a TYPE holds
// one part of each. As in math/, every lane runs the same code, and edge cases are choices.

// These expand where they are used, so one definition serves every type.
#ifndef REAL_PART
#define REAL_PART(z) ((z).even)
#define IMAGINARY_PART(z) ((z).odd)
#define SIGN_OF(x) (AS(UNSIGNED, x) & ((UNSIGNED)1 << (BITS - 1)))
// A magnitude with the sign of x.
#define SIGNED_LIKE(size, x) AS(TYPE, AS(UNSIGNED, fabs(size)) | SIGN_OF(x))
#endif

ALWAYS_INLINE COMPLEX OWN(make)(TYPE x, TYPE y) {
#if LANES == 1
    return (COMPLEX)(x, y);
#elif LANES == 2
    return ((COMPLEX)(x, y)).s0213;
#elif LANES == 4
    return ((COMPLEX)(x, y)).s04152637;
#else
    return ((COMPLEX)(x, y)).s08192a3b4c5d6e7f;
#endif
}

ALWAYS_INLINE COMPLEX OWN(splat)(JOIN(SCALAR, 2) z) { return OWN(make)(z.x, z.y); }

// `mask` is a comparison of parts.
ALWAYS_INLINE COMPLEX OWN(choose)(LANE_MASK mask, COMPLEX a, COMPLEX b) {
    return OWN(make)(mask ? REAL_PART(a) : REAL_PART(b), mask ? IMAGINARY_PART(a) : IMAGINARY_PART(b));
}

#if LANES == 1
ALWAYS_INLINE COMPLEX OWN(where)(uchar is_a, COMPLEX a, COMPLEX b) {
#else
ALWAYS_INLINE COMPLEX OWN(where)(JOIN(uchar, LANES) is_a, COMPLEX a, COMPLEX b) {
#endif
    return OWN(choose)(JOIN(convert_, LANE_MASK)(is_a) != 0, a, b);
}

ALWAYS_INLINE COMPLEX OWN(conj)(COMPLEX z) { return OWN(make)(REAL_PART(z), -IMAGINARY_PART(z)); }

ALWAYS_INLINE LANE_MASK OWN(isnan)(COMPLEX z) {
    return (REAL_PART(z) != REAL_PART(z)) | (IMAGINARY_PART(z) != IMAGINARY_PART(z));
}
ALWAYS_INLINE LANE_MASK OWN(isinf)(COMPLEX z) {
    return (fabs(REAL_PART(z)) == INFINITY) | (fabs(IMAGINARY_PART(z)) == INFINITY);
}
ALWAYS_INLINE LANE_MASK OWN(isfinite)(COMPLEX z) {
    return (fabs(REAL_PART(z)) < INFINITY) & (fabs(IMAGINARY_PART(z)) < INFINITY);
}

ALWAYS_INLINE LANE_MASK OWN(equal)(COMPLEX a, COMPLEX b) {
    return (REAL_PART(a) == REAL_PART(b)) & (IMAGINARY_PART(a) == IMAGINARY_PART(b));
}
ALWAYS_INLINE LANE_MASK OWN(not_equal)(COMPLEX a, COMPLEX b) { return !OWN(equal)(a, b); }

// NumPy's order: by the real parts, and then by the imaginary ones. A NaN in any part has no order.
ALWAYS_INLINE LANE_MASK OWN(less)(COMPLEX a, COMPLEX b) {
    const TYPE x = IMAGINARY_PART(a), y = IMAGINARY_PART(b);
    return ((REAL_PART(a) < REAL_PART(b)) & (x == x) & (y == y)) | ((REAL_PART(a) == REAL_PART(b)) & (x < y));
}
ALWAYS_INLINE LANE_MASK OWN(less_equal)(COMPLEX a, COMPLEX b) { return OWN(less)(a, b) | OWN(equal)(a, b); }
ALWAYS_INLINE LANE_MASK OWN(greater)(COMPLEX a, COMPLEX b) { return OWN(less)(b, a); }
ALWAYS_INLINE LANE_MASK OWN(greater_equal)(COMPLEX a, COMPLEX b) { return OWN(less_equal)(b, a); }

// NaN wins. Bits settle a tie, with -0 below +0, so that nothing depends on the order of the operands.
ALWAYS_INLINE LANE_MASK OWN(wins)(COMPLEX a, COMPLEX b, COMPLEX low, COMPLEX high) {
    const LANE_MASK x = AS(LANE_MASK, REAL_PART(low)), y = AS(LANE_MASK, REAL_PART(high));
    const LANE_MASK by_bits =
        (x < y) | ((x == y) & (AS(LANE_MASK, IMAGINARY_PART(low)) < AS(LANE_MASK, IMAGINARY_PART(high))));
    return OWN(less)(low, high) | (OWN(equal)(a, b) & by_bits) | (OWN(isnan)(a) & (by_bits | !OWN(isnan)(b)));
}
ALWAYS_INLINE COMPLEX OWN(minimum)(COMPLEX a, COMPLEX b) { return OWN(choose)(OWN(wins)(a, b, a, b), a, b); }
ALWAYS_INLINE COMPLEX OWN(maximum)(COMPLEX a, COMPLEX b) { return OWN(choose)(OWN(wins)(a, b, b, a), a, b); }
ALWAYS_INLINE COMPLEX OWN(clip)(COMPLEX z, COMPLEX low, COMPLEX high) {
    return OWN(minimum)(OWN(maximum)(z, low), high);
}

// Without fma, so that it commutes bit for bit, and a number times its conjugate is real.
ALWAYS_INLINE COMPLEX OWN(multiply)(COMPLEX a, COMPLEX b) {
    return OWN(make)(REAL_PART(a) * REAL_PART(b) - IMAGINARY_PART(a) * IMAGINARY_PART(b),
                     REAL_PART(a) * IMAGINARY_PART(b) + IMAGINARY_PART(a) * REAL_PART(b));
}
ALWAYS_INLINE COMPLEX OWN(square)(COMPLEX z) { return OWN(multiply)(z, z); }

// The same with 1 as a true identity, which a reduction pads its tree with. The formula would make NaN of an infinity.
ALWAYS_INLINE LANE_MASK OWN(is_one)(COMPLEX z) {
    return (REAL_PART(z) == 1) & (AS(UNSIGNED, IMAGINARY_PART(z)) == 0);
}
ALWAYS_INLINE COMPLEX OWN(_product)(COMPLEX a, COMPLEX b) {
    return OWN(choose)(OWN(is_one)(a), b, OWN(choose)(OWN(is_one)(b), a, OWN(multiply)(a, b)));
}

// A power of 4 that moves a number away from both ends of the range.
ALWAYS_INLINE TYPE OWN(safe_factor)(COMPLEX z) {
#if BITS == 32
    const TYPE huge = 0x1p125f, tiny = 0x1p-100f;
#else
    const TYPE huge = 0x1p1021, tiny = 0x1p-960;
#endif
    const TYPE size = fabs(REAL_PART(z)) + fabs(IMAGINARY_PART(z));
    return (size > huge ? (TYPE)0.25f : (TYPE)1) * (size < tiny ? (TYPE)0x1p60f : (TYPE)1);
}

// Smith's division, by way of the ratio of the divisor's parts, which squares nothing.
ALWAYS_INLINE COMPLEX OWN(divide)(COMPLEX top, COMPLEX bottom) {
    const TYPE above = OWN(safe_factor)(top), below = OWN(safe_factor)(bottom);
    const TYPE a = REAL_PART(top) * above, b = IMAGINARY_PART(top) * above;
    const TYPE c = REAL_PART(bottom) * below, d = IMAGINARY_PART(bottom) * below;
    const LANE_MASK is_flat = fabs(c) >= fabs(d);
    const TYPE large = is_flat ? c : d, small = is_flat ? d : c;
    const TYPE ratio = small / large;
    const TYPE divisor = large + small * ratio;
    const TYPE x = is_flat ? a + b * ratio : b + a * ratio;
    const TYPE y = is_flat ? b - a * ratio : b * ratio - a;
    const TYPE factor = AS(TYPE, AS(UNSIGNED, below) - AS(UNSIGNED, above) + AS(UNSIGNED, (TYPE)1));
    return OWN(choose)((c == 0) & (d == 0), top * (SCALAR)INFINITY,
                       OWN(make)(x / divisor * factor, y / divisor * factor));
}
ALWAYS_INLINE COMPLEX OWN(reciprocal)(COMPLEX z) { return OWN(divide)(OWN(make)(1, 0), z); }
