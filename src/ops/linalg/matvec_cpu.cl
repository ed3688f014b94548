// The CPU shape of y = A x. One work-item takes one segment of many rows, ROWS of them at a time: they share each
// load of x, and their streams keep more memory requests in flight than one row would.
// The host defines REAL, WIDTH and ROWS.

typedef JOIN(REAL, WIDTH) piece;

KERNEL(1)
matvec(const ulong rows, const ulong columns, const ulong segments, const ulong segment_length,
       global const REAL* restrict a, const long a_at, const long row_stride, global const REAL* restrict x,
       const ulong x_at, global REAL* restrict y, const ulong y_at, const ulong rows_per_item) {
    const ulong segment = get_group_id(0) % segments;
    const ulong first = get_group_id(0) / segments * rows_per_item;
    const ulong stop = min(first + rows_per_item, rows);
    const ulong begin = segment * segment_length;
    const ulong length = min(segment_length, columns - begin);
    const ulong whole = length / WIDTH * WIDTH;
    x += x_at + begin;

    for (ulong row = first; row < stop; row += ROWS) {
        global const REAL* lines[ROWS];
        piece sums[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            lines[r] = a + a_at + (long)min(row + r, stop - 1) * row_stride + begin;  // the last may repeat
            sums[r] = 0;
        }
        for (ulong i = 0; i < whole; i += WIDTH) {
            const piece factor = load_unaligned(REAL, WIDTH, x + i);
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                prefetch_ahead(lines[r] + i, PREFETCH_BYTES / 2);  // the rows share the cache
                sums[r] = fma(load_unaligned(REAL, WIDTH, lines[r] + i), factor, sums[r]);
            }
        }
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            REAL sum = JOIN(add_lanes, WIDTH)(sums[r]);
            for (ulong i = whole; i < length; ++i) sum = fma(lines[r][i], x[i], sum);
            if (row + r < stop) y[y_at + (row + r) * segments + segment] = sum;
        }
    }
}
