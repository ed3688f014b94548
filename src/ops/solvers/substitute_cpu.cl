// Solves a lower triangle of up to LEAF rows. A work-item takes a RUN of right-hand sides, a few vectors of them at a
// time, which hide each other's latency.

#define AT_ONCE 4

KERNEL(1)
substitute(MATRICES(t), MATRICES(d), MATRICES(x) BATCH_PARAMETERS, const int size, const int sides, const int diagonal) {
    const int runs = (sides + RUN - 1) / RUN;
    const ulong matrix = get_group_id(0) / runs;
    const int first = (get_group_id(0) - matrix * runs) * RUN;
    LOCATE_IN_BATCH(t, left, matrix), LOCATE_IN_BATCH(d, right, matrix), LOCATE_IN_BATCH(x, output, matrix);
    SUM triangle[LEAF][LEAF];
    for (int k = 0; k < size; ++k) {
        triangle[k][k] = AT(d, k, 0);
        for (int i = k + 1; i < size; ++i) triangle[i][k] = AT(t, i, k);
    }

    Vector rows[LEAF][AT_ONCE];
#define HELD(i, c) ((SUM*)rows[i])[c]
    for (int left = first; left < min(first + RUN, sides); left += AT_ONCE * WIDTH) {
        const int count = min(sides - left, AT_ONCE * WIDTH);
        const bool is_whole = x_column == 1 && count == AT_ONCE * WIDTH;
        for (int i = 0; i < size; ++i) {
            UNROLLED for (int v = 0; v < AT_ONCE; ++v)
                rows[i][v] = is_whole ? load_inputs(WIDTH, &AT(x, i, left + v * WIDTH)) : (Vector)0;
        }
        for (int c = 0; c < (is_whole ? 0 : count); ++c) {
            for (int i = 0; i < size; ++i) HELD(i, c) = AT(x, i, left + c);
        }

        for (int i = 0; i < size; ++i) {
            Vector own[AT_ONCE];
            UNROLLED for (int v = 0; v < AT_ONCE; ++v) own[v] = rows[i][v];
            for (int k = 0; k < i; ++k) {
                UNROLLED for (int v = 0; v < AT_ONCE; ++v) own[v] = less_multiple(own[v], triangle[i][k], rows[k][v]);
            }
            const SUM item = triangle[i][i];
            UNROLLED for (int v = 0; v < AT_ONCE; ++v) {
                if (diagonal != UNIT) own[v] = diagonal == STORED ? quotients(own[v], item) : scaled(WIDTH, item, own[v]);
                rows[i][v] = own[v];
                if (is_whole) store_outputs(WIDTH, own[v], &AT(x, i, left + v * WIDTH));
            }
        }
        for (int c = 0; c < (is_whole ? 0 : count); ++c) {
            for (int i = 0; i < size; ++i) AT(x, i, left + c) = HELD(i, c);
        }
    }
}
