// The CPU shape for rows too short for vectors, in any layout. The host defines COLUMNS, so that x stays in
// registers and a row is a few instructions with no loop. A work-item takes a run of rows, which are numbered
// through the matrices of a batch.

KERNEL(1)
matvec(PRODUCT, const ulong rows_per_item) {
    const SUM alpha = VALUE_OF(alpha), beta = VALUE_OF(beta);
    START_HOLDING
    const long a_step = STEP(a_column), x_step = STEP(x_column);
    const ulong first = get_group_id(0) * rows_per_item;
    ulong left = min(rows_per_item, batches * rows - first);
    for (long batch = first / rows, row = first % rows; left != 0; ++batch, row = 0) {
        global const INPUT* vector = X_OF(batch);
        prefetch_ahead(vector, PREFETCH_BYTES / 2);
        SUM factors[COLUMNS];
#pragma unroll
        for (int i = 0; i < COLUMNS; ++i) factors[i] = WIDEN_INPUT(1, vector[i * x_step]);

        global const INPUT* line = A_OF(batch) + row * a_row;
        PLACE output = Y_OF(batch, 0, row);
        ulong count = min(left, rows - row);
        for (left -= count; count != 0; --count, line += a_row, output += y_row) {
            prefetch_ahead(line, PREFETCH_BYTES);
            SUM sum = 0;
#pragma unroll
            for (int i = 0; i < COLUMNS; ++i) sum = multiply_add(1, WIDEN_INPUT(1, line[i * a_step]), factors[i], sum);
            store_sum(output, sum, alpha, beta);
        }
    }
    FINISH_HELD
}
