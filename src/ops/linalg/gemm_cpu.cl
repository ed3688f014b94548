// The CPU shape: a work-item makes a block of c. For each slice of the inner axis it packs b's columns into panels,
// which stay in the second cache, and then takes a few rows of a at a time along them, with a tile of sums in vector
// registers. The host defines BLOCK_COLUMNS and SLICE, and for an epilogue BLOCK_ROWS, at most.

#if defined(__AVX512F__)
#define LANES (64 / REAL_BYTES)
#define TILE_ROWS 12
#else
#define LANES (32 / REAL_BYTES)
#define TILE_ROWS 6
#endif
#if LANES == 16
#define WIDTH 16
#elif LANES == 8
#define WIDTH 8
#else
#define WIDTH 4
#endif
#define PANEL (2 * WIDTH)

typedef JOIN(REAL, WIDTH) vector;

// Columns past the end repeat the last.
ALWAYS_INLINE void pack_columns(vector* panels, global const REAL* b, const long outer, const long inner,
                                const int width, const int depth) {
    const int whole = outer == 1 ? width / PANEL * PANEL : 0;
    for (int k = 0; k < depth && whole != 0; ++k) {
        for (int j = 0; j < whole; j += PANEL) {
            prefetch_ahead(b + k * inner + j, 8 * inner * sizeof(REAL));
            panels[(j / PANEL * SLICE + k) * 2] = load_unaligned(REAL, WIDTH, b + k * inner + j);
            panels[(j / PANEL * SLICE + k) * 2 + 1] = load_unaligned(REAL, WIDTH, b + k * inner + j + WIDTH);
        }
    }
    for (int j = whole; j < (width + PANEL - 1) / PANEL * PANEL; ++j) {
        REAL* to = (REAL*)(panels + j / PANEL * SLICE * 2) + j % PANEL;
        global const REAL* from = b + min(j, width - 1) * outer;
        for (int k = 0; k < depth; ++k) to[k * PANEL] = from[k * inner];
    }
}

ALWAYS_INLINE void pack_rows(REAL* packed, global const REAL* a, const long outer, const long inner, const int height,
                             const int depth) {
    const int whole = inner == 1 ? depth / WIDTH * WIDTH : 0;
    for (int i = 0; i < TILE_ROWS; ++i) {
        for (int k = 0; k < whole; k += WIDTH) {
            global const REAL* from = a + min(i, height - 1) * outer + k;
            prefetch_ahead(from, TILE_ROWS * outer * sizeof(REAL));
            *(vector*)(packed + i * SLICE + k) = load_unaligned(REAL, WIDTH, from);
        }
    }
    for (int k = whole; k < depth; ++k) {
#pragma unroll
        for (int i = 0; i < TILE_ROWS; ++i) packed[i * SLICE + k] = a[min(i, height - 1) * outer + k * inner];
    }
}

KERNEL(1)
gemm(GEMM_PARAMETERS, const long block_rows) {
    const long across = (columns + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS, down = (rows + block_rows - 1) / block_rows;
    const long block = get_group_id(0), task = block / (across * down);
    LOCATE_TASK(task)
    const long left = block % across * BLOCK_COLUMNS, top = block / across % down * block_rows;
    const int width = min(columns - left, (long)BLOCK_COLUMNS);
    const REAL alpha = VALUE_OF(alpha);
    vector panels[BLOCK_COLUMNS / PANEL * SLICE * 2];
    REAL packed[TILE_ROWS * SLICE] __attribute__((aligned(64)));
#ifdef EPILOGUE
    vector earlier[BLOCK_ROWS * BLOCK_COLUMNS / WIDTH];  // the sums over the slices so far
#endif

    for (long first = 0; first < depth; first += SLICE) {
        const int length = min(depth - first, (long)SLICE);
        const REAL beta = first == 0 ? VALUE_OF(beta) : 1;
        pack_columns(panels, b + left * b_outer + first * b_inner, b_outer, b_inner, width, length);
        for (long row = top; row < min(top + block_rows, rows); row += TILE_ROWS) {
            const int height = min(min(top + block_rows, rows) - row, (long)TILE_ROWS);
            pack_rows(packed, a + row * a_outer + first * a_inner, a_outer, a_inner, height, length);
            for (int j = 0; j < width; j += PANEL) {
                const vector* panel = panels + j / PANEL * SLICE * 2;
                global REAL* corner = c + row * c_row + (left + j) * c_column;
                vector sums[TILE_ROWS][2];
#pragma unroll
                for (int i = 0; i < TILE_ROWS; ++i) {
                    sums[i][0] = sums[i][1] = 0;
#ifndef EPILOGUE
                    prefetch_ahead(corner + i * c_row, PANEL * sizeof(REAL) - 1);
#endif
                }
#pragma unroll 2
                for (int k = 0; k < length; ++k) {
#pragma unroll
                    for (int i = 0; i < TILE_ROWS; ++i) {
                        sums[i][0] = fma((vector)packed[i * SLICE + k], panel[2 * k], sums[i][0]);
                        sums[i][1] = fma((vector)packed[i * SLICE + k], panel[2 * k + 1], sums[i][1]);
                    }
                }
                // A copy, since an index that is not constant would keep the sums out of registers.
                vector tile[TILE_ROWS * 2];
#pragma unroll
                for (int i = 0; i < TILE_ROWS * 2; ++i) tile[i] = sums[i / 2][i % 2];
#ifdef EPILOGUE
                vector* kept = earlier + ((row - top) * BLOCK_COLUMNS + j * TILE_ROWS) / WIDTH;
                for (int i = 0; first != 0 && i < TILE_ROWS * 2; ++i) tile[i] += kept[i];
                for (int i = 0; first + SLICE < depth && i < TILE_ROWS * 2; ++i) kept[i] = tile[i];
                for (int i = 0; first + SLICE >= depth && i < height; ++i)
                    FINISH_RUN(task * rows + row + i, left + j, min(width - j, PANEL), (REAL*)(tile + 2 * i))
#else
                const int whole = c_column == 1 && j + PANEL <= width ? height : 0;
                for (int i = 0; i < whole * 2; ++i) {
                    global REAL* place = corner + i / 2 * c_row + i % 2 * WIDTH;
                    const vector result = UPDATED(vector, tile[i], load_unaligned(REAL, WIDTH, place), alpha, beta);
                    store_unaligned(REAL, WIDTH, result, place);
                }
                for (int i = whole; i < height; ++i) {
                    for (int x = 0; x < min(width - j, PANEL); ++x) {
                        global REAL* place = corner + i * c_row + x * c_column;
                        *place = UPDATED(REAL, ((REAL*)tile)[i * PANEL + x], *place, alpha, beta);
                    }
                }
#endif
            }
        }
    }
}
