// Prepares a matrix, once, so that no product has to search. Position i marks the first entry of row i, and
// finds by bisection the row in which tile i starts. A work-item takes PER_ITEM positions: one on a GPU, a
// run on a CPU.

KERNEL(GROUP)
index_rows(const ulong rows, const ulong tiles, global const OFFSET* restrict offsets,
           global COLUMN* restrict columns, global OFFSET* restrict tile_rows) {
    const ulong first = (ulong)get_global_id(0) * PER_ITEM;
    for (ulong row = first; row < min(first + PER_ITEM, rows); ++row) {
        if (offsets[row] != offsets[row + 1]) columns[offsets[row]] |= MARK;
    }
    for (ulong tile = first; tile < min(first + PER_ITEM, tiles + 1); ++tile) {
        ulong low = 0, high = rows;
        while (low < high) {
            const ulong row = (low + high) / 2;
            if (offsets[row + 1] + row < tile * STEP) {  // the place of the row's end on the merge path
                low = row + 1;
            } else {
                high = row;
            }
        }
        tile_rows[tile] = low;
    }
}
