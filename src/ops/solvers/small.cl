// Matrices of up to 8 x 8, each in the private memory of one work-item. For a GPU the host defines ROWS and COLUMNS, and
// every loop unrolls, so that the matrix lies in registers. A CPU's work-item takes a RUN of tasks of any such size.

#define FOR_ALL(i, count) UNROLLED for (int i = 0; i < (count); ++i)
#if GPU_SHAPE
#define MOST_ROWS ROWS
#define MOST_COLUMNS COLUMNS
#define FOR(i, first, end) FOR_ALL(i, 8) if (i >= (first) && i < (end))
#else
#define ROWS rows
#define COLUMNS columns
#define MOST_ROWS 8
#define MOST_COLUMNS 8
#define FOR(i, first, end) _Pragma("unroll 1") for (int i = (first); i < (end); ++i)
#endif
#define STEPS (ROWS < COLUMNS ? ROWS : COLUMNS)
#define FOR_ITEMS(i, j) FOR(i, 0, ROWS) FOR(j, 0, COLUMNS)
#define FOR_TASKS(task) \
    for (long task = get_global_id(0) * RUN; task < min((long)(get_global_id(0) + 1) * RUN, tasks); ++task)
#define SIZES const long tasks, const int rows, const int columns
// An item of one matrix. The second form is for an operand of a `Batch`.
#define ITEM(name, matrix, i, j) name[name##_at + (matrix) * name##_matrix + (i) * name##_row + (j) * name##_column]
#define ITEM_IN_BATCH(name, operand, matrix, i, j) (&ITEM(name, matrix, i, j))[BATCH_JUMPS(operand, matrix)]

typedef SUM Row[MOST_COLUMNS];

ALWAYS_INLINE void load(Row* m, global const SUM* a, const long a_row, const long a_column, const int rows,
                        const int columns) {
#if GPU_SHAPE && READS_VECTORS
    FOR_ALL(at, ROWS * COLUMNS / WIDTH) {
        const Vector items = ((global const Vector*)a)[at];
        FOR_ALL(k, WIDTH) m[(at * WIDTH + k) / COLUMNS][(at * WIDTH + k) % COLUMNS] = ((const SUM*)&items)[k];
    }
#else
    FOR_ITEMS(i, j) m[i][j] = AT(a, i, j);
#endif
}

#if defined(SMALL_LU) || defined(SMALL_SOLVE)

// This stands in for an index, which registers lack. Both are read first, or the compiler would select an address.
#define SWAP_IF(holds, Type, a, b)                                \
    {                                                             \
        const Type first = a, second = b;                         \
        a = (holds) ? second : first, b = (holds) ? first : second; \
    }

// One step of elimination, which gives the pivot's row.
ALWAYS_INLINE int eliminate(Row* m, const int j, const int rows, const int columns) {
    int other = j;
    REAL best = real_part(sizes(1, m[j][j]));
    FOR(i, j + 1, ROWS) {
        const REAL size = real_part(sizes(1, m[i][j]));
        // By their bits, which put NaN last.
        const bool is_better = AS(BITS, size) > AS(BITS, best);
        best = is_better ? size : best, other = is_better ? i : other;
    }
    FOR(i, j + 1, ROWS) {
        if (!GPU_SHAPE && i != other) continue;
        FOR(c, 0, COLUMNS) SWAP_IF(i == other, SUM, m[j][c], m[i][c])
    }
    const SUM pivot = m[j][j] + of_real(best == 0);
    FOR(i, j + 1, ROWS) {
        m[i][j] = quotient(m[i][j], pivot);
        FOR(c, j + 1, COLUMNS) m[i][c] = less_product(m[i][c], m[j][c], m[i][j]);
    }
    return other;
}

#endif

#ifdef SMALL_LU

KERNEL(GROUP)
small_lu(MATRICES(a), MATRICES(factors), STRIDED(int, pivots), SIZES) {
    FOR_TASKS(task) {
        Row m[MOST_ROWS];
        load(m, &ITEM(a, task, 0, 0), a_row, a_column, rows, columns);
        FOR(j, 0, STEPS) ITEM(pivots, task, j, 0) = eliminate(m, j, rows, columns);
        FOR_ITEMS(i, j) ITEM(factors, task, i, j) = m[i][j];
    }
}

#elif defined(SMALL_SOLVE)

