// The CPU shape of a pass. A vector has one item of each of several lines, so every butterfly is plain vector
// arithmetic, at any length. A work-item takes BLOCKS such vectors of lines through Stockham's stages in its cache.
// Rows are transposed on their way in and out. Columns are vectors as they lie, but where a block has an edge in it.

#define BLOCKS (LINES / LANES)
#define FOR(i, first, end, step) _Pragma("unroll 1") for (int i = (first); i < (end); i += (step))
#define LANE(z, t) ((local clave_pair*)&(z))[t]

#if LANES == 4
#define EVEN_LANES(z) (z).s0145
#define ODD_LANES(z) (z).s2367
#define FLIPPED(z) (z).s67452301
#define REALS(z) (z).s00224466
#define IMAGINARIES(z) (z).s11335577
#else
#define EVEN_LANES(z) (z).s014589cd
#define ODD_LANES(z) (z).s2367abef
#define FLIPPED(z) (z).sefcdab8967452301
#define REALS(z) (z).s0022446688aaccee
#define IMAGINARIES(z) (z).s1133557799bbddff
#endif

ALWAYS_INLINE clave_z clave_times(const clave_z a, const clave_z b) {
    return fma(a, REALS(b), SWAP(a) * (SIGNS * IMAGINARIES(b)));
}

ALWAYS_INLINE void clave_transpose(clave_z* rows) {
    EACH(round, LANES == 4 ? 2 : 3) {
        clave_z dealt[LANES];
        EACH(t, LANES / 2) {
            dealt[t] = (clave_z)(EVEN_LANES(rows[2 * t]), EVEN_LANES(rows[2 * t + 1]));
            dealt[LANES / 2 + t] = (clave_z)(ODD_LANES(rows[2 * t]), ODD_LANES(rows[2 * t + 1]));
        }
        EACH(t, LANES) rows[t] = dealt[t];
    }
}

// Each lane's twiddle for an item is the product of two, so that few take the scattered reads of a root.
#define FINE_TWIDDLES (LENGTH < 256 ? 8 : 32)
ALWAYS_INLINE clave_z clave_roots(global const clave_pair* table, const POSITION* phases, const int i) {
    clave_pair roots[LANES];
    EACH(t, LANES) roots[t] = clave_root(table, phases[t] * i);
    return load_private(PART, PARTS_IN_VECTOR, (const PART*)roots);
}

ALWAYS_INLINE void clave_twiddle(local clave_z* own, global const clave_pair* table, const POSITION* phases) {
    clave_z fine[FINE_TWIDDLES];
    FOR(i, 0, min(FINE_TWIDDLES, LENGTH), 1) fine[i] = clave_roots(table, phases, i);
    FOR(first, 0, LENGTH, FINE_TWIDDLES) {
        const clave_z coarse = clave_roots(table, phases, first);
        FOR(i, 0, min(FINE_TWIDDLES, LENGTH - first), 1)
            own[first + i] = clave_times(own[first + i], clave_times(coarse, fine[i]));
    }
}

// Whether a block's lines lie side by side.
ALWAYS_INLINE bool clave_is_vector(const int side, const POSITION* batches, const POSITION* places, const ulong run) {
    bool is_even = WIDTH > 1 && (side != BATCH || batches[0] % run + LANES <= run);
    for (int t = 1; t < LANES; ++t)
        is_even &= batches[t] == batches[0] + (side == BATCH ? t : 0) && places[t] == places[0] + (side == BATCH ? 0 : t);
    return is_even;
}

#define STAGE(R, span, at, from, to)                                                         \
    FOR(first, 0, SIZE / R, span) FOR(k, 0, span, 1) {                                       \
        clave_z x[R];                                                                        \
        EACH(r, R) {                                                                         \
            x[r] = from[first + k + r * (SIZE / R)];                                         \
            if (span > 1 && r != 0) x[r] = clave_turn(x[r], table[at + (r - 1) * span + k]); \
        }                                                                                    \
        JOIN(clave_dft, R)(x);                                                               \
        EACH(r, R) to[first * R + k + r * span] = x[r];                                      \
    }

// The inverse transform that follows is the conjugate of the conjugates' transform.
#define FILTER FOR(k, 0, SIZE, 1) own[k] = CONJUGATE(clave_turn(own[k], FILTER_AT(k)));

#define READ_LANES(block, i)                                                     \
    FOR(t, (block) * LANES, ((block) + 1) * LANES, 1)                            \
    LANE(tile[block][i], t % LANES) = READ(1)(LOADS, batches[t], froms[t] + (i) * FROM_STEP) * before;
