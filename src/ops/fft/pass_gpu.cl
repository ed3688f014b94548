// The GPU shape of a pass. A group takes LINES lines through Stockham's stages. A work-item has the items of its
// butterflies in registers, and between stages they change hands through local memory. Butterfly j of radix R takes
// items j, j + SIZE / R and so on, so the first stage reads straight from memory and the last writes there.
// Neighbouring work-items take neighbouring butterflies, or `across` the same of neighbouring lines.

#define FOR_BUTTERFLIES(R, across, work)                                                                   \
    EACH(u, (LINES * (SIZE / R) + GROUP - 1) / GROUP) {                                                    \
        const uint own = id + u * GROUP;                                                                   \
        const uint slot = across ? own % LINES : own / (SIZE / R), j = across ? own / LINES : own % (SIZE / R); \
        clave_z* const x = held + u * R;                                                                   \
        if (LINES * (SIZE / R) % GROUP == 0 || own < LINES * (SIZE / R)) {                                 \
            work                                                                                           \
        }                                                                                                  \
    }

// The twiddles of one butterfly are products of a few roots, since each root takes two scattered reads.
#define TOP_BIT(r) ((r) >= 16 ? 16 : (r) >= 8 ? 8 : (r) >= 4 ? 4 : (r) >= 2 ? 2 : 1)
#define TURN_ITEMS(R)                                                                                      \
    clave_pair roots[R];                                                                                   \
    roots[0] = clave_root(table, phase * j);                                                               \
    EACH(r, R) {                                                                                           \
        if (r != 0) roots[r] = clave_turn(roots[r - TOP_BIT(r)], clave_root(table, phase * (SIZE / R * TOP_BIT(r)))); \
        x[r] = clave_turn(x[r], roots[r]);                                                                 \
    }

#define READ_ITEMS(R)                                                                       \
    EACH(r, R) x[r] = 0;                                                                    \
    if (first + slot < (POSITION)line_count) {                                              \
        LOCATE(first + slot)                                                                \
        EACH(r, R) {                                                                        \
            const uint i = j + r * (SIZE / R);                                              \
            if (!IS_BLUESTEIN || i < LENGTH) {                                              \
                x[r] = READ(1)(LOADS, batch, from + i * FROM_STEP) * before;                \
                if (IS_BLUESTEIN) x[r] = clave_turn(x[r], CHIRP(i));                        \
                if (IS_BLUESTEIN && !IS_FIRST) x[r] = clave_turn(x[r], clave_root(table, phase * i)); \
            }                                                                               \
        }                                                                                   \
        if (!IS_BLUESTEIN && !IS_FIRST) {                                                   \
            TURN_ITEMS(R)                                                                   \
        }                                                                                   \
    }
#define READ_LINES(R, across) FOR_BUTTERFLIES(R, across, READ_ITEMS(R))

#define BUTTERFLY(R, span, at)                                                               \
    EACH(r, R) {                                                                             \
        if (span > 1 && r != 0) x[r] = clave_turn(x[r], (table + j % span)[at + (r - 1) * span]); \
    }                                                                                        \
    JOIN(clave_dft, R)(x);
#define BUTTERFLIES(R, across, span, at) FOR_BUTTERFLIES(R, across, BUTTERFLY(R, span, at))

// A gap follows each `run` items. A butterfly's items are written within one run, and read whole runs apart.
#define GAPPED(i, run) (run == SIZE ? (i) : (i) + (i) / run)
#define GIVE(R, span, run)                                                                        \
    local clave_z* const place = tile + slot * PITCH + GAPPED(j / span * (span * R) + j % span, run); \
    EACH(r, R) place[r * span] = x[r];
#define TAKE(R, run)                                                    \
    local const clave_z* const place = tile + slot * PITCH + GAPPED(j, run); \
    EACH(r, R) x[r] = place[GAPPED(r * (SIZE / R), run)];
// In place, the others have then read what this work-item is about to overwrite.
#define EXCHANGE(R, across, span, next_R, next_across, run) \
    FOR_BUTTERFLIES(R, across, GIVE(R, span, run))          \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);    \
    FOR_BUTTERFLIES(next_R, next_across, TAKE(next_R, run))

// The inverse transform that follows is the conjugate of the conjugates' transform.
#define FILTER_ITEMS(R) EACH(r, R) x[r] = CONJUGATE(clave_turn(x[r], FILTER_AT(j + r * (SIZE / R))));
#define FILTER(R, across) FOR_BUTTERFLIES(R, across, FILTER_ITEMS(R))

#define WRITE_ITEMS(R)                                                                               \
    if (first + slot < (POSITION)line_count) {                                                       \
        LOCATE(first + slot)                                                                         \
        EACH(r, R) {                                                                                 \
            const uint k = j + r * (SIZE / R);                                                       \
            if (KEPT == SIZE || k < KEPT) {                                                          \
                const clave_z z = (IS_BLUESTEIN ? clave_turn(CONJUGATE(x[r]), CHIRP(k)) : x[r]) * after; \
                PUT(1, batch, to, k, z, 0, AS_IT_IS)                                                 \
            }                                                                                        \
        }                                                                                            \
    }
#define WRITE_LINES(R, across) FOR_BUTTERFLIES(R, across, WRITE_ITEMS(R))

KERNEL(GROUP)
clave_fft(PARAMETERS, OWN_PARAMETERS) {
    local clave_z tile[LINES * PITCH];
    const uint id = get_local_id(0) % GROUP;  // which tells the compiler its range
    const POSITION first = get_group_id(0) * LINES;
    clave_z held[HELD];
    STEPS
}