// A task is a matrix and up to 8 right-hand sides. DIAGONAL is -1 unless the matrix is an upper triangle already.
KERNEL(GROUP)
small_solve(MATRICES(a), MATRICES(b), MATRICES(x) BATCH_PARAMETERS, STRIDED(uchar, verdicts), SIZES, const int sides) {
    const int runs = (sides + 7) / 8;
    FOR_TASKS(task) {
        const long matrix = runs == 1 ? task : task / runs;
        const int left = (task - matrix * runs) * 8;
        Row m[MOST_ROWS];
        int order[MOST_ROWS];
        load(m, &ITEM_IN_BATCH(a, left, matrix, 0, 0), a_row, a_column, rows, columns);
        FOR(i, 0, ROWS) order[i] = i;
        int verdict = SOUND;
        FOR(j, 0, ROWS) {
            const int other = DIAGONAL < 0 ? eliminate(m, j, rows, columns) : j;
            FOR(i, j + 1, ROWS) SWAP_IF(i == other, int, order[j], order[i])
            if (DIAGONAL == UNIT) m[j][j] = of_real(1);
            REAL above = 0;
            FOR(k, 0, j) above += DIAGONAL < 0 ? real_part(sizes(1, m[k][j])) : 0;
            if (real_part(sizes(1, m[j][j])) <= above * DOUBTFUL_PART) verdict = max(verdict, DOUBTFUL);
            if (is_zero(m[j][j])) verdict = ZERO_PIVOT;
        }
        if (left == 0) ITEM(verdicts, matrix, 0, 0) = verdict;

#pragma unroll 1
        for (int side = left; side < min(left + 8, sides); ++side) {
            SUM y[MOST_ROWS];
            FOR(i, 0, ROWS) {
                y[i] = ITEM_IN_BATCH(b, right, matrix, order[i], side);
                FOR(k, 0, i) y[i] = DIAGONAL < 0 ? less_product(y[i], y[k], m[i][k]) : y[i];
            }
            FOR(step, 0, ROWS) {
                const int i = ROWS - 1 - step;
                FOR(k, i + 1, ROWS) y[i] = less_product(y[i], y[k], m[i][k]);
                ITEM_IN_BATCH(x, output, matrix, i, side) = y[i] = quotient(y[i], m[i][i]);
            }
        }
    }
}

#elif defined(SMALL_CHOLESKY)

// As in cholesky.cl. It also writes the zeros above the diagonal.
KERNEL(GROUP)
small_cholesky(MATRICES(a), MATRICES(lower), SIZES) {
    FOR_TASKS(task) {
        Row m[MOST_ROWS];
        load(m, &ITEM(a, task, 0, 0), a_row, a_column, rows, columns);
        FOR(j, 0, ROWS) {
            const REAL pivot = real_part(m[j][j]), root = pivot <= 0 ? 0 : sqrt(pivot);
            ITEM(lower, task, j, j) = of_real(root);
            FOR(c, j + 1, ROWS) {
                const SUM factor = conjugate(1, m[c][j]) / pivot;
                FOR(i, c, ROWS) m[i][c] = less_product(m[i][c], factor, m[i][j]);
                ITEM(lower, task, c, j) = m[c][j] / root;
                ITEM(lower, task, j, c) = 0;
            }
        }
    }
}

#else

// Gives y less factor * v v^H y, where v is the reflector below item (j, j).
#define REFLECT(y, j, factor)                                                                \
    {                                                                                        \
        SUM dot = y(j);                                                                      \
        FOR(i, j + 1, ROWS) dot = multiply_add(1, conjugate(1, m[i][j]), y(i), dot);         \
        dot = scaled(1, factor, dot);                                                        \
        y(j) -= dot;                                                                         \
        FOR(i, j + 1, ROWS) y(i) = less_product(y(i), dot, m[i][j]);                         \
    }
#define IN_COLUMN(i) m[i][c]
#define IN_BASIS(i) basis[i]

KERNEL(GROUP)
small_qr(MATRICES(a), MATRICES(q), MATRICES(r), SIZES, const int q_columns, const int r_rows) {
    FOR_TASKS(task) {
        Row m[MOST_ROWS];
        SUM taus[MOST_ROWS];
        load(m, &ITEM(a, task, 0, 0), a_row, a_column, rows, columns);
        FOR(j, 0, STEPS) {
            REAL squares = 0, tail = 0, beta;
            FOR(i, j, ROWS) squares += squared(m[i][j]);
            const REAL scale = is_in_range(squares) ? 1 : rescaling_for(squares);
            FOR(i, j + 1, ROWS) tail += squared(m[i][j] * scale);
            SUM factor;
            taus[j] = choose_reflector(m[j][j] * scale, tail, &beta, &factor);
            m[j][j] = of_real(beta / scale);
            FOR(i, j + 1, ROWS) m[i][j] = scaled(1, factor, m[i][j] * scale);
            if (!is_zero(taus[j])) FOR(c, j + 1, COLUMNS) REFLECT(IN_COLUMN, j, conjugate(1, taus[j]))
        }
        FOR_ITEMS(i, j) {
            if (i < r_rows) ITEM(r, task, i, j) = i <= j ? m[i][j] : (SUM)0;
        }
#pragma unroll 1
        for (int c = 0; c < q_columns; ++c) {
            SUM basis[MOST_ROWS];
            FOR(i, 0, ROWS) basis[i] = of_real(i == c);
            FOR(step, 0, STEPS) {
                const int j = STEPS - 1 - step;
                if (j <= c) REFLECT(IN_BASIS, j, taus[j])
            }
            FOR(i, 0, ROWS) ITEM(q, task, i, c) = basis[i];
        }
    }
}

#endif
