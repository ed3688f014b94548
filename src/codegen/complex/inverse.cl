// The inverse circular and hyperbolic functions of complex numbers, with C99's cuts and special values. The formulas
// are Kahan's (1987). Each works in the first quadrant, where no sum cancels, and then takes its signs.

ALWAYS_INLINE COMPLEX OWN(swap)(COMPLEX z) { return OWN(make)(IMAGINARY_PART(z), REAL_PART(z)); }

// The side that makes asin's angle with z's real part, and the size of asin's imaginary part.
ALWAYS_INLINE COMPLEX OWN(side_and_height)(COMPLEX z) {
    const TYPE x = fabs(REAL_PART(z)), y = fabs(IMAGINARY_PART(z));
    const COMPLEX left = OWN(sqrt)(OWN(make)(1 - x, y)), right = OWN(sqrt)(OWN(make)(1 + x, y));
    const TYPE a = REAL_PART(left), b = IMAGINARY_PART(left), c = REAL_PART(right), d = IMAGINARY_PART(right);
    // Far out, those products could overflow, and the height is ln(2 |z|).
    const LANE_MASK is_far = (x > 0x1p40f) | (y > 0x1p40f);
    const TYPE height = NAME(asinh)(is_far ? NAME(hypot)(x * 0.25f, y * 0.25f) : fma(a, d, b * c));
    const TYPE side = is_far ? y : fma(a, c, b * d);
    return OWN(make)(x == 0 ? (TYPE)1 : side, is_far ? height + 2 * LN2 : height);
}

ALWAYS_INLINE COMPLEX OWN(asin)(COMPLEX z) {
    const COMPLEX parts = OWN(side_and_height)(z);
    return OWN(make)(NAME(atan2)(REAL_PART(z), REAL_PART(parts)), SIGNED_LIKE(IMAGINARY_PART(parts), IMAGINARY_PART(z)));
}

ALWAYS_INLINE COMPLEX OWN(acos)(COMPLEX z) {
    const COMPLEX parts = OWN(side_and_height)(z);
    return OWN(make)(NAME(atan2)(REAL_PART(parts), REAL_PART(z)), -SIGNED_LIKE(IMAGINARY_PART(parts), IMAGINARY_PART(z)));
}

ALWAYS_INLINE COMPLEX OWN(asinh)(COMPLEX z) { return OWN(swap)(OWN(asin)(OWN(swap)(z))); }

ALWAYS_INLINE COMPLEX OWN(acosh)(COMPLEX z) {
    const COMPLEX angle = OWN(acos)(z);
    return OWN(make)(fabs(IMAGINARY_PART(angle)), SIGNED_LIKE(REAL_PART(angle), IMAGINARY_PART(z)));
}

ALWAYS_INLINE COMPLEX OWN(atanh)(COMPLEX z) {
    const TYPE x = fabs(REAL_PART(z)), y = fabs(IMAGINARY_PART(z));
    TYPE real = NAME(log1p)(4 * x / fma(1 - x, 1 - x, y * y)) * 0.25f;
    TYPE imaginary = NAME(atan2)(2 * y, fma(1 - x, 1 + x, -(y * y))) * 0.5f;
    // Beside the pole the square of y vanishes. Far out it overflows, and the result is 1 / z + i pi / 2.
    const LANE_MASK is_at_pole = (x == 1) & (y < 0x1p-30f), is_far = (x > 0x1p60f) | (y > 0x1p60f);
    if (ANY(is_at_pole | is_far)) {
        const TYPE size = NAME(hypot)(x * 0.5f, y * 0.5f);
        real = is_at_pole ? (LN2 - NAME(log)(y)) * 0.5f : real;
        real = is_far ? (size == INFINITY ? (TYPE)0 : x * 0.25f / size / size) : real;
        imaginary = is_far & (size == size) & (y == y) ? HALF_PI : imaginary;
    }
    return OWN(make)(SIGNED_LIKE(x == 0 ? x : real, REAL_PART(z)), SIGNED_LIKE(imaginary, IMAGINARY_PART(z)));
}

ALWAYS_INLINE COMPLEX OWN(atan)(COMPLEX z) { return OWN(swap)(OWN(atanh)(OWN(swap)(z))); }
