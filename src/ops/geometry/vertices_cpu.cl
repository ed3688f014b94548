// The CPU shape of stage.cl: one work-item walks a long run, four vertices to a vector. Single vertices reach the
// first aligned result and finish the run.
// The host also defines BYPASS_CACHE, and SKEW. Streaming stores must be aligned, which no xyzw result is when the
// output starts SKEW numbers past a multiple of four; each store then begins with the end of the vertex before.

#if SKEW == 1
#define SKEWED(before, v) ((real16)((before).sf, (v).s012, (v).s3456, (v).s789a, (v).sbcde))
#elif SKEW == 2
#define SKEWED(before, v) ((real16)((before).sef, (v).s01, (v).s2345, (v).s6789, (v).sabcd))
#elif SKEW == 3
#define SKEWED(before, v) ((real16)((before).sdef, (v).s0, (v).s1234, (v).s5678, (v).s9abc))
#else
#define SKEWED(before, v) (v)
#endif

// One load of 16 packed numbers reaches into the sixth xyz vertex.
#define VERTICES_READ (PACKED && IN_WIDTH == 3 ? 6 : 4)

ALWAYS_INLINE real16 four_products(const real16 m, global const REAL* from, const long step) {
#if PACKED
    prefetch_ahead(from, PREFETCH_BYTES);
    if (sizeof(REAL) == 8) prefetch_ahead(from + 8, PREFETCH_BYTES);
    const real16 v = load_unaligned(REAL, 16, from);
#if IN_WIDTH == 3
    return PRODUCT(m, v.s0000333366669999, v.s111144447777aaaa, v.s222255558888bbbb, 1);
#else
    return PRODUCT(m, v.s000044448888cccc, v.s111155559999dddd, v.s22226666aaaaeeee, OWN_W(v));
#endif
#else
#define GATHER(k) \
    ((real16)((real4)from[k], (real4)from[step + k], (real4)from[2 * step + k], (real4)from[3 * step + k]))
    const long ahead = PREFETCH_BYTES / 8 / sizeof(REAL) * step * sizeof(REAL);
    for (int k = 0; k < 4; ++k) prefetch_ahead(from + k * step, ahead);
    return PRODUCT(m, GATHER(0), GATHER(1), GATHER(2), GATHER(3));
#endif
}

ALWAYS_INLINE void store_four(const real16 before, const real16 v, global REAL* to) {
#if OUT_WIDTH == 4 && BYPASS_CACHE
    store_streaming(SKEWED(before, v), (global real16*)(to - SKEW));
#elif OUT_WIDTH == 4
    store_unaligned(REAL, 16, v, to);
#elif BYPASS_CACHE
    store_streaming(v.s0124, (global real4*)to);
    store_streaming(v.s5689, (global real4*)to + 1);
    store_streaming(v.sacde, (global real4*)to + 2);
#else
    ((global real4*)to)[0] = v.s0124;
    ((global real4*)to)[1] = v.s5689;
    ((global real4*)to)[2] = v.sacde;
#endif
}

// How many single vertices come first, when the run's output starts at the number `at`. A skewed store needs one.
ALWAYS_INLINE ulong singles_before(const ulong at) {
    if (OUT_WIDTH == 3) return at & 3;
    return SKEW ? 4 - (at / 4 & 3) : -(at / 4) & 3;
}

KERNEL(1)
transform(PARAMETERS) {
    ulong first = (ulong)get_group_id(0) * PER_GROUP;
    const ulong stop = min(first + PER_GROUP, count);
#if MANY
    ulong copy = (skipped + first) / mesh_size;
    ulong vertex = skipped + first - copy * mesh_size;
#else
    const ulong mesh_size = count;
    ulong vertex = first;
#endif
    // A run lies under one matrix.
    for (long length; first < stop; first += length, vertex = 0) {
#if MANY
        const real16 m = matrices[copy++];
#endif
        const long readable = mesh_size - vertex;
        length = min((long)(stop - first), readable);
        global const REAL* from = input + input_at + STRIDE * (long)vertex;
        global REAL* to = output + output_at + OUT_WIDTH * first;
        const long first_four = singles_before(output_at + OUT_WIDTH * first);
        const long last_four = min(length - 4, readable - VERTICES_READ);

        real16 before = 0;
        for (long i = 0; i < length; ++i) {
            if (i == first_four && i <= last_four) {
                for (; i <= last_four; i += 4) {
                    real16 four = four_products(m, from + STRIDE * i, STRIDE);
                    FINISH(four);
#if PROJECT
                    store_unaligned(uchar, 4, convert_uchar4(clipped.s048c), flags + flags_at + first + i);
#endif
                    store_four(before, four, to + OUT_WIDTH * i);
                    before = four;
                }
                if (SKEW) store_unaligned(REAL, 4, before.scdef, to + 4 * (i - 1));
                if (i == length) break;
            }
            before = PRODUCT_AT(m, from + STRIDE * i);
            FINISH(before);
#if PROJECT
            flags[flags_at + first + i] = clipped.s0;
#endif
#if OUT_WIDTH == 4
            store_unaligned(REAL, 4, before.s0123, to + 4 * i);
#else
            store_unaligned(REAL, 2, before.s01, to + 3 * i);
            to[3 * i + 2] = before.s2;
#endif
        }
    }
#if BYPASS_CACHE
    finish_streaming();
#endif
}
