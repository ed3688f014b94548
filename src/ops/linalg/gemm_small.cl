// Matrices too small for a tile, or with no inner axis: each output is one plain sum.
// The host defines GROUP, and RUN, the outputs of a work-item: one on a GPU, and many on a CPU.

KERNEL(GROUP)
gemm(GEMM_PARAMETERS, const ulong outputs) {
    const SUM alpha = VALUE_OF(alpha), beta = VALUE_OF(beta);
    START_HOLDING
    const ulong first = ((ulong)get_group_id(0) * GROUP + get_local_id(0)) * RUN;
    // Division is several times faster in 32 bits.
#define QUOTIENT(x, y) (outputs <= UINT_MAX ? (uint)(x) / (uint)(y) : (ulong)(x) / (ulong)(y))
    const long line = QUOTIENT(first, columns);
    long matrix = QUOTIENT(line, rows), row = line - matrix * rows, column = first - line * columns;
    long a_jumps = BATCH_JUMPS(left, matrix), b_jumps = BATCH_JUMPS(right, matrix), c_jumps = BATCH_JUMPS(output, matrix);
    for (ulong i = first; i < min(first + RUN, outputs); ++i) {
        global const INPUT* left = a + a_at + matrix * a_batch + a_jumps + row * a_outer;
        global const INPUT* right = b + b_at + matrix * b_batch + b_jumps + column * b_outer;
        SUM sum = 0;
#pragma unroll 4
        for (int k = 0; k < (int)whole_depth; ++k)
            sum = multiply_add(1, WIDEN_INPUT(1, left[k * a_inner]), WIDEN_INPUT(1, right[k * b_inner]), sum);
#ifdef EPILOGUE
        FINISH_AT(i, sum);
#else
        global OUTPUT* place = c + c_at + matrix * c_task + c_jumps + row * c_row + column * c_column;
        *place = UPDATED(1, sum, *place, alpha, beta);
#endif
        if (++column < columns) continue;
        column = 0;
        if (++row < rows) continue;
        row = 0, ++matrix;
        a_jumps = BATCH_JUMPS(left, matrix), b_jumps = BATCH_JUMPS(right, matrix), c_jumps = BATCH_JUMPS(output, matrix);
    }
    FINISH_HELD
}
