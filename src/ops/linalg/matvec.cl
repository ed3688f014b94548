// What the kernels of y = alpha A x + beta y share. The host defines WIDTH and STRIDED, which says that
// the items of a piece do not lie side by side. In the GPU shape, a WIDTH above 1 promises aligned pieces.

// `a_row` and its kin are strides. Each row is summed in `segments` parts; if there are several, y is a dense
// array of shape (batches, segments, rows) for a later launch to add up.
#define PRODUCT                                                                                         \
    const ulong batches, const ulong rows, const ulong columns, const ulong segments,                   \
    const ulong segment_length, global const INPUT* restrict a, const long a_at, const long a_batch,    \
    const long a_row, const long a_column, global const INPUT* restrict x, const long x_at,             \
    const long x_batch, const long x_column, global OUTPUT* restrict y, const long y_at,                \
    const long y_batch, const long y_row BATCH_PARAMETERS, COEFFICIENT(alpha), COEFFICIENT(beta) EPILOGUE_PARAMETERS

#define A_OF(batch) (a + a_at + (long)(batch) * a_batch + BATCH_JUMPS(left, batch))
#define X_OF(batch) (x + x_at + (long)(batch) * x_batch + BATCH_JUMPS(right, batch))

// The stride along a piece, which is known to the compiler where it is 1.
#define STEP(stride) (STRIDED ? (stride) : 1)

typedef SUMS(WIDTH) piece;

typedef union {
    piece whole;
    SUM lanes[WIDTH];
} Piece;

ALWAYS_INLINE piece load_piece(global const INPUT* from, const long step) {
#if GPU_SHAPE || WIDTH == 1
    return WIDEN_INPUT(WIDTH, *(global const INPUTS(WIDTH)*)from);
#elif STRIDED
    Piece gathered;
#pragma unroll
    for (int k = 0; k < WIDTH; ++k) gathered.lanes[k] = WIDEN_INPUT(1, from[k * step]);
    return gathered.whole;
#else
    return load_inputs(WIDTH, from);
#endif
}

// Adds a column's items times its factor, or without an x the items alone. Where one kernel cannot serve both, the
// host defines HAS_X: a complex 1 would make NaNs of infinities, and a choice slows the conversion of a half.
#ifndef HAS_X
#define add_column(items, factor, sums) multiply_add(WIDTH, items, repeat(WIDTH, x_at >= 0 ? (factor) : 1), sums)
#elif HAS_X
#define add_column(items, factor, sums) multiply_add(WIDTH, items, repeat(WIDTH, factor), sums)
#else
#define add_column(items, factor, sums) ((items) + (sums))
#endif

#ifdef EPILOGUE

#define PLACE long
#define Y_OF(batch, segment, row) ((long)(batch) * y_batch + (long)(row))
#define store_sum(to, sum, alpha, beta) FINISH_AT(to, sum)
#define store_sums(to, step, sums, alpha, beta) \
    for (int lane = 0; lane < WIDTH; ++lane) FINISH_AT((to) + lane, ((Piece){sums}).lanes[lane])

#else

#define PLACE global OUTPUT*
#define Y_OF(batch, segment, row) \
    (y + y_at + (long)(batch) * y_batch + BATCH_JUMPS(output, batch) + (long)((segment) * rows) + (long)(row) * y_row)

ALWAYS_INLINE void store_sum(global OUTPUT* to, const SUM sum, const SUM alpha, const SUM beta) {
    *to = UPDATED(1, sum, *to, alpha, beta);
}

ALWAYS_INLINE void store_sums(global OUTPUT* to, const long step, const piece sums, const SUM alpha,
                              const SUM beta) {
#if WIDTH > 1 && GPU_SHAPE
    if (step == 1 && (size_t)to % sizeof(OUTPUTS(WIDTH)) == 0) {
        global OUTPUTS(WIDTH)* whole = (global OUTPUTS(WIDTH)*)to;
        *whole = UPDATED(WIDTH, sums, *whole, alpha, beta);
        return;
    }
#elif WIDTH > 1
    if (step == 1) {
        const OUTPUTS(WIDTH) result = UPDATED(WIDTH, sums, load_outputs(WIDTH, to), alpha, beta);
        store_outputs(WIDTH, result, to);
        return;
    }
#endif
    const Piece split = {sums};
#pragma unroll
    for (int k = 0; k < WIDTH; ++k) store_sum(to + k * step, split.lanes[k], alpha, beta);
}

#endif
