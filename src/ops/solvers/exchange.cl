// Exchanges each row from `first` to `end` with its pivot's, in that order or, if it `undoes` them, the reverse.
// A group takes a RUN of the columns, of which it leaves out `skipped` from `gap` on.

// A `Batch` has three operands.
KERNEL(GROUP)
exchange(STRIDED(int, pivots), STRIDED(int, unused), STRIDED(Word, x) BATCH_PARAMETERS, const int first, const int end,
         const int columns, const int gap, const int skipped, const int undoes) {
    const int runs = (columns + RUN - 1) / RUN;
    const ulong matrix = get_group_id(0) / runs;
    const int left = (get_group_id(0) - matrix * runs) * RUN, count = min(columns - left, RUN);
    LOCATE_IN_BATCH(pivots, left, matrix), LOCATE_IN_BATCH(x, output, matrix);
#define ITEM(i, c) AT(x, i, left + (c) + (left + (c) < gap ? 0 : skipped))

#if GROUP == 1
    for (int step = first; step < end; ++step) {
        const int row = undoes ? first + end - 1 - step : step, other = AT(pivots, row, 0);
        for (int c = 0; c < count; ++c) {
            const Word item = ITEM(other, c);
            ITEM(other, c) = ITEM(row, c);
            ITEM(row, c) = item;
        }
    }
#else
    // A work-item traces back where the two rows of one exchange come from, so that all rows move at once.
    local int others[GROUP];
    const int id = get_local_id(0), own = first + id < end ? count : 0;
    others[id] = AT(pivots, min(first + id, end - 1), 0);
    synchronize();
    const int2 to = (int2)(first + id, others[id]);
    int2 from = to;
    for (int step = first; step < end; ++step) {
        const int row = undoes ? step : first + end - 1 - step, other = others[row - first];
        from = from == row ? (int2)other : (from == other ? (int2)row : from);
    }
    Word held[RUN][2];
    UNROLLED for (int c = 0; c < RUN; ++c) {
        if (c < own) held[c][0] = ITEM(from.x, c), held[c][1] = ITEM(from.y, c);
    }
    synchronize();
    UNROLLED for (int c = 0; c < RUN; ++c) {
        if (c < own) ITEM(to.x, c) = held[c][0], ITEM(to.y, c) = held[c][1];
    }
#endif
}
