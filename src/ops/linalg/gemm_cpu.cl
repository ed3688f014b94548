// The CPU shape: a work-item makes a block of c. For each slice of the inner axis it packs b's columns into panels,
// which stay in the second cache, and then takes a few rows of a at a time along them, with a tile of sums in vector
// registers. Packing widens the items. It also follows each line of a complex panel with that line times i, so that
// the innermost loop multiplies only real numbers.
// The host defines BLOCK_COLUMNS and SLICE. If the sums cannot wait in c from slice to slice, it defines KEPT_ROWS, a
// block's at most.

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define TILE_ROWS 12
#else
#define VECTOR_BYTES 32
#define TILE_ROWS 6
#endif
#if VECTOR_BYTES / SUM_BYTES == 16
#define WIDTH 16
#elif VECTOR_BYTES / SUM_BYTES == 8
#define WIDTH 8
#elif VECTOR_BYTES / SUM_BYTES == 4
#define WIDTH 4
#else
#define WIDTH 2
#endif
#define PANEL (2 * WIDTH)
// Vectors in a panel for each step of the inner axis.
#define STEP_VECTORS (2 * PARTS)

typedef SUMS(WIDTH) vector;

// Columns past the end repeat the last.
ALWAYS_INLINE void pack_columns(vector* panels, global const INPUT* b, const long outer, const long inner,
                                const int width, const int depth) {
    const int whole = outer == 1 ? width / PANEL * PANEL : 0;
    for (int k = 0; k < depth && whole != 0; ++k) {
        for (int j = 0; j < whole; j += PANEL) {
            prefetch_ahead(b + k * inner + j, 8 * inner * sizeof(INPUT));
            panels[(j / PANEL * SLICE + k) * STEP_VECTORS] = load_inputs(WIDTH, b + k * inner + j);
            panels[(j / PANEL * SLICE + k) * STEP_VECTORS + 1] = load_inputs(WIDTH, b + k * inner + j + WIDTH);
        }
    }
    for (int j = whole; j < (width + PANEL - 1) / PANEL * PANEL; ++j) {
        SUM* to = (SUM*)(panels + j / PANEL * SLICE * STEP_VECTORS) + j % PANEL;
        global const INPUT* from = b + min(j, width - 1) * outer;
        for (int k = 0; k < depth; ++k) to[k * PANEL * PARTS] = WIDEN_INPUT(1, from[k * inner]);
    }
#if IS_COMPLEX
    for (int j = 0; j < width; j += PANEL) {
        vector* line = panels + j / PANEL * SLICE * STEP_VECTORS;
        for (int k = 0; k < depth; ++k, line += STEP_VECTORS)
            line[2] = times_i(WIDTH, line[0]), line[3] = times_i(WIDTH, line[1]);
    }
#endif
}

ALWAYS_INLINE void pack_rows(SUM* packed, global const INPUT* a, const long outer, const long inner, const int height,
                             const int depth) {
    const int whole = inner == 1 ? depth / WIDTH * WIDTH : 0;
    for (int i = 0; i < TILE_ROWS; ++i) {
        for (int k = 0; k < whole; k += WIDTH) {
            global const INPUT* from = a + min(i, height - 1) * outer + k;
            prefetch_ahead(from, TILE_ROWS * outer * sizeof(INPUT));
            *(vector*)(packed + i * SLICE + k) = load_inputs(WIDTH, from);
        }
    }
    for (int k = whole; k < depth; ++k) {
#pragma unroll
        for (int i = 0; i < TILE_ROWS; ++i)
            packed[i * SLICE + k] = WIDEN_INPUT(1, a[min(i, height - 1) * outer + k * inner]);
    }
}

