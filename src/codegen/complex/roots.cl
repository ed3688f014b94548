// The modulus, direction and square root of complex numbers.

ALWAYS_INLINE TYPE OWN(abs)(COMPLEX z) { return NAME(hypot)(REAL_PART(z), IMAGINARY_PART(z)); }

// z / |z|, as in NumPy 2. One infinite part gives its direction, and two give none.
ALWAYS_INLINE COMPLEX OWN(sign)(COMPLEX z) {
    const TYPE factor = OWN(safe_factor)(z);
    const TYPE x = REAL_PART(z) * factor, y = IMAGINARY_PART(z) * factor;
    const TYPE size = NAME(hypot)(x, y);
    const LANE_MASK is_wide = fabs(x) == INFINITY, is_tall = fabs(y) == INFINITY;
    const COMPLEX axis = OWN(make)(is_wide ? SIGNED_LIKE((TYPE)1, x) : (TYPE)0, is_tall ? SIGNED_LIKE((TYPE)1, y) : (TYPE)0);
    return OWN(choose)((size == 0) | (is_wide ^ is_tall), axis, OWN(make)(x / size, y / size));
}

// The larger part of the root comes from a sum in which nothing cancels, and the smaller from a quotient.
ALWAYS_INLINE COMPLEX OWN(sqrt)(COMPLEX z) {
    const TYPE x = REAL_PART(z), y = IMAGINARY_PART(z);
    const TYPE factor = OWN(safe_factor)(z);
    const TYPE back = (factor < 1 ? (TYPE)2 : (TYPE)1) * (factor > 1 ? (TYPE)0x1p-30f : (TYPE)1);
    const TYPE large = sqrt((fabs(x) * factor + NAME(hypot)(x * factor, y * factor)) * 0.5f) * back;
    const TYPE small = large == 0 ? (TYPE)0 : fabs(y) / (2 * large);
    const COMPLEX root = OWN(make)(x < 0 ? small : large, SIGNED_LIKE(x < 0 ? large : small, y));
    return OWN(choose)(fabs(y) == INFINITY, OWN(make)(INFINITY, y), root);
}
