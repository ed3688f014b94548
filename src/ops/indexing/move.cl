// What all kernels of gather and scatter share. There are `count` indices, each of which picks one of
// `length` rows of `words` words. A gather looks its values up by row and writes by position; a scatter does
// the reverse. A launch does one or more of its kernel's `phases`.

#define CHECK 1
#define MOVE 2
#define CLEAR 4
#define MARK 8
#define GUARDED 16
#define MOVE_PARAMETERS                                                                              \
    PARAMETERS, const uint phases, const ulong length, const ulong words, global WORD* const buffer, \
        const long start, const long row_stride, global ulong* const flags, const ulong ticket
#define WORDS (HAS_ROWS ? words : 1)

// The status flags.
#define BAD 0
#define FALLS 1    // some row is below the one before it
#define STAYS 2    // or equal to it
#define REPEATS 3  // some row may be named twice, though not by neighbours

// The row that an index picks, which is `length` or more for a bad one.
ALWAYS_INLINE ulong clave_row(const INDEX_TYPE index, const ulong length) {
    return WRAPS && index < 0 ? (ulong)index + length : (ulong)index;
}
#define ROW_AT(position) clave_row(READ_ITEM(position).index, length)

// Where a scatter puts the entry for a column of a row.
#if HAS_GAPS
#define PLACE(row, column, entry) (start + (long)(row) * row_stride + (entry).place)
#else
#define PLACE(row, column, entry) (start + (long)(row) * row_stride + (long)(column))
#endif

// Integers wrap, and bools add as in NumPy.
#if IS_BOOL
#define SUM(a, b) ((a) | (b))
#elif IS_FLOAT
#define SUM(a, b) ((a) + (b))
#elif WORD_BYTES == 8
#define SUM(a, b) ((WORD)((ulong)(a) + (ulong)(b)))
#else
#define SUM(a, b) ((WORD)((uint)(a) + (uint)(b)))
#endif

// In the GPU shape, groups take tiles in turn, with neighbouring work-items on neighbouring items. A work-item
// has IN_FLIGHT slots in a tile, and starts the loads of all of them before it uses the first.
#define TILE (GROUP * IN_FLIGHT)
#define FOR_TILES(i, total) \
    for (ulong i = get_group_id(0) * TILE + get_local_id(0); i < (total); i += get_num_groups(0) * TILE)
#define FOR_SLOTS(k) _Pragma("unroll") for (int k = 0; k < IN_FLIGHT; ++k)
#define FOR_EACH(i, total) for (ulong i = get_global_id(0); i < (total); i += get_global_size(0))
