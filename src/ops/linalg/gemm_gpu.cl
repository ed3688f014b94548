// The GPU shape: a group makes a tile of c, and each work-item keeps OWN_ROWS x OWN_COLUMNS of its sums in registers.
// Slices of the inner axis pass through two buffers in local memory: while one is multiplied, the next is on its way
// from global memory. The short slice comes first, so that the loop checks no bound; rows and columns past the edge
// repeat the last, and are not stored.
//
// The host defines the sizes, OFFSET, TENSOR_CORES, STORES_VECTORS, IS_BETA_ZERO, SLICES_AHEAD (that it asks the cache
// for), and for each operand its _LANES (how many items a load takes) and _BY_INNER (whether they lie along the
// inner axis).

// Where a line of a slice starts. The gaps keep work-items that store down a column out of each other's banks.
#define LINE(X, k) ((k) * (X##_EXTENT + 4) + (k) / 8 * 8)
// Where an item lies in its line. A work-item takes four neighbours, in reads of 16 bytes. Wide items are dealt out so
// that each such read lies beside those of the next work-items, and so in other banks.
#if SUM_BYTES == 4
#define PER_READ 4
#define SLOT(X, i) (i)
#else
#if SUM_BYTES == 8
#define PER_READ 2
#else
#define PER_READ 1
#endif
#define SLOT(X, i) (((i) % 4 / PER_READ * (X##_EXTENT / 4) + (i) / 4) * PER_READ + (i) % PER_READ)
#endif
#define LOADS(X) ((X##_EXTENT * SLICE / X##_LANES + GROUP - 1) / GROUP)
#define A_EXTENT TILE_ROWS
#define B_EXTENT TILE_COLUMNS

// The outer and inner position of a work-item's load within a slice. In a small tile several make the same one.
#define PLACE(X, load) ((id + (load) * GROUP) * X##_LANES % (X##_EXTENT * SLICE))
#define OUTER(X, load) (X##_BY_INNER ? PLACE(X, load) / SLICE : PLACE(X, load) % X##_EXTENT)
#define INNER(X, load) (X##_BY_INNER ? PLACE(X, load) % SLICE : PLACE(X, load) / X##_EXTENT)

// Copies a vector of `n` items into an array.
#define SPLIT1(to, v) (to)[0] = (v)
#define SPLIT2(to, v) (to)[0] = ITEM0(v), (to)[1] = ITEM1(v)
#define SPLIT4(to, v) SPLIT2(to, v), (to)[2] = ITEM2(v), (to)[3] = ITEM3(v)
#define FETCH_ITEMS(n, to, from)                              \
    {                                                         \
        const INPUTS(n) v = *(global const INPUTS(n)*)(from); \
        JOIN(SPLIT, n)(to, v);                                \
    }
#define PUT1(to, from) *(to) = STAGED(from[0])
#define PUT2(to, from) *(local SUMS(2)*)(to) = (SUMS(2))(STAGED(from[0]), STAGED(from[1]))
#define PUT4(to, from) \
    *(local SUMS(4)*)(to) = (SUMS(4))(STAGED(from[0]), STAGED(from[1]), STAGED(from[2]), STAGED(from[3]))
#define UNROLLED _Pragma("unroll")

