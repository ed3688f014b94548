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
#pragma unroll 8
    for (int at = id; at < size * LEAF; at += GROUP) {
        const int k = at / LEAF, i = at % LEAF;
        global const SUM* const from = i == LEAF - 1 ? &AT(d, k, 0) : &AT(t, min(k + 1 + i, size - 1), k);
        below[k][i] = *from;
    }
    synchronize();
    if (side >= sides) return;
#pragma unroll 1
    for (int k = 0; k < size; ++k) {
        const SUM item = below[k][LEAF - 1];
        const SUM found = diagonal == STORED ? quotient(own[0], item) : (diagonal == UNIT ? own[0] : scaled(1, item, own[0]));
        AT(x, k, side) = found;
        UNROLLED for (int i = 0; i < LEAF - 1; ++i) own[i] = less_product(own[i + 1], found, below[k][i]);
    }
}
