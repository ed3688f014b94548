// Solves a lower triangle of up to LEAF rows. It lies in local memory, and a work-item keeps one right-hand side in
// registers. Each step moves that side up by one, so that no index depends on the step and the loop need not unroll.

KERNEL(GROUP)
substitute(MATRICES(t), MATRICES(d), MATRICES(x) BATCH_PARAMETERS, const int size, const int sides, const int diagonal) {
    // What lies below each item of the diagonal, and in the last place that item.
    local SUM below[LEAF][LEAF] __attribute__((aligned(16)));
    const int id = get_local_id(0), groups = (sides + GROUP - 1) / GROUP;
    const ulong matrix = get_group_id(0) / groups;
    const int side = (get_group_id(0) - matrix * groups) * GROUP + id;
    LOCATE_IN_BATCH(t, left, matrix), LOCATE_IN_BATCH(d, right, matrix), LOCATE_IN_BATCH(x, output, matrix);

    SUM own[LEAF];
    UNROLLED for (int i = 0; i < LEAF; ++i) own[i] = i < size && side < sides ? AT(x, i, side) : (SUM)0;
    UNROLLED for (int at = 0; at < LEAF * LEAF; at += GROUP) {
        const int k = (at + id) / LEAF, i = (at + id) % LEAF;
        if (k < size) below[k][i] = *(i == LEAF - 1 ? &AT(d, k, 0) : &AT(t, min(k + 1 + i, size - 1), k));
    }
    synchronize();
    if (side >= sides) return;
    x += side * x_column;
    // The second half has only half as many items left to move.
    int k = 0;
    UNROLLED for (int left = LEAF; left >= LEAF / 2; left -= LEAF / 2) {
#pragma unroll 2
        for (; k < min(size, LEAF + LEAF / 2 - left); ++k, x += x_row) {
            const SUM item = below[k][LEAF - 1];
            SUM found = own[0];
            if (diagonal != UNIT) found = diagonal == STORED ? quotient(found, item) : scaled(1, item, found);
            *x = found;
            UNROLLED for (int i = 0; i < left - 1; ++i) own[i] = less_product(own[i + 1], found, below[k][i]);
        }
    }
}
