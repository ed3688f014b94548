// The CPU shape of stage.cl: one work-item walks a long run, four or eight vertices at once. Single vertices
// reach the first aligned result and finish the run.
// The host also defines BYPASS_CACHE and SKEW. Streaming stores must be aligned, which no xyzw result is when
// the output starts SKEW numbers past a multiple of four; each store then begins within the vertex before.

#if SKEW == 1
#define SKEWED(before, v) ((real16)((before).sf, (v).s012, (v).s3456, (v).s789a, (v).sbcde))
#elif SKEW == 2
#define SKEWED(before, v) ((real16)((before).sef, (v).s01, (v).s2345, (v).s6789, (v).sabcd))
#elif SKEW == 3
#define SKEWED(before, v) ((real16)((before).sdef, (v).s0, (v).s1234, (v).s5678, (v).s9abc))
#else
#define SKEWED(before, v) (v)
#endif

// Asks for the lines of the vertices that come well after `vertices` of them at `from`.
ALWAYS_INLINE void prefetch_vertices(global const REAL* from, const long step, const int vertices) {
#if PACKED
#pragma unroll
    for (int k = 0; k < vertices * IN_WIDTH; k += 64 / sizeof(REAL)) prefetch_ahead(from + k, PREFETCH_BYTES);
#else
#pragma unroll
    for (int k = 0; k < vertices; ++k) prefetch_ahead(from + k * step, PREFETCH_BYTES / 8 * step);
#endif
}

// Four numbers. For xyz that is one too many, so the vertex at the highest address goes singly.
#define VERTEX(k) load_unaligned(REAL, 4, from + (k)*step)

#if PROJECT || NORMALS

// A vector for each coordinate costs shuffles, and saves three quarters of the divisions and comparisons.
#define AT_ONCE 8

#define MERGE_LOW(p, q) (((real16)(p, q)).s08194c5d)
#define MERGE_HIGH(p, q) (((real16)(p, q)).s2a3b6e7f)

// Transposes two 4x4 blocks that lie side by side. Shuffles that keep to their half are the cheap ones.
ALWAYS_INLINE void transpose(Vertices* v) {
    const real8 a = MERGE_LOW(v->x, v->z), b = MERGE_LOW(v->y, v->w);
    const real8 c = MERGE_HIGH(v->x, v->z), d = MERGE_HIGH(v->y, v->w);
    v->x = MERGE_LOW(a, b);
    v->y = MERGE_HIGH(a, b);
    v->z = MERGE_LOW(c, d);
    v->w = MERGE_HIGH(c, d);
}

ALWAYS_INLINE void eight_products(Vertices* v, const real16 m, global const REAL* from, const long step) {
    v->x = (real8)(VERTEX(0), VERTEX(4));
    v->y = (real8)(VERTEX(1), VERTEX(5));
    v->z = (real8)(VERTEX(2), VERTEX(6));
    v->w = (real8)(VERTEX(3), VERTEX(7));
    transpose(v);
    multiply(v, m);
}

#else

#define AT_ONCE 4
#define FOUR_TIMES(column) ((real16)(column, column, column, column))

ALWAYS_INLINE real16 four_products(const real16 m, global const REAL* from, const long step) {
    const real16 v = (real16)(VERTEX(0), VERTEX(1), VERTEX(2), VERTEX(3));
    const real16 w = v.s33337777bbbbffff;
    const real16 last = IN_WIDTH == 4 ? FOUR_TIMES(m.scdef) * w : FOUR_TIMES(m.scdef);
    const real16 products = fma(FOUR_TIMES(m.s0123), v.s000044448888cccc,
                                fma(FOUR_TIMES(m.s4567), v.s111155559999dddd,
                                    fma(FOUR_TIMES(m.s89ab), v.s22226666aaaaeeee, last)));
    return DIVIDE ? DIVIDED(products, w) : products;
}

#endif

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

// How many single vertices come first, when the run's output starts at the number `at`.
ALWAYS_INLINE long singles_before(const ulong at, const bool at_least_one) {
    const long singles = (OUT_WIDTH == 3 ? at : -(at / 4)) & 3;
    return singles == 0 && at_least_one ? 4 : singles;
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
        const long first_vector = singles_before(output_at + OUT_WIDTH * first, SKEW || STRIDE < 0);
        const long last_vector = min(length - AT_ONCE, readable - AT_ONCE - (IN_WIDTH == 3));

        real16 before = 0;
        for (long i = 0; i < length; ++i) {
            if (i == first_vector && i <= last_vector) {
#if AT_ONCE == 8
                // Working a step ahead cuts the chain of dependent instructions, which limits the speed.
                Vertices ahead;
                eight_products(&ahead, m, from + STRIDE * i, STRIDE);
#endif
                for (; i <= last_vector; i += AT_ONCE) {
                    prefetch_vertices(from + STRIDE * i, STRIDE, AT_ONCE);
#if AT_ONCE == 8
                    Vertices v = ahead;
                    FINISH(&v);
                    eight_products(&ahead, m, from + STRIDE * (i + 8 <= last_vector ? i + 8 : i), STRIDE);
#if PROJECT
                    const uchar8 bytes = convert_uchar8(convert_int8(v.flags));
                    store_unaligned(uchar, 8, bytes, flags + flags_at + first + i);
#endif
                    transpose(&v);
                    const real16 low = (real16)(v.x.lo, v.y.lo, v.z.lo, v.w.lo);
                    store_four(before, low, to + OUT_WIDTH * i);
                    before = low;
                    const real16 four = (real16)(v.x.hi, v.y.hi, v.z.hi, v.w.hi);
#else
                    const real16 four = four_products(m, from + STRIDE * i, STRIDE);
#endif
                    store_four(before, four, to + OUT_WIDTH * (i + AT_ONCE - 4));
                    before = four;
                }
                if (SKEW) store_unaligned(REAL, 4, before.scdef, to + 4 * (i - 1));
                if (i == length) break;
            }
            Vertices v;
            load_one(&v, from + STRIDE * i);
            multiply(&v, m);
            FINISH(&v);
            before.scdef = (real4)(v.x.s0, v.y.s0, v.z.s0, v.w.s0);
#if PROJECT
            flags[flags_at + first + i] = (uchar)v.flags.s0;
#endif
#if OUT_WIDTH == 4
            store_unaligned(REAL, 4, before.scdef, to + 4 * i);
#else
            store_unaligned(REAL, 2, before.scd, to + 3 * i);
            to[3 * i + 2] = before.se;
#endif
        }
    }
#if BYPASS_CACHE
    finish_streaming();
#endif
}
