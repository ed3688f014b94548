// Arithmetic on positions along an axis of `n` items, for a scalar or vector TYPE that is int or long.

ALWAYS_INLINE TYPE NAME(_is_inside)(TYPE i, TYPE n) { return AS(UNSIGNED, i) < AS(UNSIGNED, n); }

// These bring a position inside. But for the first, it must be less than one turn away.
ALWAYS_INLINE TYPE NAME(_clamp)(TYPE i, TYPE n) {
    const TYPE above = i > (TYPE)0 ? i : (TYPE)0;
    return above < n - 1 ? above : n - 1;
}
ALWAYS_INLINE TYPE NAME(_wrap)(TYPE i, TYPE n) { return i < (TYPE)0 ? i + n : i >= n ? i - n : i; }
// About the first and the last item: 2 1 | 0 1 2 | 1 0.
ALWAYS_INLINE TYPE NAME(_reflect)(TYPE i, TYPE n) { return i < (TYPE)0 ? -i : i >= n ? 2 * n - 2 - i : i; }
// About the ends: 1 0 | 0 1 2 | 2 1.
ALWAYS_INLINE TYPE NAME(_mirror)(TYPE i, TYPE n) { return i < (TYPE)0 ? ~i : i >= n ? 2 * n - 1 - i : i; }

// Divides an int that is not negative, by multiplying with the divisor's scaled reciprocal, whose top bit is set.
#if BITS == 32
#if LANES == 1
#define WIDE ulong
#else
#define WIDE JOIN(ulong, LANES)
#endif
ALWAYS_INLINE TYPE NAME(_quotient)(TYPE i, TYPE reciprocal, TYPE shift) {
    const WIDE product = JOIN(convert_, WIDE)(AS(UNSIGNED, i)) * JOIN(convert_, WIDE)(AS(UNSIGNED, reciprocal));
    return AS(TYPE, JOIN(convert_, UNSIGNED)(product >> 32) >> AS(UNSIGNED, shift));
}
#undef WIDE
#endif
