// A group factors one lower triangle of up to LEAF rows in local memory. Columns are scaled only at the end, so a step
// needs one barrier. A pivot that is not positive leaves 0 on the diagonal.

#define TEAM (GROUP < 32 ? GROUP : 32)
#define FOR_TRIANGLE(c, i) \
    for (int c = id / TEAM; c < size; c += GROUP / TEAM) \
        for (int i = c + id % TEAM; i < size; i += TEAM)

KERNEL(GROUP)
cholesky(MATRICES(a), const int size) {
    local SUM columns[LEAF][LEAF + 1];
    const int id = get_local_id(0);
    LOCATE(a, get_group_id(0));
    FOR_TRIANGLE(c, i) columns[c][i] = AT(a, i, c);
    synchronize();
    for (int j = 0; j < size - 1; ++j) {
        const REAL pivot = real_part(columns[j][j]);
        for (int c = j + 1 + id / TEAM; c < size; c += GROUP / TEAM) {
            const SUM factor = conjugate(1, columns[j][c]) / pivot;
            for (int i = c + id % TEAM; i < size; i += TEAM) columns[c][i] = less_product(columns[c][i], factor, columns[j][i]);
        }
        synchronize();
    }
    FOR_TRIANGLE(c, i) {
        const REAL pivot = real_part(columns[c][c]), root = pivot <= 0 ? 0 : sqrt(pivot);
        AT(a, i, c) = i == c ? of_real(root) : columns[c][i] / root;
    }
}
