// What the kernels of y = alpha A x + beta y share. It comes after linalg/arithmetic.cl.
// The host defines VALUE, FOUR_VALUES, WIDEN_VALUE, HAS_COMPLEX_VALUES, GROUP and Csr::definitions.
//
// A tile writes the rows that lie wholly in it. Of the others it leaves parts: `parts[tile]` for the row that
// goes on past it, and `parts[tiles + tile]` for one that began earlier and ends in it. join_rows adds those
// up.

#define PRODUCT_PARAMETERS                                                                                   \
    const ulong places, const ulong tiles, global const OFFSET* restrict tile_rows,                          \
        global const OFFSET* restrict offsets, global SUM* restrict parts, COEFFICIENT(alpha),               \
        COEFFICIENT(beta), global OUTPUT* restrict y, const ulong y_at, const long y_stride

#define MATRIX_PARAMETERS                                                       \
    global const COLUMN* restrict columns, global const VALUE* restrict values, \
        global const INPUT* restrict x, const ulong x_at

// Rows from `first_row` to before `last_row` end in it, and it has the entries from `begin` to before `end`.
typedef struct {
    OFFSET first_row, last_row, begin, end;
} Tile;

ALWAYS_INLINE Tile find_tile(const ulong tile, const ulong places, global const OFFSET* restrict tile_rows) {
    const OFFSET first_row = tile_rows[tile], last_row = tile_rows[tile + 1];
    const Tile found = {first_row, last_row, tile * STEP - first_row,
                        min((tile + 1) * STEP, places) - last_row};
    return found;
}

// A value of the matrix, which may be of a narrower type or kind, times an item of x.
ALWAYS_INLINE SUM term_of(const VALUE value, const INPUT item) {
#if HAS_COMPLEX_VALUES
    return multiply_add(1, CONVERT(REAL, 1, value), item, (SUM)0);
#else
    return (REAL)WIDEN_VALUE(1, value) * WIDEN_INPUT(1, item);
#endif
}

ALWAYS_INLINE void write_row(global OUTPUT* item, const SUM alpha, const SUM sum, const SUM beta) {
    *item = UPDATED(1, sum, *item, alpha, beta);
}
#define Y(row) (y + y_at + (long)(row) * y_stride)
