// The complex functions built on e^z, with C99's special values. The circular ones are the hyperbolic ones, turned by
// a quarter.

// e^(iy), from one reduction of the angle.
ALWAYS_INLINE COMPLEX OWN(turn)(TYPE y) {
    TYPE sine, cosine;
    const UNSIGNED k = NAME(quadrant)(fabs(y), &sine, &cosine);
    TYPE c = NAME(flip_sign)((k & 1) == 0 ? cosine : sine, (k + 1) >> 1 << (BITS - 1));
    TYPE s = NAME(flip_sign)((k & 1) == 0 ? sine : cosine, k >> 1 << (BITS - 1) ^ NAME(sign_bit)(y));
    if (ANY(fabs(y) > TRIGONOMETRIC_REACH)) {
        c = NAME(cos_far)(y, c);
        s = NAME(sin_far)(y, s);
    }
    return OWN(make)(c, s);
}

ALWAYS_INLINE TYPE OWN(power_of_two)(TYPE k) {
    return AS(TYPE, AS(UNSIGNED, k + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
}

// z * m * 2^k, for an m near 1. The power comes in thirds, since a tiny part can bring an infinite one back in range.
ALWAYS_INLINE COMPLEX OWN(scaled)(COMPLEX z, TYPE m, TYPE k) {
    const TYPE third = fma(k, (TYPE)0.33333334f, ROUNDER) - ROUNDER;
    const TYPE step = OWN(power_of_two)(third), last = OWN(power_of_two)(k - 2 * third);
    return OWN(make)(REAL_PART(z) * step * m * step * last, IMAGINARY_PART(z) * step * m * step * last);
}

// z * e^x * 2^shift, with no overflow on the way. A part that is zero stays so.
ALWAYS_INLINE COMPLEX OWN(times_exp)(COMPLEX z, TYPE x, int shift) {
    const TYPE reach = NUMBER(200, 1500);
    x = NAME(at_least)(NAME(at_most)(x, reach), -reach);
    const TYPE k = fma(x, LOG2_E, ROUNDER) - ROUNDER;
    return OWN(scaled)(z, 1 + NAME(expm1_reduced)(x, k), k + (SCALAR)shift);
}

// `result` is an exponential of x + iy, but for NaN where an infinite x needs no angle, or where y is 0.
ALWAYS_INLINE COMPLEX OWN(exp_edges)(TYPE x, TYPE y, COMPLEX result) {
    const LANE_MASK has_no_angle = !(fabs(y) < INFINITY);
    const TYPE real = has_no_angle & (x == INFINITY) ? x : REAL_PART(result);
    return OWN(choose)(has_no_angle & (x == -INFINITY), 0, OWN(make)(real, y == 0 ? y : IMAGINARY_PART(result)));
}

ALWAYS_INLINE COMPLEX OWN(exp)(COMPLEX z) {
    const TYPE x = REAL_PART(z), y = IMAGINARY_PART(z);
    return OWN(exp_edges)(x, y, OWN(times_exp)(OWN(turn)(y), x, 0));
}

ALWAYS_INLINE COMPLEX OWN(exp2)(COMPLEX z) {
    const TYPE reach = NUMBER(290, 2170);
    const TYPE x = NAME(at_least)(NAME(at_most)(REAL_PART(z), reach), -reach), y = IMAGINARY_PART(z);
    const TYPE k = (x + ROUNDER) - ROUNDER;
    const TYPE m = 1 + NAME(expm1_reduced)((x - k) * LN2, 0);
    return OWN(exp_edges)(REAL_PART(z), y, OWN(scaled)(OWN(turn)(y * LN2), m, k));
}

// Near the imaginary axis, the real part is (e^x - 1) cos y + (cos y - 1), and neither difference is taken.
ALWAYS_INLINE COMPLEX OWN(expm1)(COMPLEX z) {
    const TYPE x = REAL_PART(z), y = IMAGINARY_PART(z);
    const COMPLEX turn = OWN(turn)(y);
    const TYPE c = REAL_PART(turn), s = IMAGINARY_PART(turn);
    const COMPLEX whole = OWN(exp_edges)(x, y, OWN(times_exp)(turn, x, 0));
    const TYPE near = fma(NAME(expm1)(x), c, c > 0 ? -(s * s / (1 + c)) : c - 1);
    return OWN(make)(fabs(x) < 1 ? near : REAL_PART(whole) - 1, IMAGINARY_PART(whole));
}

// From here on, e^-|x| is lost beside e^|x|.
#define ONE_SIDED 20

// a sinh(x) and b cosh(x), for the parts a and b of a turn.
ALWAYS_INLINE COMPLEX OWN(hyperbolic)(TYPE x, TYPE a, TYPE b) {
    COMPLEX result = OWN(make)(a * NAME(sinh)(x), b * NAME(cosh)(x));
    if (ANY(fabs(x) > ONE_SIDED)) {
        const COMPLEX far = OWN(times_exp)(OWN(make)(NAME(flip_sign)(a, NAME(sign_bit)(x)), b), fabs(x), -1);
        result = OWN(choose)(fabs(x) > ONE_SIDED, far, result);
    }
    // A zero factor wins over a NaN.
    const TYPE odd = ((x == 0) & (a != a)) | ((a == 0) & (x != x)) ? (TYPE)0 : REAL_PART(result);
    return OWN(make)(odd, b == 0 ? b : IMAGINARY_PART(result));
}

ALWAYS_INLINE COMPLEX OWN(sinh)(COMPLEX z) {
    const TYPE x = REAL_PART(z), y = IMAGINARY_PART(z);
    const COMPLEX turn = OWN(turn)(y);
    const COMPLEX parts = OWN(hyperbolic)(x, REAL_PART(turn), IMAGINARY_PART(turn));
    return OWN(make)((fabs(x) == INFINITY) & !(fabs(y) < INFINITY) ? x : REAL_PART(parts), IMAGINARY_PART(parts));
}

ALWAYS_INLINE COMPLEX OWN(cosh)(COMPLEX z) {
    const TYPE x = REAL_PART(z), y = IMAGINARY_PART(z);
    const COMPLEX turn = OWN(turn)(y);
    const COMPLEX parts = OWN(hyperbolic)(x, IMAGINARY_PART(turn), REAL_PART(turn));
    return OWN(make)((fabs(x) == INFINITY) & !(fabs(y) < INFINITY) ? fabs(x) : IMAGINARY_PART(parts), REAL_PART(parts));
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), whose divisor does not cancel near the poles. In
// terms of m = e^|2x| - 1 it takes one division.
ALWAYS_INLINE COMPLEX OWN(tanh)(COMPLEX z) {
    const TYPE x = REAL_PART(z), y = IMAGINARY_PART(z);
    const COMPLEX turn = OWN(turn)(y);
    const TYPE c = REAL_PART(turn), product = IMAGINARY_PART(turn) * c;
    const TYPE m = NAME(expm1_shifted)(NAME(at_most)(2 * fabs(x), 2 * ONE_SIDED), 0), weight = 4 * (m + 1);
    const TYPE inverse = 1 / fma(m, m, weight * c * c);
    COMPLEX result = OWN(make)(x == 0 ? x : NAME(flip_sign)(m * (m + 2) * inverse, NAME(sign_bit)(x)),
                               y == 0 ? y : weight * product * inverse);
    if (ANY(fabs(x) > ONE_SIDED)) {
        const TYPE rest = (fabs(x) == INFINITY) & (c != c) ? SIGNED_LIKE((TYPE)0, y) : product;
        const TYPE one = rest != rest ? rest : SIGNED_LIKE((TYPE)1, x);
        const TYPE small = REAL_PART(OWN(times_exp)(OWN(make)(rest, 0), -2 * fabs(x), 2));
        result = OWN(choose)(fabs(x) > ONE_SIDED, OWN(make)(one, small), result);
    }
    return result;
}

ALWAYS_INLINE COMPLEX OWN(times_i)(COMPLEX z) { return OWN(make)(-IMAGINARY_PART(z), REAL_PART(z)); }

ALWAYS_INLINE COMPLEX OWN(sin)(COMPLEX z) { return -OWN(times_i)(OWN(sinh)(OWN(times_i)(z))); }
ALWAYS_INLINE COMPLEX OWN(cos)(COMPLEX z) { return OWN(cosh)(OWN(times_i)(z)); }
ALWAYS_INLINE COMPLEX OWN(tan)(COMPLEX z) { return -OWN(times_i)(OWN(tanh)(OWN(times_i)(z))); }
