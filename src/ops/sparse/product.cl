// What the kernels of y = alpha A x + beta y share. The host defines REAL, VALUE, GROUP and Csr::definitions.
//
// A tile writes the rows that lie wholly in it. Of the others it leaves parts: `parts[tile]` for the row that
// goes on past it, and `parts[tiles + tile]` for one that began earlier and ends in it. join_rows adds those
// up.

#define PRODUCT_PARAMETERS                                                                                   \
    const ulong places, const ulong tiles, global const OFFSET* restrict tile_rows,                          \
        global const OFFSET* restrict offsets, global REAL* restrict parts, COEFFICIENT(alpha),              \
        COEFFICIENT(beta), global REAL* restrict y, const ulong y_at, const long y_stride

#define MATRIX_PARAMETERS                                                       \
    global const COLUMN* restrict columns, global const VALUE* restrict values, \
        global const REAL* restrict x, const ulong x_at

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

ALWAYS_INLINE void write_row(global REAL* item, const REAL alpha, const REAL sum, const REAL beta) {
    *item = beta == 0 ? alpha * sum : fma(beta, *item, alpha * sum);
}
#define Y(row) (y + y_at + (long)(row) * y_stride)