KERNEL(1)
gemm(GEMM_PARAMETERS, const long block_rows) {
    const long across = (columns + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS, down = (rows + block_rows - 1) / block_rows;
    const long block = get_group_id(0), task = block / (across * down);
    LOCATE_TASK(task)
    const long left = block % across * BLOCK_COLUMNS, top = block / across % down * block_rows;
    const int width = min(columns - left, (long)BLOCK_COLUMNS);
    const SUM alpha = VALUE_OF(alpha);
    vector panels[BLOCK_COLUMNS / PANEL * SLICE * STEP_VECTORS];
    SUM packed[TILE_ROWS * SLICE] __attribute__((aligned(64)));
#ifdef KEPT_ROWS
    vector earlier[KEPT_ROWS * BLOCK_COLUMNS / WIDTH];  // the sums over the slices so far
#endif

    for (long first = 0; first < depth; first += SLICE) {
        const int steps = min(depth - first, (long)SLICE), length = steps * PARTS;
#ifdef KEPT_ROWS
        const SUM beta = VALUE_OF(beta);
#else
        const SUM beta = first == 0 ? VALUE_OF(beta) : 1;
#endif
        pack_columns(panels, b + left * b_outer + first * b_inner, b_outer, b_inner, width, steps);
        for (long row = top; row < min(top + block_rows, rows); row += TILE_ROWS) {
            const int height = min(min(top + block_rows, rows) - row, (long)TILE_ROWS);
            pack_rows(packed, a + row * a_outer + first * a_inner, a_outer, a_inner, height, steps);
            for (int j = 0; j < width; j += PANEL) {
                const vector* panel = panels + j / PANEL * SLICE * STEP_VECTORS;
                global OUTPUT* corner = c + row * c_row + (left + j) * c_column;
                vector sums[TILE_ROWS][2];
#pragma unroll
                for (int i = 0; i < TILE_ROWS; ++i) {
                    sums[i][0] = sums[i][1] = 0;
#ifndef KEPT_ROWS
                    prefetch_ahead(corner + i * c_row, PANEL * sizeof(OUTPUT) - 1);
#endif
                }
#pragma unroll 2
                for (int k = 0; k < length; ++k) {
#pragma unroll
                    for (int i = 0; i < TILE_ROWS; ++i) {
                        const vector factor = (vector)(((REAL*)packed)[i * SLICE * PARTS + k]);
                        sums[i][0] = multiply_add_lanes(factor, panel[2 * k], sums[i][0]);
                        sums[i][1] = multiply_add_lanes(factor, panel[2 * k + 1], sums[i][1]);
                    }
                }
                // A copy, since an index that is not constant would keep the sums out of registers.
                vector tile[TILE_ROWS * 2];
#pragma unroll
                for (int i = 0; i < TILE_ROWS * 2; ++i) tile[i] = sums[i / 2][i % 2];
#ifdef KEPT_ROWS
                vector* kept = earlier + ((row - top) * BLOCK_COLUMNS + j * TILE_ROWS) / WIDTH;
                for (int i = 0; first != 0 && i < TILE_ROWS * 2; ++i) tile[i] += kept[i];
                for (int i = 0; first + SLICE < depth && i < TILE_ROWS * 2; ++i) kept[i] = tile[i];
                if (first + SLICE < depth) continue;
#endif
#ifdef EPILOGUE
                for (int i = 0; i < height; ++i)
                    FINISH_RUN(task * rows + row + i, left + j, min(width - j, PANEL), (SUM*)(tile + 2 * i))
#else
                const int whole = c_column == 1 && j + PANEL <= width ? height : 0;
                for (int i = 0; i < whole * 2; ++i) {
                    global OUTPUT* place = corner + i / 2 * c_row + i % 2 * WIDTH;
                    const OUTPUTS(WIDTH) result = UPDATED(WIDTH, tile[i], load_outputs(WIDTH, place), alpha, beta);
                    store_outputs(WIDTH, result, place);
                }
                for (int i = whole; i < height; ++i) {
                    for (int x = 0; x < min(width - j, PANEL); ++x) {
                        global OUTPUT* place = corner + i * c_row + x * c_column;
                        *place = UPDATED(1, ((SUM*)tile)[i * PANEL + x], *place, alpha, beta);
                    }
                }
#endif
            }
        }
    }
}
