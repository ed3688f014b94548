// What the kernels of y = alpha A x + beta y share. The host defines REAL, WIDTH and STRIDED, which says that
// the items of a piece do not lie side by side. In the GPU shape, a WIDTH above 1 promises aligned pieces.

// `a_row` and its kin are strides. Each row is summed in `segments` parts; if there are several, y is a dense
// array of shape (batches, segments, rows) for a later launch to add up.
#define PRODUCT                                                                                         \
    const ulong batches, const ulong rows, const ulong columns, const ulong segments,                   \
    const ulong segment_length, global const REAL* restrict a, const long a_at, const long a_batch,     \
    const long a_row, const long a_column, global const REAL* restrict x, const long x_at,              \
    const long x_batch, const long x_column, global REAL* restrict y, const long y_at,                  \
    const long y_batch, const long y_row, COEFFICIENT(alpha), COEFFICIENT(beta) EPILOGUE_PARAMETERS

// The stride along a piece, which is known to the compiler where it is 1.
#define STEP(stride) (STRIDED ? (stride) : 1)

#if WIDTH == 1
typedef REAL piece;
#else
typedef JOIN(REAL, WIDTH) piece;
#endif

typedef union {
    piece whole;
    REAL lanes[WIDTH];
} Piece;

ALWAYS_INLINE piece load_piece(global const REAL* from, const long step) {
#if GPU_SHAPE || WIDTH == 1
    return *(global const piece*)from;
#elif STRIDED
    Piece gathered;
#pragma unroll
    for (int k = 0; k < WIDTH; ++k) gathered.lanes[k] = from[k * step];
    return gathered.whole;
#else
    return load_unaligned(REAL, WIDTH, from);
#endif
}

#ifdef EPILOGUE

#define PLACE long
#define Y_OF(batch, segment, row) ((long)(batch) * y_batch + (long)(row))
#define store_sum(to, sum, alpha, beta) FINISH_AT(to, sum)
#define store_sums(to, step, sums, alpha, beta) \
    for (int lane = 0; lane < WIDTH; ++lane) FINISH_AT((to) + lane, ((Piece){sums}).lanes[lane])

#else

#define PLACE global REAL*
#define Y_OF(batch, segment, row) \
    (y + y_at + (long)(batch) * y_batch + (long)((segment) * rows) + (long)(row) * y_row)

// With a beta of 0 the output is not read, so that a NaN in it does no harm.
ALWAYS_INLINE void store_sum(global REAL* to, const REAL sum, const REAL alpha, const REAL beta) {
    *to = beta == 0 ? alpha * sum : fma(beta, *to, alpha * sum);
}

ALWAYS_INLINE void store_sums(global REAL* to, const long step, const piece sums, const REAL alpha,
                              const REAL beta) {
#if WIDTH > 1 && GPU_SHAPE
    if (step == 1 && (size_t)to % sizeof(piece) == 0) {
        global piece* whole = (global piece*)to;
        *whole = beta == 0 ? alpha * sums : fma((piece)beta, *whole, alpha * sums);
        return;
    }
#elif WIDTH > 1
    if (step == 1) {
        piece result = alpha * sums;
        if (beta != 0) result = fma((piece)beta, load_unaligned(REAL, WIDTH, to), result);
        store_unaligned(REAL, WIDTH, result, to);
        return;
    }
#endif
    const Piece split = {sums};
#pragma unroll
    for (int k = 0; k < WIDTH; ++k) store_sum(to + k * step, split.lanes[k], alpha, beta);
}

#endif
