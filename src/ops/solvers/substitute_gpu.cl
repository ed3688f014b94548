// Solves a lower triangle of up to LEAF rows. It lies in local memory, and a work-item keeps one right-hand side in
// registers. Each step moves that side up by one, so that no index depends on the step and the loop need not unroll.

KERNEL(GROUP)
substitute(MATRICES(t), MATRICES(d), MATRICES(x) BATCH_PARAMETERS, const int size, const int sides, const int diagonal) {
    local SUM below[LEAF][LEAF] __attribute__((aligned(16)));  // each item of the diagonal
    local SUM diagonals[LEAF];
    const int id = get_local_id(0), groups = (sides + GROUP - 1) / GROUP;
    const ulong matrix = get_group_id(0) / groups;
    const int side = (get_group_id(0) - matrix * groups) * GROUP + id;
    LOCATE_IN_BATCH(t, left, matrix), LOCATE_IN_BATCH(d, right, matrix), LOCATE_IN_BATCH(x, output, matrix);

    // No load has a condition, so that many are on their way at once. What lies past an end is never used.
    SUM own[LEAF];
    x += min(side, sides - 1) * x_column;
    UNROLLED for (int i = 0; i < LEAF; ++i) own[i] = x[min(i, size - 1) * x_row];
#pragma unroll 16
    for (int at = 0; at < LEAF * LEAF; at += GROUP) {
        const int k = (at + id) / LEAF % LEAF, i = (at + id) % LEAF;
        below[k][i] = AT(t, min(k + 1 + i, size - 1), min(k, size - 1));
    }
    if (id < size) diagonals[id] = AT(d, id, 0);
    synchronize();
    if (side >= sides) return;
    // The second half has only half as many items left to move.
    int k = 0;
    UNROLLED for (int left = LEAF; left >= LEAF / 2; left -= LEAF / 2) {
#pragma unroll 1
        for (; k < min(size, LEAF + LEAF / 2 - left); ++k, x += x_row) {
            const SUM item = diagonals[k];
            SUM found = own[0];
            if (diagonal != UNIT) found = diagonal == STORED ? quotient(found, item) : scaled(1, item, found);
            *x = found;
            UNROLLED for (int i = 0; i < left - 1; ++i) own[i] = less_product(own[i + 1], found, below[k][i]);
        }
    }
}
