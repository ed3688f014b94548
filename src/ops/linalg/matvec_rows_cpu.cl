// The CPU shape for a matrix that lies row by row. A task is one segment of a block of rows, ROWS of them at
// a time: they share each load of x, and their streams keep more memory requests in flight than one row
// would. A work-item takes several tasks where a batch's matrices are small.
// The host defines ROWS.

KERNEL(1)
matvec(PRODUCT, const ulong blocks, const ulong block_rows, const ulong tasks_per_item) {
    const SUM alpha = VALUE_OF(alpha), beta = VALUE_OF(beta);
    START_HOLDING
    const long a_step = STEP(a_column), x_step = STEP(x_column);
    const ulong first_task = get_group_id(0) * tasks_per_item;
    const ulong end_task = min(first_task + tasks_per_item, batches * blocks * segments);
    for (ulong task = first_task; task < end_task; ++task) {
        const ulong segment = task % segments;
        const long batch = task / segments / blocks;
        const ulong first = task / segments % blocks * block_rows;
        const ulong stop = min(first + block_rows, rows);
        const long begin = segment * segment_length;
        const long length = min(segment_length, columns - begin);
        const long whole = length / WIDTH * WIDTH;
        global const INPUT* matrix = A_OF(batch) + begin * a_step;
        global const INPUT* factors = X_OF(batch) + begin * x_step;

        for (ulong row = first; row < stop; row += ROWS) {
            global const INPUT* lines[ROWS];
            piece sums[ROWS];
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                lines[r] = matrix + (long)min(row + r, stop - 1) * a_row;  // the last may repeat
                sums[r] = 0;
            }
            for (long i = 0; i < whole; i += WIDTH) {
                const piece factor = load_piece(factors + i * x_step, x_step);
#pragma unroll
                for (int r = 0; r < ROWS; ++r) {
                    prefetch_ahead(lines[r] + i * a_step, PREFETCH_BYTES / 2);  // the rows share the cache
                    sums[r] = multiply_add(WIDTH, load_piece(lines[r] + i * a_step, a_step), factor, sums[r]);
                }
            }
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                SUM sum = JOIN(add_lanes, WIDTH)(sums[r]);
                for (long i = whole; i < length; ++i) {
                    sum = multiply_add(1, WIDEN_INPUT(1, lines[r][i * a_step]), WIDEN_INPUT(1, factors[i * x_step]), sum);
                }
                if (row + r < stop) store_sum(Y_OF(batch, segment, row + r), sum, alpha, beta);
            }
        }
    }
    FINISH_HELD
}