#define WRITE_LANES(block, k)                                          \
    FOR(t, (block) * LANES, min(((block) + 1) * LANES, lines), 1) {    \
        const clave_pair z = LANE(tile[block][k], t % LANES) * after;  \
        PUT(1, batches[t], tos[t], k, z, 0, AS_IT_IS)                  \
    }
#define IN_VECTORS(count) (WIDTH > 1 ? (count) / LANES * LANES : 0)

KERNEL(1)
clave_fft(PARAMETERS, OWN_PARAMETERS) {
    local clave_z tile[BLOCKS + 1][PITCH];
    const POSITION first_line = get_group_id(0) * LINES;
    const int lines = min((ulong)LINES, line_count - first_line), blocks = (lines + LANES - 1) / LANES;
    // Lanes past the last line repeat it, and are never written.
    POSITION batches[LINES], froms[LINES], tos[LINES], phases[LINES];
    FOR(t, 0, blocks * LANES, 1) {
        LOCATE(first_line + min(t, lines - 1))
        batches[t] = batch, froms[t] = from, tos[t] = to, phases[t] = phase;
    }
    bool is_vector[BLOCKS];

#if READS == ITEMS
    FOR(block, 0, blocks, 1) {
#if WIDTH > 1
        FOR(i, 0, IN_VECTORS(LENGTH), LANES) {
            clave_z rows[LANES];
            for (int t = 0; t < LANES; ++t) rows[t] = READ(WIDTH)(LOADS, batches[block * LANES + t], i) * REPEATED(before);
            clave_transpose(rows);
            EACH(t, LANES) tile[block][i + t] = rows[t];
        }
#endif
        FOR(i, IN_VECTORS(LENGTH), LENGTH, 1) READ_LANES(block, i)
    }
#else
    FOR(block, 0, blocks, 1) is_vector[block] = clave_is_vector(READS, batches + block * LANES, froms + block * LANES, read_run);
    FOR(i, 0, LENGTH, 1) FOR(block, 0, blocks, 1) {
#if WIDTH > 1
        if (is_vector[block]) {
            tile[block][i] = READ(WIDTH)(LOADS, batches[block * LANES], froms[block * LANES] + i * FROM_STEP) * REPEATED(before);
            continue;
        }
#endif
        READ_LANES(block, i)
    }
#endif

    FOR(block, 0, blocks, 1) {
        local clave_z *const own = tile[block], *const spare = tile[BLOCKS];
        if (!IS_FIRST) clave_twiddle(own, table, phases + block * LANES);
        FOR(i, 0, IS_BLUESTEIN ? SIZE : 0, 1) own[i] = i < LENGTH ? clave_turn(own[i], CHIRP(i)) : 0;
        STEPS
        FOR(k, 0, IS_BLUESTEIN ? KEPT : 0, 1) own[k] = clave_turn(CONJUGATE(own[k]), CHIRP(k));
        if (IS_FIRST && IS_REAL(0)) own[0].odd = 0;
        if (IS_FIRST && IS_REAL(LENGTH / 2)) own[LENGTH / 2].odd = 0;
    }

#if WRITES == ITEMS
    FOR(block, 0, blocks, 1) {
#if WIDTH > 1
        FOR(k, 0, IN_VECTORS(KEPT), LANES) {
            clave_z rows[LANES];
            EACH(t, LANES) rows[t] = tile[block][k + t] * REPEATED(after);
            clave_transpose(rows);
            for (int t = 0; t < LANES; ++t) {
                const int line = block * LANES + t;
                if (line < lines) PUT(WIDTH, batches[line], tos[line], k, rows[t], 0, AS_IT_IS)
            }
        }
#endif
        FOR(k, IN_VECTORS(KEPT), KEPT, 1) WRITE_LANES(block, k)
    }
#else
    FOR(block, 0, blocks, 1) {
        const POSITION* const own = tos + block * LANES;
        is_vector[block] = clave_is_vector(WRITES, batches + block * LANES, own, written_run);
        FOR(t, 0, FOLDS && WRITES != BATCH ? LANES : 0, 1) is_vector[block] &= HAS_MIRROR(own[t]);
    }
    FOR(k, 0, KEPT, 1) FOR(block, 0, blocks, 1) {
#if WIDTH > 1
        if (is_vector[block]) {
            const clave_z z = tile[block][k] * REPEATED(after);
#if WRITES == BATCH
            PUT(WIDTH, batches[block * LANES], tos[block * LANES], k, z, 0, AS_IT_IS)
#else
            PUT(WIDTH, batches[block * LANES], tos[block * LANES], k, z, LANES - 1, FLIPPED)
#endif
            continue;
        }
#endif
        WRITE_LANES(block, k)
    }
#endif
}
