// clave_bins gives the bins of LANES items, and `bins` for an item that does not count. Binning explains the
// parameters, and the values of RULE are those of Binning::Rule.

#define SHIFT 0
#define NEAREST 1
#define SEARCH 2

#if GPU_SHAPE
#define LANES WIDTH
#else
#define LANES 16
#endif

#if LANES == 1
#define MANY(type) type
#define ANY(mask) (mask)
#else
#define MANY(type) JOIN(type, LANES)
#define ANY(mask) any_lane(mask)
#endif
#define EACH(f, v) each_lane(LANES, f, v)
#define TO(type, value) JOIN(convert_, MANY(type))(value)
// Oclgrind gets `min` and `max` of a vector and a scalar wrong.
#define WITHIN(type, value, low, high) min(max(value, (MANY(type))(low)), (MANY(type))(high))
// A comparison of items, as a mask for 32-bit lanes.
#define MASK(comparison) TO(int, comparison)

#if IS_FLOAT
#define SCALE ITEM
#else
#define SCALE float
#endif
#if ITEM_BITS == 64
#define UNSIGNED ulong
#else
#define UNSIGNED uint
#endif

#define BIN_PARAMETERS                                                                             \
    EDGE_PARAMETERS, const ITEM first, const ITEM last, const uint first_bin, const uint last_bin, \
        const SCALE scale, const float offset, const float margin, const uint reach
#if HAS_TABLE
#define TABLE_PARAMETER , local ITEM* const table
#define BIN_ARGUMENTS EDGE_ARGUMENTS, first, last, first_bin, last_bin, scale, offset, margin, reach, table
#define EDGE(i) table[i]
#else
#define TABLE_PARAMETER
#define BIN_ARGUMENTS EDGE_ARGUMENTS, first, last, first_bin, last_bin, scale, offset, margin, reach
#define EDGE(i) clave_edge(EDGE_ARGUMENTS, i)
#endif
#if HAS_COUNTERS
#define COUNTERS_PARAMETER , local uint* const counters
#else
#define COUNTERS_PARAMETER
#endif
#define COUNT_PARAMETERS                                                                                  \
    PARAMETERS, BIN_PARAMETERS, global ulong* const buffer, const ulong start, global ulong* const flags, \
        const ulong ticket, const uint copy_bits COUNTERS_PARAMETER TABLE_PARAMETER

ALWAYS_INLINE MANY(uint) clave_bins(BIN_PARAMETERS TABLE_PARAMETER, const MANY(ITEM) items) {
#define INSIDE ((items >= first) & (items <= last))
    const MANY(ITEM) x = INSIDE ? items : (MANY(ITEM))first;
#if IS_FLOAT
    const MANY(float) estimate = TO(float, (x - first) * scale);
#else
    const MANY(UNSIGNED) distance = AS(MANY(UNSIGNED), x) - (UNSIGNED)first;
    const MANY(float) estimate = TO(float, distance) * scale + offset;
#endif

#if RULE == SHIFT
    const MANY(uint) bin = TO(uint, min(distance >> reach, (MANY(UNSIGNED))last_bin));
#elif RULE == NEAREST
    // Adding 2^23 rounds to a whole number and leaves it in the low bits, which is faster than converting.
    const MANY(float) shifted = estimate + 0x1p23f;
    const MANY(uint) nearest = AS(MANY(uint), shifted) - as_uint(0x1p23f);
    const MANY(float) past = estimate - (shifted - 0x1p23f);
    MANY(int) below = past < 0;
    if (ANY(fabs(past) <= margin)) below = MASK(x < (MANY(ITEM))(EACH(EDGE, nearest)));
    const MANY(int) unbounded = AS(MANY(int), below ? nearest - 1 : nearest);
    const MANY(uint) bin = AS(MANY(uint), WITHIN(int, unbounded, first_bin, last_bin));
#else
    uint open = min(2 * (ulong)reach, (ulong)(last_bin - first_bin));
    const MANY(uint) guess = TO(uint, fmin(fmax(estimate, (MANY(float))0), (MANY(float))0x1.fffffep31f));
    MANY(uint) bin = WITHIN(uint, max(guess, (MANY(uint))reach) - reach, first_bin, last_bin - open);
    for (; open > 0; open /= 2) {
        const MANY(uint) probe = bin + (open - open / 2);
        bin = MASK(x < (MANY(ITEM))(EACH(EDGE, probe))) ? bin : probe;
    }
#endif
    return MASK(INSIDE) ? bin : (MANY(uint))bins;
}
