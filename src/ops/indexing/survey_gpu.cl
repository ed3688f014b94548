// Finds out whether any row is named twice. CHECK compares neighbours, which settles it for ascending rows and
// for most that repeat often, and clears `marks`. If that leaves it open, MARK sets a bit there for each row.
// The last word of `marks` tells groups that start later of a repeat, so that a hot row costs few atomics. Where
// it is the only word, there is no MARK, and rows that do not ascend count as repeats.

#define BIT(number) (1u << ((number) & 31))

KERNEL(GROUP) clave_move(MOVE_PARAMETERS, global uint* const marks, const ulong mark_words) {
    local uint is_open;
    local uint found;
    if (get_local_id(0) == 0) {
        found = 0;
        is_open = phases & MARK && flags[FALLS] == ticket && flags[STAYS] != ticket &&
                  peek_status(marks + mark_words - 1) == 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint own = 0;
    FOR_EACH(word, phases & CHECK ? mark_words : 0) marks[word] = 0;
    FOR_TILES(first, phases & CHECK ? count : 0) {
        ulong rows[IN_FLIGHT];
        ulong next[IN_FLIGHT];
        FOR_SLOTS(k) {
            rows[k] = ROW_AT(min(first + k * GROUP, count - 1));
            next[k] = ROW_AT(min(first + k * GROUP + 1, count - 1));
        }
        FOR_SLOTS(k) {
            if (rows[k] >= length) own |= BIT(BAD);
            if (next[k] < rows[k]) own |= BIT(FALLS) | (mark_words == 1 ? BIT(REPEATS) : 0);
            if (next[k] == rows[k] && first + k * GROUP + 1 < count) own |= BIT(STAYS);
        }
    }
    FOR_EACH(position, is_open && own == 0 ? count : 0) {
        const ulong row = ROW_AT(position);
        if (row < length && (atomic_or(marks + row / 32, BIT(row)) & BIT(row)) != 0) own = BIT(REPEATS);
    }
    if (own != 0) atomic_or(&found, own);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (get_local_id(0) != 0) return;
    for (int word = 0; word < 4; ++word) {
        if (found & BIT(word)) flags[word] = ticket;
    }
    if (phases & MARK && found & BIT(REPEATS)) atomic_or(marks + mark_words - 1, 1);
}