// Declares an operand's offsets and registers, and loads the first `head` steps.
#define START(X, x, corner, extent)                                                                           \
    OFFSET x##_offsets[LOADS(X)];                                                                             \
    INPUT x##_held[LOADS(X)][X##_LANES];                                                                      \
    x += (corner) * x##_outer;                                                                                \
    UNROLLED for (int load = 0; load < LOADS(X); ++load) {                                                    \
        const int last = min((extent) - (corner), (long)X##_EXTENT) - (X##_BY_INNER ? 1 : X##_LANES);         \
        x##_offsets[load] =                                                                                   \
            min((int)OUTER(X, load), last) * (OFFSET)x##_outer + (int)INNER(X, load) * (OFFSET)x##_inner; \
        UNROLLED for (int lane = 0; lane < X##_LANES; ++lane) x##_held[load][lane] = 0;                       \
        if (INNER(X, load) < head) FETCH_ITEMS(X##_LANES, x##_held[load], x + x##_offsets[load])              \
    }                                                                                                         \
    x += head * x##_inner;
#define FETCH(X, x)                                                                                           \
    UNROLLED for (int load = 0; load < LOADS(X); ++load) {                                                    \
        FETCH_ITEMS(X##_LANES, x##_held[load], x + x##_offsets[load])                                         \
        if (SLICES_AHEAD != 0 && X##_EXTENT > 64)                                                             \
            prefetch_ahead(x + x##_offsets[load], SLICES_AHEAD * SLICE * x##_inner * sizeof(INPUT));          \
    }                                                                                                         \
    x += SLICE * x##_inner;
#define PUT(X, x, buffer)                                                                                     \
    UNROLLED for (int load = 0; load < LOADS(X); ++load) {                                                    \
        local SUM* to = &x##_slices[buffer][LINE(X, INNER(X, load)) + SLOT(X, OUTER(X, load))];              \
        if (X##_BY_INNER) {                                                                                   \
            UNROLLED for (int lane = 0; lane < X##_LANES; ++lane) to[LINE(X, lane)] = STAGED(x##_held[load][lane]); \
        } else {                                                                                              \
            JOIN(PUT, X##_LANES)(to, x##_held[load]);                                                         \
        }                                                                                                     \
    }

// Reads `count` items of one line of a slice, in fours that lie `gap` apart.
#define READ_LINE(X, to, line, count, gap)                                                               \
    UNROLLED for (int i = 0; i < (count); i += PER_READ) {                                               \
        const SUMS(PER_READ) v = *(local const SUMS(PER_READ)*)((line) + SLOT(X, i / 4 * (gap) + i % 4)); \
        JOIN(SPLIT, PER_READ)(to + i, v);                                                                \
    }

#if TENSOR_CORES

// A warp multiplies 64 rows, eight steps at a time. Which row, column or step stands in which place of an
// instruction's fragment is ours to choose, and this choice makes every read and store a vector.
#define WARP_ROWS 64
#define WARP_COLUMNS (4 * OWN_COLUMNS)
#define OWN_ROW(i) ((i) / 4 * 32 + lane / 4 * 4 + (i) % 4)
#define OWN_COLUMN(j) ((j) / 8 * 32 + lane % 4 * 8 + (j) % 8)
#define STAGED(x) round_to_tf32(WIDEN_INPUT(1, x))
#define PAIR_AT(X, x, k, second) \
    (x##_slices[buffer] + LINE(X, (k) + (second)) + lane % 4 * LINE(X, 2) + lane / 4 * 4)
#define MULTIPLY_EIGHT(k)                                                                     \
    {                                                                                         \
        REAL x0[8], x1[8], y0[OWN_COLUMNS / 2], y1[OWN_COLUMNS / 2];                          \
        READ_LINE(A, x0, PAIR_AT(A, a, k, 0) + warp_top, 8, 32)                               \
        READ_LINE(A, x1, PAIR_AT(A, a, k, 1) + warp_top, 8, 32)                               \
        READ_LINE(B, y0, PAIR_AT(B, b, k, 0) + warp_left, OWN_COLUMNS / 2, 32)                \
        READ_LINE(B, y1, PAIR_AT(B, b, k, 1) + warp_left, OWN_COLUMNS / 2, 32)                \
        UNROLLED for (int i = 0; i < 8; i += 2) {                                             \
            UNROLLED for (int j = 0; j < OWN_COLUMNS / 2; ++j) {                              \
                const int at = j / 4 * 8 + j % 4;                                             \
                warp_multiply_tf32(sums[i][at], sums[i][at + 4], sums[i + 1][at], sums[i + 1][at + 4], \
                                   x0[i], x0[i + 1], x1[i], x1[i + 1], y0[j], y1[j]);         \
            }                                                                                 \
        }                                                                                     \
    }

#else

// 32 neighbours stand in 4 rows of 8, so that each read of local memory serves many of them.
#define WARP_ROWS (4 * OWN_ROWS)
#define WARP_COLUMNS (8 * OWN_COLUMNS)
#define OWN_ROW(i) ((i) / 4 * 16 + lane / 8 * 4 + (i) % 4)
#define OWN_COLUMN(j) ((j) / 4 * 32 + lane % 8 * 4 + (j) % 4)
#define STAGED(x) WIDEN_INPUT(1, x)
typedef struct {
    SUM a[OWN_ROWS], b[OWN_COLUMNS];
} Factors;
#define READ_FACTORS(factors, buffer, k)                                                                  \
    READ_LINE(A, factors.a, &a_slices[buffer][LINE(A, k) + SLOT(A, warp_top + OWN_ROW(0))], OWN_ROWS, 16) \
    READ_LINE(B, factors.b, &b_slices[buffer][LINE(B, k) + SLOT(B, warp_left + OWN_COLUMN(0))], OWN_COLUMNS, 32)
// Every other row goes backwards, so that each product shares a factor with the one before and spares its read.
#define MULTIPLY(f)                                                 \
    UNROLLED for (int i = 0; i < OWN_ROWS; ++i) {                   \
        UNROLLED for (int step = 0; step < OWN_COLUMNS; ++step) {   \
            const int j = i % 2 ? step : OWN_COLUMNS - 1 - step;    \
            sums[i][j] = multiply_add(1, f.a[i], f.b[j], sums[i][j]); \
        }                                                           \
    }

#endif

#ifndef EPILOGUE
// Stores four sums as a vector, or the first `count` of them one by one.
ALWAYS_INLINE void store_four(global OUTPUT* place, const long stride, const int count, SUMS(4) sums, const SUM alpha,
                              const SUM beta) {
#if STORES_VECTORS
    *(global OUTPUTS(4)*)place = UPDATED(4, sums, *(global OUTPUTS(4)*)place, alpha, beta);
#else
#pragma unroll 1
    for (int k = 0; k < count; ++k, place += stride, sums = ROTATED(sums))
        *place = UPDATED(1, ITEM0(sums), *place, alpha, beta);
#endif
}
#endif

// Tiles that run together lie in a band of so many rows, and share their operands in the cache.
#define BAND 8

KERNEL(GROUP)
gemm(GEMM_PARAMETERS, const uint down, const uint across) {
    local SUM a_slices[2][LINE(A, SLICE)] __attribute__((aligned(32)));
    local SUM b_slices[2][LINE(B, SLICE)] __attribute__((aligned(32)));
    const uint id = get_local_id(0), lane = id % 32;
    const uint warp_top = id / 32 / (TILE_COLUMNS / WARP_COLUMNS) * WARP_ROWS;
    const uint warp_left = id / 32 % (TILE_COLUMNS / WARP_COLUMNS) * WARP_COLUMNS;
    const uint task = (uint)get_group_id(0) / (down * across), tile = (uint)get_group_id(0) % (down * across);
    const uint band_top = tile / across / BAND * BAND, band_rows = min(down - band_top, (uint)BAND);
    const long top = (long)(band_top + (tile - band_top * across) % band_rows) * TILE_ROWS;
    const long left = (long)((tile - band_top * across) / band_rows) * TILE_COLUMNS;
    LOCATE_TASK(task)

    const uint head = (depth - 1) % SLICE + 1;
    START(A, a, top, rows)
    START(B, b, left, columns)
    PUT(A, a, 0)
    PUT(B, b, 0)
    barrier(CLK_LOCAL_MEM_FENCE);

    SUM sums[OWN_ROWS][OWN_COLUMNS];
    UNROLLED for (int i = 0; i < OWN_ROWS * OWN_COLUMNS; ++i) sums[i / OWN_COLUMNS][i % OWN_COLUMNS] = 0;
#if !TENSOR_CORES
    Factors factors[2];
    READ_FACTORS(factors[0], 0, 0)
#endif
    for (uint more = (depth - 1) / SLICE + 1, buffer = 0; more-- != 0; buffer ^= 1) {
        if (more != 0) {
            FETCH(A, a)
            FETCH(B, b)
        }
#if TENSOR_CORES
        // Reading factors ahead, as below, would take more registers than there are.
        UNROLLED for (int k = 0; k < SLICE; k += 8) MULTIPLY_EIGHT(k)
        PUT(A, a, buffer ^ 1)
        PUT(B, b, buffer ^ 1)
        barrier(CLK_LOCAL_MEM_FENCE);
#else
        UNROLLED for (int k = 0; k < SLICE - 1; ++k) {
            READ_FACTORS(factors[(k + 1) % 2], buffer, k + 1)
            MULTIPLY(factors[k % 2])
        }
        // The last step's products hide the wait for the next slice's first factors.
        PUT(A, a, buffer ^ 1)
        PUT(B, b, buffer ^ 1)
        barrier(CLK_LOCAL_MEM_FENCE);
        READ_FACTORS(factors[0], buffer ^ 1, 0)
        MULTIPLY(factors[1])
#endif
    }

#ifdef EPILOGUE
    FINISH_TILE((long)task * rows, top + warp_top, left + warp_left)
#else
    const SUM alpha = VALUE_OF(alpha), beta = IS_BETA_ZERO ? (SUM)0 : VALUE_OF(beta);
    UNROLLED for (int i = 0; i < OWN_ROWS; ++i) {
        UNROLLED for (int j = 0; j < OWN_COLUMNS; j += 4) {
            const long row = top + warp_top + OWN_ROW(i), column = left + warp_left + OWN_COLUMN(j);
            if (row >= rows || column >= columns) continue;
            store_four(c + row * c_row + column * (STORES_VECTORS ? 1 : c_column), c_column, min(columns - column, 4L),
                       (SUMS(4))(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]), alpha, beta);
        }
    }
#endif
}
