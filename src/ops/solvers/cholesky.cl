// A group factors one lower triangle of up to LEAF rows. Columns are scaled only at the end, so a step
// needs one barrier. A pivot that is not positive leaves 0 on the diagonal.

// A work-item keeps OWN_ROWS x OWN_COLUMNS items in registers, and shows each column when that is complete.
#define ACROSS (GROUP < LEAF ? GROUP : LEAF)
#define OWN_ROWS (LEAF / ACROSS)
#define OWN_COLUMNS (LEAF * ACROSS / GROUP)
#if GPU_SHAPE
#define FOR_COLUMNS(k, c, first) UNROLLED for (int k = 0, c = id / ACROSS; k < OWN_COLUMNS; ++k, c += GROUP / ACROSS)
#else
#define FOR_COLUMNS(k, c, first) for (int k = (first), c = k; k < size; ++k, ++c)
#endif
#define FOR_ROWS(r, i) for (int r = 0, i = id % ACROSS; r < OWN_ROWS; ++r, i += ACROSS)

KERNEL(GROUP)
cholesky(MATRICES(a), const int size) {
    local SUM columns[LEAF][LEAF];
    const int id = GROUP == 1 ? 0 : get_local_id(0);
    LOCATE(a, get_group_id(0));
    SUM own[OWN_COLUMNS][OWN_ROWS];
    FOR_COLUMNS(k, c, 0) FOR_ROWS(r, i) {
        own[k][r] = AT(a, min(max(i, c), size - 1), min(c, size - 1));
    }
    FOR_ROWS(r, i) {
        if (id < ACROSS) columns[0][i] = own[0][r];
    }
    synchronize();
#pragma unroll 1
    for (int j = 0; j < size - 1; ++j) {
        SUM factors[OWN_ROWS];
        FOR_ROWS(r, i) factors[r] = columns[j][i] / real_part(columns[j][j]);
        FOR_COLUMNS(k, c, j + 1) FOR_ROWS(r, i) own[k][r] = less_product(own[k][r], conjugate(1, columns[j][c]), factors[r]);
        FOR_COLUMNS(k, c, j + 1) FOR_ROWS(r, i) {
            if (c == j + 1) columns[c][i] = own[k][r];
        }
        synchronize();
    }
#pragma unroll 1
    for (int c = id / ACROSS; c < size; c += GROUP / ACROSS) {
        const REAL pivot = real_part(columns[c][c]), root = pivot <= 0 ? 0 : sqrt(pivot);
        FOR_ROWS(r, i) {
            if (c <= i && i < size) AT(a, i, c) = i == c ? of_real(root) : columns[c][i] / root;
        }
    }
}
