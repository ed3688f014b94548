// Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) for a scalar or vector TYPE of ulong.
//
// The key is the seed, and the counter is the block's number, the stream's number and 0. Item i is word i % 4 of
// block i / 4; as 64 bits, it is one half of block i / 2.

#ifndef PHILOX_ROUNDS
// `x` to `w` are the counter, each word in a ulong or a vector of them, so that a product keeps its upper half.
#define PHILOX_ROUNDS(type, x, y, z, w, seed)                              \
    _Pragma("unroll") for (uint round = 0; round < 10; ++round) {          \
        const type first = x * 0xD2511F53UL, second = z * 0xCD9E8D57UL;    \
        x = (second >> 32) ^ y ^ (ulong)((uint)(seed) + round * 0x9E3779B9U);        \
        z = (first >> 32) ^ w ^ (ulong)((uint)((seed) >> 32) + round * 0xBB67AE85U); \
        y = second & 0xFFFFFFFFUL;                                         \
        w = first & 0xFFFFFFFFUL;                                          \
    }

ALWAYS_INLINE ulong clave_philox_item(ulong position, ulong seed, ulong stream, bool wide) {
    const ulong block = position >> (wide ? 1 : 2);
    ulong x = block & 0xFFFFFFFFUL, y = block >> 32, z = stream, w = 0;
    PHILOX_ROUNDS(ulong, x, y, z, w, seed)
    if (wide) return position & 1 ? w << 32 | z : y << 32 | x;
    return position & 2 ? (position & 1 ? w : z) : (position & 1 ? y : x);
}
#endif

#if LANES == 1

ALWAYS_INLINE ulong NAME(philox)(ulong position, ulong seed, ulong stream, bool wide) {
    return clave_philox_item(position, seed, stream, wide);
}

#else

ALWAYS_INLINE TYPE NAME(philox)(TYPE positions, TYPE seeds, TYPE streams, bool wide) {
    const ulong seed = seeds.s0;
    const int each = wide ? 2 : 4;
    union {
        TYPE whole;
        ulong lanes[LANES];
    } result;
    const ulong step = positions.s1 - positions.s0;  // a position moves evenly from lane to lane
    if (LANES < each || step != 1 || positions.s0 % each != 0) {
        union {
            TYPE whole;
            ulong lanes[LANES];
        } single;
#pragma unroll 1
        for (int i = 0; i < LANES; ++i) single.lanes[i] = clave_philox_item(positions.s0 + i * step, seed, streams.s0, wide);
        return single.whole;
    }
#if LANES >= 8
    // Four blocks at once fill a CPU's registers.
#pragma unroll
    for (int i = 0; i < LANES; i += 4 * each) {
        const ulong4 blocks = (positions.s0 + i) / each + (ulong4)(0, 1, 2, 3);
        ulong4 x = blocks & 0xFFFFFFFFUL, y = blocks >> 32, z = streams.s0, w = 0;
        PHILOX_ROUNDS(ulong4, x, y, z, w, seed)
        const ulong4 low = y << 32 | x, high = w << 32 | z;
        const ulong narrow_items[] = {x.s0, y.s0, z.s0, w.s0, x.s1, y.s1, z.s1, w.s1, x.s2, y.s2, z.s2, w.s2, x.s3, y.s3, z.s3, w.s3};
        const ulong wide_items[] = {low.s0, high.s0, low.s1, high.s1, low.s2, high.s2, low.s3, high.s3};
#pragma unroll
        for (int k = 0; k < 4 * each && i + k < LANES; ++k) result.lanes[i + k] = wide ? wide_items[k] : narrow_items[k];
    }
#else
    // The compiler sees that the items of one block share their rounds.
#pragma unroll
    for (int i = 0; i < LANES; ++i) {
        result.lanes[i] = clave_philox_item((positions.s0 / each + i / each) * each | i % each, seed, streams.s0, wide);
    }
#endif
    return result.whole;
}

#endif

ALWAYS_INLINE TYPE NAME(_random32)(TYPE position, TYPE seed, TYPE stream) { return NAME(philox)(position, seed, stream, false); }
ALWAYS_INLINE TYPE NAME(_random64)(TYPE position, TYPE seed, TYPE stream) { return NAME(philox)(position, seed, stream, true); }
