// The CPU shape of xyzw = M * (x, y, z, 1): one work-item walks a long run, four vertices to a vector, so that each
// store fills whole cache lines. Single vertices reach the first aligned one and finish the run.
// The host defines REAL, PER_GROUP and BYPASS_CACHE, and passes the matrix column by column.

typedef JOIN(REAL, 4) real4;
typedef JOIN(REAL, 16) real16;

#define FOUR_TIMES(column) ((real16)(column, column, column, column))

KERNEL(1)
transform(const ulong count, const real16 m, global const REAL* restrict xyz, const ulong xyz_at,
          global REAL* restrict xyzw, const ulong xyzw_at) {
    const ulong first = (ulong)get_group_id(0) * PER_GROUP;
    const ulong stop = min(first + PER_GROUP, count);
    const ulong aligned = first + (-(xyzw_at / 4 + first) & 3);
    xyz += xyz_at;
    global real4* results = (global real4*)(xyzw + xyzw_at);

    for (ulong i = first; i < stop; ++i) {
        // A vector load takes 16 numbers where 12 are needed, so it must stop short of the input's end.
        for (; i >= aligned && i + 4 <= stop && i + 6 <= count; i += 4) {
            prefetch_ahead(xyz + 3 * i, PREFETCH_BYTES);
            const real16 v = load_unaligned(REAL, 16, xyz + 3 * i);
            const real16 four = fma(FOUR_TIMES(m.s0123), v.s0000333366669999,
                                    fma(FOUR_TIMES(m.s4567), v.s111144447777aaaa,
                                        fma(FOUR_TIMES(m.s89ab), v.s222255558888bbbb, FOUR_TIMES(m.scdef))));
#if BYPASS_CACHE
            store_streaming(four, (global real16*)(results + i));
#else
            *(global real16*)(results + i) = four;
#endif
        }
        if (i == stop) break;
        global const REAL* v = xyz + 3 * i;
        results[i] = fma(m.s0123, (real4)v[0], fma(m.s4567, (real4)v[1], fma(m.s89ab, (real4)v[2], m.scdef)));
    }
#if BYPASS_CACHE
    finish_streaming();
#endif
}
