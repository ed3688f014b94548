// The CPU shape of a sparse product. One work-item walks a long tile row by row. Tiles are of equal work, so
// a very long row is shared among the cores like any other entries.

#define TERM(i) term_of(values[i], x[columns[i] & ~MARK])

// Four sums, so that a long row does not wait for each addition.
ALWAYS_INLINE SUM sum_entries(ulong i, const ulong stop, global const COLUMN* restrict columns,
                               global const VALUE* restrict values, global const INPUT* restrict x) {
    SUM a = 0, b = 0, c = 0, d = 0;
    for (; i + 4 <= stop; i += 4) {
        prefetch_ahead(columns + i, PREFETCH_BYTES / 2);
        prefetch_ahead(values + i, PREFETCH_BYTES / 2);
        a += TERM(i);
        b += TERM(i + 1);
        c += TERM(i + 2);
        d += TERM(i + 3);
    }
    if (i < stop) a += TERM(i);
    if (i + 1 < stop) b += TERM(i + 1);
    if (i + 2 < stop) c += TERM(i + 2);
    return (a + b) + (c + d);
}

KERNEL(1) multiply_tiles(PRODUCT_PARAMETERS, MATRIX_PARAMETERS) {
    const ulong index = get_group_id(0);
    const Tile tile = find_tile(index, places, tile_rows);
    const SUM alpha = VALUE_OF(alpha), beta = VALUE_OF(beta);
    x += x_at;

    ulong row = tile.first_row, start = tile.begin;
    if (row < tile.last_row && offsets[row] < start) {
        parts[tiles + index] = sum_entries(start, offsets[row + 1], columns, values, x);
        start = offsets[++row];
    }
    for (; row < tile.last_row; ++row) {
        const ulong stop = offsets[row + 1];
        write_row(Y(row), alpha, sum_entries(start, stop, columns, values, x), beta);
        start = stop;
    }
    parts[index] = sum_entries(start, tile.end, columns, values, x);
}
