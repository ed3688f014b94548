// Complex powers, by NumPy's cases: a whole exponent under 100 multiplies, which keeps Gaussian integers exact, and
// any other is e^(w ln z).

ALWAYS_INLINE COMPLEX OWN(pow)(COMPLEX z, COMPLEX w) {
    const TYPE n = REAL_PART(w);
    const COMPLEX one = OWN(make)(1, 0);
    const TYPE held = fabs(n) + ROUNDER;
    LANE_MASK is_done = (IMAGINARY_PART(w) == 0) & (fabs(n) < 100) & (held - ROUNDER == fabs(n));
    COMPLEX result = one;
    if (ANY(is_done)) {
        COMPLEX square = z;
        UNSIGNED bits = is_done ? AS(UNSIGNED, held) & 127 : (UNSIGNED)0;
        for (; ANY(bits != 0); bits >>= 1) {
            result = OWN(choose)((bits & 1) != 0, OWN(_product)(result, square), result);
            square = OWN(square)(square);
        }
        // A product that left the range may stand for a result that does not.
        const TYPE size = fabs(REAL_PART(result)) + fabs(IMAGINARY_PART(result));
        is_done &= (OWN(isfinite)(result) & ((n >= 0) | (size >= SMALLEST_NORMAL))) | !OWN(isfinite)(z);
        if (ANY(n < 0)) result = OWN(choose)(n < 0, OWN(reciprocal)(result), result);
    }
    if (ANY(!is_done)) result = OWN(choose)(is_done, result, OWN(exp)(OWN(multiply)(w, OWN(log)(z))));
    const COMPLEX of_zero = OWN(make)(n > 0 ? (TYPE)0 : (TYPE)NAN, n > 0 ? (TYPE)0 : (TYPE)NAN);
    return OWN(choose)(OWN(equal)(w, 0), one, OWN(choose)(OWN(equal)(z, 0), of_zero, result));
}
