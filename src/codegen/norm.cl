// The parts of a norm that can neither overflow nor underflow (Blue, 1978), for a scalar or vector TYPE of floats.
// Each square goes to one of three sums by its size, and the outer two are scaled by a power of two.

#if BITS == 32
#define NORM_EDGE 0x1p40f
#define NORM_SCALE 0x1p86f
#else
#define NORM_EDGE 0x1p400
#define NORM_SCALE 0x1p600
#endif

ALWAYS_INLINE TYPE NAME(_small_square)(TYPE x) {
    const TYPE part = (fabs(x) < 1 / NORM_EDGE ? x : (TYPE)0) * NORM_SCALE;
    return part * part;
}
// NaN comes here.
ALWAYS_INLINE TYPE NAME(_middle_square)(TYPE x) {
    const TYPE part = (fabs(x) < 1 / NORM_EDGE) | (fabs(x) > NORM_EDGE) ? (TYPE)0 : x;
    return part * part;
}
ALWAYS_INLINE TYPE NAME(_large_square)(TYPE x) {
    const TYPE part = (fabs(x) > NORM_EDGE ? x : (TYPE)0) * (1 / NORM_SCALE);
    return part * part;
}

// The largest sum that is not zero takes in the next one; the third is too small to count.
ALWAYS_INLINE TYPE NAME(_norm)(TYPE small, TYPE middle, TYPE large) {
    const TYPE upper = large != (TYPE)0 ? large : (middle != (TYPE)0 ? middle : small);
    const TYPE lower = large != (TYPE)0 ? middle : (middle != (TYPE)0 ? small : (TYPE)0);
    const TYPE scale = large != (TYPE)0 ? (TYPE)NORM_SCALE : (middle != (TYPE)0 ? (TYPE)1 : (TYPE)(1 / NORM_SCALE));
    return sqrt(upper + lower * (1 / NORM_SCALE) * (1 / NORM_SCALE)) * scale;
}

#undef NORM_EDGE
#undef NORM_SCALE
