// What both shapes of a scan along an axis share. The items are (outer, length, inner), and each line is cut in
// `parts`. With `totals_only`, a launch writes the total of each part but the last, and whether it has a head.
// Otherwise `totals` holds the scan of those. The host defines ROWS where `inner` is 1.

#define LINE_PARAMETERS                                                                                       \
    const ulong outer, const ulong length, const ulong columns, const ulong part_length, const ulong parts,   \
        const ulong blocks, const uint across, const uint team, const uint totals_only,                       \
        global VALUE_TYPE *totals, global uchar *total_heads, global OUT_TYPE *out, const ulong out_at

#define INNER (ROWS ? 1 : (POSITION)columns)
#define CELL_OF(item) CELL((item).value, FLAG_OF(item, item, 0))
#define TOTAL_AT(outer_index, part, column) (((outer_index) * (parts - 1) + (part)) * INNER + (column))

#if FLAGS == NO_FLAGS
#define STORE_TOTAL(place, cell) (totals[place] = (cell).value)
#else
#define STORE_TOTAL(place, cell) (totals[place] = (cell).value, total_heads[place] = (cell).heads != 0)
#endif
